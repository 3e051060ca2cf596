// A table of text, whatever kind of file it came from.
#ifndef FAIRSEED_LIB_IO_TABLE_H_
#define FAIRSEED_LIB_IO_TABLE_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace fairseed {

struct InputFile {
  std::string name;  // For messages only.
  std::string bytes;
};

// Some consecutive rows. The values are UTF-8, trimmed, and live until the callback returns.
struct Rows {
  std::vector<std::vector<std::string_view>> columns;
  std::vector<int64_t> numbers;  // Of each row's line in the file.

  size_t size() const { return numbers.size(); }
};

struct Table {
  using Consumer = std::function<absl::Status(const Rows&)>;

  std::string name;                  // For messages.
  std::string_view unit = "row";     // What Rows::numbers count.
  std::vector<std::string> columns;  // "1", "2", ... where there is no header.
  bool has_header = true;
  bool decimal_comma = false;  // Whether its numbers may be written 1.234,5.
  char delimiter = 0;          // Of delimited text.
  bool says_directed = false;  // Whether a comment above it does.
  int64_t guessed_line = 0;    // Of the first row, if `has_header` is only a guess.
  std::function<absl::Status(const Consumer&)> read;  // May be called more than once.

  // As in "edges.csv line 7".
  std::string Place(int64_t number) const;
  absl::Status ErrorAt(int64_t number, std::string_view problem) const;
};

// A table over `cells`, row by row.
Table MemoryTable(std::string name, std::vector<std::string> columns,
                  std::vector<std::string> cells);

// Gathers rows for a consumer. Values must live until they are flushed.
class RowBatcher {
 public:
  RowBatcher(size_t width, const Table::Consumer& consume) : consume_(consume) {
    rows_.columns.resize(width);
  }

  // Adds a row of blanks, for Set to fill. May flush the rows before it.
  absl::Status BeginRow(int64_t number);
  void Set(size_t column, std::string_view value);
  absl::Status Flush();

 private:
  const Table::Consumer& consume_;
  Rows rows_;
};

// Whether `name` is empty, or what pandas calls an index without a name.
bool IsUnnamed(std::string_view name);

// A column's name as it is compared: folded, with only its letters and digits.
std::string NameKey(std::string_view name);

// The first column whose NameKey is one of `keys`, earlier keys first.
std::optional<size_t> FindColumn(std::span<const std::string> columns,
                                 std::span<const std::string_view> keys);

// The column that a user named or, failing that, numbered; INVALID_ARGUMENT if there is none.
absl::StatusOr<size_t> RequireColumn(const Table& table, std::string_view name);

// INVALID_ARGUMENT if the name of `column` also stands over another one.
absl::Status CheckNameIsUnique(const Table& table, size_t column);

// The refusals at two limits.
std::string RowTooLong();
absl::Status UnpacksTooFar(std::string_view name, size_t limit);

// Is told of each further amount of bytes that compressed files unpack to, and may refuse them.
using OnUnpacked = std::function<absl::Status(size_t bytes)>;

// What the reader of a table knows that helps to find its header.
struct HeaderHints {
  size_t id_columns = 1;  // How many columns of ids a table without a header begins with.
  std::function<bool(std::span<const std::string>)> is_header;  // By its names.
  std::function<bool(std::string_view)> is_known_id;            // May be empty.
  std::optional<bool> has_header;                               // If the user said so.
  // What to take a first row for that shows no sign either way; refuse if not set.
  std::optional<bool> when_unsure;
  int skip_lines = 0;
  bool later_part = false;  // If so, a header of unknown names is not looked for.
  char delimiter = 0;       // Of the first part; it holds for a later one that has no header.
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_IO_TABLE_H_
