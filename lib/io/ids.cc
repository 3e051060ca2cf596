#include "lib/io/ids.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "absl/strings/str_cat.h"
#include "lib/base/errors.h"
#include "lib/base/numbers.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "lib/graph/names.h"
#include "lib/io/export.h"
#include "lib/io/limits.h"

namespace fairseed {
namespace {

absl::Status Refuse(const Table& table, const Rows& rows, size_t column, size_t row,
                    const auto&... problem) {
  return table.ErrorAt(rows.numbers[row], "the id in column ", Quoted(table.columns[column]),
                       " is ", problem...);
}

}  // namespace

absl::Status CheckId(const Table& table, const Rows& rows, size_t column, size_t row) {
  const std::string_view id = rows.columns[column][row];
  if (id.empty()) return Refuse(table, rows, column, row, "blank");
  if (id.size() > kMaxIdBytes) {
    return Refuse(table, rows, column, row, "longer than the limit of ", kMaxIdBytes, " bytes");
  }
  if (IsRoundedId(id)) {
    return Refuse(table, rows, column, row, Quoted(id),
                  ", a number that has been rounded, as spreadsheets do; export the file again "
                  "with the ids formatted as text");
  }
  return absl::OkStatus();
}

absl::Status IdReader::CheckNew(const Table& table, const Rows& rows, size_t column, size_t row) {
  FS_RETURN_IF_ERROR(CheckId(table, rows, column, row));
  const std::string_view id = rows.columns[column][row];
  if (blanks_.Contains(id) && !SameName(id, "unknown")) {
    return Refuse(table, rows, column, row, Quoted(id),
                  ", which means blank; remove such rows or, if it is a person, give ",
                  OptionName("blank_values"), " a list without it");
  }
  const std::string_view whole = WithoutZeroDecimals(id);
  if (whole != id ? builder_.people().Find(whole).has_value() : with_decimals_.contains(id)) {
    return Refuse(table, rows, column, row, Quoted(id), ", and the same number is also saved ",
                  whole != id ? "without" : "with",
                  " decimals, which would make two people of one; export all ids as text or as "
                  "whole numbers");
  }
  if (whole != id) with_decimals_.emplace(whole);
  return absl::OkStatus();
}

absl::StatusOr<std::vector<NodeId>> IdReader::Read(const Table& table, const Rows& rows,
                                                   size_t column, bool guarded) {
  std::vector<std::string_view> unguarded;
  if (guarded)
    std::ranges::transform(rows.columns[column], std::back_inserter(unguarded), UnguardField);
  NodeId next = builder_.people().ids().size();
  std::vector<NodeId> people =
      builder_.people().InternAll(guarded ? unguarded : rows.columns[column]);
  for (size_t row = 0; row < rows.size(); ++row) {
    if (people[row] != next) continue;
    ++next;
    FS_RETURN_IF_ERROR(CheckNew(table, rows, column, row));
  }
  return people;
}

std::vector<std::string> IdReader::Notes() const {
  std::vector<std::string> notes;
  for (const char* id : {"NA", "None", "-", "Total", "TOTAL", "Grand Total", "Sum"}) {
    if (!builder_.people().Find(id)) continue;
    notes.push_back(absl::StrCat("The id ", Quoted(id),
                                 " counts as a person; if it stands for a missing value or a "
                                 "total, remove its rows."));
  }
  return notes;
}

}  // namespace fairseed
