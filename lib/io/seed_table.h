// Reads a list of people.
#ifndef FAIRSEED_LIB_IO_SEED_TABLE_H_
#define FAIRSEED_LIB_IO_SEED_TABLE_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/io/import.h"
#include "lib/io/table.h"

namespace fairseed {

// The column "id" or "seed" of a table, a table's only column, or a list with commas between the
// ids, in which each line but the last ends in a comma. With `may_be_empty`, a header alone lists
// no one.
absl::StatusOr<std::vector<std::string>> ReadSeedIds(InputFile file, const std::string& encoding,
                                                     bool may_be_empty = false);

struct AdoptionRow {
  std::string id;
  std::optional<int64_t> time;  // As in an EventLog.
  std::string referrer;         // May be empty.
};

// The same, with a table's columns "time" and "referrer" if it has them, under any name that they
// may have in a log. An outcome, which may not be empty, and any table with times must be of one
// item and one kind of event, once the log's filter has applied. Of the other options, the
// encoding, the blank values and the order of dates count.
absl::StatusOr<std::vector<AdoptionRow>> ReadAdoptions(InputFile file, const ImportOptions& options,
                                                       bool may_be_empty);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_IO_SEED_TABLE_H_
