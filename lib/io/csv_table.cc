#include "lib/io/csv_table.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/parallel.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "lib/io/csv_layout.h"
#include "lib/io/csv_records.h"

namespace fairseed {
namespace {

constexpr size_t kBlockBytes = size_t{1} << 18;

bool IsComment(const Record& record, const CsvLayout& layout) {
  if (!record.marked) return record.comment;
  if (record.written != layout.width) return true;
  // What a spreadsheet leaves where a formula failed.
  const std::string_view first =
      Trim(record.text.substr(0, record.text.find(layout.body.delimiter())));
  if (first == "#N/A" || first == "#NAME?" ||
      (first.ends_with('!') && first == absl::AsciiStrToUpper(first)))
    return false;
  return layout.numeric_ids && layout.ids_first;
}

// Without rows at the end of the table.
absl::StatusOr<Block> NextBlock(const Table& table, const CsvLayout& layout,
                                RecordScanner& scanner) {
  const char delimiter = scanner.delimiter();
  std::string text;
  std::vector<int64_t> lines;
  for (Record record; text.size() < kBlockBytes;) {
    const absl::StatusOr<bool> more = scanner.Next(record);
    if (!more.ok()) return table.ErrorAt(record.line, more.status().message());
    if (!*more) break;
    if (record.comment && !layout.ids_first && record.written == layout.width) {
      return table.ErrorAt(
          record.line,
          "cannot tell whether this is a comment or a row; remove it, or quote its first value");
    }
    if (IsComment(record, layout) || record.text == layout.header_text) continue;
    if (record.fields > layout.width || (record.written == 1 && layout.width > 1)) {
      return table.ErrorAt(record.line, absl::StrCat(Quoted(record.text), " has ", record.fields,
                                                     record.fields == 1 ? " column" : " columns",
                                                     ", and the table has ", layout.width));
    }
    text.append(record.text).append(layout.width - record.fields, delimiter).push_back('\n');
    lines.push_back(record.line);
  }
  if (lines.empty()) return Block();
  absl::StatusOr<Block> block = ParseRecords(text, delimiter, layout.width, std::move(lines));
  if (!block.ok()) {
    return absl::InvalidArgumentError(absl::StrCat(table.name, ": ", block.status().message()));
  }
  auto& columns = block->rows.columns;
  columns.erase(columns.begin(), columns.begin() + layout.margin);
  return block;
}

// Another thread parses each block while this one consumes the block before.
absl::Status ReadBody(const Table& table, const CsvLayout& layout, const Table::Consumer& consume) {
  RecordScanner scanner = layout.body;
  absl::StatusOr<Block> next = NextBlock(table, layout, scanner);
  while (next.ok() && next->rows.size() > 0) {
    const Block block = std::exchange(*next, {});
    if (scanner.at_end()) return consume(block.rows);
    absl::Status consumed;
    ParallelFor(2, [&](size_t task) {
      if (task == 0) consumed = consume(block.rows);
      if (task == 1) next = NextBlock(table, layout, scanner);
    });
    FS_RETURN_IF_ERROR(consumed);
  }
  return next.status();
}

// As SNAP's "# Directed graph" and KONECT's "% asym" do.
bool SaysDirected(std::string_view text) {
  RecordScanner scanner(text, ' ');
  for (Record record; scanner.Next(record).value_or(false) && (record.comment || record.marked);) {
    const std::string_view words = record.text.substr(record.marked ? 1 : 0);
    if (absl::StartsWithIgnoreCase(words, "directed ") ||
        absl::EqualsIgnoreCase(words, "directed") || words.starts_with("asym ")) {
      return true;
    }
  }
  return false;
}

}  // namespace

void BlankOutLines(std::string& text, int count) {
  for (size_t at = 0; count > 0 && at < text.size(); ++at) {
    if (text[at] == '\n' || (text[at] == '\r' && text[at + 1] != '\n')) {
      --count;
    } else {
      text[at] = ' ';
    }
  }
}

absl::StatusOr<Table> OpenCsv(std::string name, std::string utf8, const HeaderHints& hints) {
  Table table{.name = std::move(name), .unit = "line", .says_directed = SaysDirected(utf8)};
  const auto text = std::make_shared<const std::string>(std::move(utf8));
  FS_ASSIGN_OR_RETURN(const CsvLayout layout, FindLayout(*text, table.name, hints));

  table.has_header = !layout.header.empty();
  table.guessed_line = layout.guessed_line;
  table.delimiter = layout.body.delimiter();
  table.decimal_comma = layout.body.delimiter() == ';';
  for (size_t column = layout.margin; column < layout.width; ++column) {
    if (!table.has_header) {
      table.columns.push_back(absl::StrCat(column + 1));
    } else {
      table.columns.push_back(column < layout.header.size() ? layout.header[column] : "");
    }
  }
  table.read = [text, layout, heading = table](const Table::Consumer& consume) {
    return ReadBody(heading, layout, consume);
  };
  return table;
}

}  // namespace fairseed
