#include "lib/io/table.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "lib/base/numbers.h"
#include "lib/base/text.h"
#include "lib/io/limits.h"
#include "lib/io/unicode.h"

namespace fairseed {

std::string Table::Place(int64_t number) const {
  return absl::StrCat(name, " ", unit, " ", number);
}

absl::Status Table::ErrorAt(int64_t number, std::string_view problem) const {
  return absl::InvalidArgumentError(absl::StrCat(Place(number), ": ", problem));
}

Table MemoryTable(std::string name, std::vector<std::string> columns,
                  std::vector<std::string> cells) {
  const size_t width = columns.size();
  auto read = [width, cells = std::move(cells)](const Table::Consumer& consume) {
    Rows rows;
    rows.columns.resize(width);
    for (size_t i = 0; i < cells.size(); ++i) {
      rows.columns[i % width].push_back(Trim(cells[i]));
      if (i % width == 0) rows.numbers.push_back(std::ssize(rows.numbers) + 1);
    }
    return consume(rows);
  };
  return {.name = std::move(name), .columns = std::move(columns), .read = std::move(read)};
}

std::string NameKey(std::string_view name) {
  std::string key = FoldCase(name);
  std::erase_if(key, [](char c) { return absl::ascii_isascii(c) && !absl::ascii_isalnum(c); });
  return key;
}

std::optional<size_t> FindColumn(std::span<const std::string> columns,
                                 std::span<const std::string_view> keys) {
  std::vector<std::string> present(columns.size());
  std::ranges::transform(columns, present.begin(), NameKey);
  const auto key = std::ranges::find_first_of(keys, present);
  if (key == keys.end()) return std::nullopt;
  return std::ranges::find(present, *key) - present.begin();
}

absl::StatusOr<size_t> RequireColumn(const Table& table, std::string_view name) {
  const std::string folded = FoldCase(Trim(name));
  for (size_t column = 0; column < table.columns.size(); ++column) {
    if (FoldCase(table.columns[column]) == folded) return column;
  }
  return absl::InvalidArgumentError(absl::StrCat(
      table.name, " has no column ", Quoted(name),
      table.has_header ? "; its columns are " : "; it has no header, so its columns are ",
      QuotedList(table.columns)));
}

absl::Status CheckNameIsUnique(const Table& table, size_t column) {
  const std::string& name = table.columns[column];
  const std::string folded = FoldCase(name);
  const auto same = [&](const std::string& other) { return FoldCase(other) == folded; };
  if (name.empty() || std::ranges::count_if(table.columns, same) == 1) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(table.name, " has two columns named ", Quoted(name), "; rename one"));
}

absl::Status CheckIds(const Table& table, const Rows& rows, size_t column) {
  for (size_t row = 0; row < rows.size(); ++row) {
    const std::string_view id = rows.columns[column][row];
    const auto refuse = [&](const auto&... problem) {
      return table.ErrorAt(
          rows.numbers[row],
          absl::StrCat("the id in column ", Quoted(table.columns[column]), " is ", problem...));
    };
    if (id.empty()) return refuse("blank");
    if (id.size() > kMaxIdBytes) return refuse("longer than the limit of ", kMaxIdBytes, " bytes");
    if (IsRoundedId(id)) {
      return refuse(Quoted(id),
                    ", a number that a spreadsheet has rounded; export the file "
                    "again with the ids formatted as text");
    }
  }
  return absl::OkStatus();
}

}  // namespace fairseed
