#include "lib/io/seed_table.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "absl/strings/str_split.h"
#include "lib/base/errors.h"
#include "lib/base/numbers.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "lib/graph/names.h"
#include "lib/io/column_names.h"
#include "lib/io/event_columns.h"
#include "lib/io/export.h"
#include "lib/io/file_reader.h"
#include "lib/io/ids.h"
#include "lib/io/row_kinds.h"

namespace fairseed {
namespace {

constexpr auto kNames = std::to_array<std::string_view>(
    {"id", "seed", "seeds", "seedid", "nodeid", "node", "userid", "personid"});

// The ids of "a, b,\n c". In a table, a line would end without a comma or the last with one.
std::optional<Table> AsList(const Content& content) {
  const std::string_view text = Trim(content.bytes);
  if (content.kind != Content::Kind::kText || text.find(',') == std::string_view::npos) {
    return std::nullopt;
  }
  std::vector<std::string> ids;
  for (const std::string_view item : absl::StrSplit(text, ',')) {
    const std::string_view id = ids.emplace_back(Trim(item));
    if (id.empty() || id.find_first_of("\r\n\t;\"") != std::string_view::npos) return std::nullopt;
  }
  if (FindColumn(ids, kNames)) return std::nullopt;
  Table list = MemoryTable(content.name, {"id"}, std::move(ids));
  list.unit = "item";
  return list;
}

std::vector<size_t> IdColumns(std::span<const std::string> names) {
  const std::vector<size_t> named = FindColumns(names, kNames);
  return named.empty() ? PersonCandidates(names) : named;
}

absl::StatusOr<Table> OpenList(FileReader& reader, InputFile file) {
  FS_ASSIGN_OR_RETURN(Content content, reader.Unpack(std::move(file)));
  if (std::optional<Table> list = AsList(content)) return *std::move(list);
  return reader.OpenTable(
      std::move(content),
      {.is_header = [](auto names) { return !IdColumns(names).empty(); }, .when_unsure = false});
}

// With only the rows that `options` keep. A filter on a column that the table lacks is for the log.
// `table` must outlive the result, whose reading fails if the rows are of several kinds.
Table KeptRows(const Table& table, const AdoptionColumns& columns, ImportOptions options) {
  std::erase_if(options.log.keep.matching,
                [&](const auto& match) { return !RequireColumn(table, match.column).ok(); });
  std::vector<size_t> taken;
  for (const std::optional<size_t> column : {columns.referrer, columns.item}) {
    if (column) taken.push_back(*column);
  }
  Table kept = table;
  kept.read = [&table, taken, options](const Table::Consumer& consume) {
    RowKinds kinds(RowsOf::kLog, options);
    FS_RETURN_IF_ERROR(kinds.ChooseColumns(table, IdColumns(table.columns), taken));
    FS_RETURN_IF_ERROR(kinds.Read(table, {}, consume));
    return kinds.Finish(table.name, /*every_value=*/false);
  };
  return kept;
}

// Also gives each row to `more`.
absl::StatusOr<std::vector<std::string>> ReadIds(
    const Table& table, bool may_be_empty,
    absl::FunctionRef<absl::Status(const Rows&, size_t)> more) {
  const std::vector<size_t> named = IdColumns(table.columns);
  if (named.size() > 1) return AskForColumn(table, named, "ids", "rename or remove the others");
  const size_t column = named.empty() ? 0 : named[0];
  std::vector<std::string> ids;
  const auto add = [&](const Rows& rows) {
    for (size_t row = 0; row < rows.size(); ++row) {
      const auto filled = [&](const auto& values) { return !values[row].empty(); };
      if (named.empty() && std::any_of(rows.columns.begin() + 1, rows.columns.end(), filled)) {
        return table.ErrorAt(rows.numbers[row],
                             "there are several columns and none is named \"id\"; give the "
                             "people's column that name, or list one id a line");
      }
      FS_RETURN_IF_ERROR(CheckId(table, rows, column, row));
      ids.emplace_back(UnguardField(rows.columns[column][row]));
      FS_RETURN_IF_ERROR(more(rows, row));
    }
    return absl::OkStatus();
  };
  FS_RETURN_IF_ERROR(table.read(add));
  if (ids.empty() && !may_be_empty) return InvalidArgument(table.name, " lists no people");
  return ids;
}

}  // namespace

absl::StatusOr<std::vector<std::string>> ReadSeedIds(InputFile file, const std::string& encoding,
                                                     bool may_be_empty) {
  FileReader reader(encoding);
  FS_ASSIGN_OR_RETURN(const Table table, OpenList(reader, std::move(file)));
  return ReadIds(table, may_be_empty, [](const Rows&, size_t) { return absl::OkStatus(); });
}

absl::StatusOr<std::vector<AdoptionRow>> ReadAdoptions(InputFile file, const ImportOptions& options,
                                                       bool may_be_empty) {
  FileReader reader(options.encoding);
  FS_ASSIGN_OR_RETURN(const Table table, OpenList(reader, std::move(file)));
  FS_ASSIGN_OR_RETURN(const AdoptionColumns columns, ChooseAdoptionColumns(table));
  const BlankValues blanks(options.blank_values);
  TimeColumn when(options.log.date_order);
  std::vector<AdoptionRow> adoptions;
  const bool is_log = columns.when || !may_be_empty;
  std::string last_item;
  const auto add = [&](const Rows& rows, size_t row) {
    if (is_log && columns.item) {
      const std::string item = FoldCase(WithoutZeroDecimals(rows.columns[*columns.item][row]));
      if (!adoptions.empty() && item != last_item) {
        return table.ErrorAt(rows.numbers[row], "the column ", Quoted(table.columns[*columns.item]),
                             " has several items; keep the campaign's with ",
                             OptionName("keep_events"),
                             ", or remove that column if all are the campaign's");
      }
      last_item = item;
    }
    AdoptionRow& added = adoptions.emplace_back();
    if (columns.referrer && !blanks.Contains(rows.columns[*columns.referrer][row]))
      added.referrer = UnguardField(rows.columns[*columns.referrer][row]);
    const std::string time = columns.when ? columns.when->Text(rows, row, blanks) : "";
    if (time.empty()) return absl::OkStatus();
    added.time = 0;
    const absl::Status read = when.Add(time);
    return read.ok() ? read : table.ErrorAt(rows.numbers[row], read.message());
  };
  FS_ASSIGN_OR_RETURN(
      std::vector<std::string> ids,
      ReadIds(is_log ? KeptRows(table, columns, options) : table, may_be_empty, add));
  std::vector<std::string> notes;
  const absl::StatusOr<std::vector<int64_t>> times = when.Finish(notes);
  if (!times.ok()) return InvalidArgument(table.name, ": ", times.status().message());
  for (size_t row = 0, next = 0; row < ids.size(); ++row) {
    adoptions[row].id = std::move(ids[row]);
    if (adoptions[row].time) adoptions[row].time = (*times)[next++];
  }
  return adoptions;
}

}  // namespace fairseed
