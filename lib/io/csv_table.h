// Delimited text as a Table.
#ifndef FAIRSEED_LIB_IO_CSV_TABLE_H_
#define FAIRSEED_LIB_IO_CSV_TABLE_H_

#include <string>

#include "absl/status/statusor.h"
#include "lib/io/table.h"

namespace fairseed {

// Reading skips comments, empty rows and repeats of the header, and takes the values that a short
// row lacks for blank. The table keeps the text alive.
absl::StatusOr<Table> OpenCsv(InputFile file, const std::string& encoding,
                              const HeaderHints& hints);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_IO_CSV_TABLE_H_
