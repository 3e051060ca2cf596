// Finds the delimiter and the header of delimited text, from its first records.
#ifndef FAIRSEED_LIB_IO_CSV_LAYOUT_H_
#define FAIRSEED_LIB_IO_CSV_LAYOUT_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/io/csv_records.h"
#include "lib/io/table.h"

namespace fairseed {

struct CsvLayout {
  RecordScanner body;               // Stands before the first row of data.
  std::vector<std::string> header;  // Empty if there is none.
  std::string header_text;          // As a Record gives it.
  size_t width = 0;                 // Columns, `margin` included.
  size_t margin = 0;                // Empty columns at the left.
  bool numeric_ids = false;         // Whether the first columns hold only numbers.
  bool ids_first = true;            // False if the header puts the ids after the first column.
  int64_t guessed_line = 0;         // Of the first row, if neither names nor ids show what it is.
};

// `text` must outlive the result. `name` is the file's, for messages.
absl::StatusOr<CsvLayout> FindLayout(std::string_view text, std::string_view name,
                                     const HeaderHints& hints);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_IO_CSV_LAYOUT_H_
