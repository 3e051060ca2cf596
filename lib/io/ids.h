// What may be an id, and the slips that make two people of one or a person of none.
#ifndef FAIRSEED_LIB_IO_IDS_H_
#define FAIRSEED_LIB_IO_IDS_H_

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/graph/builder.h"
#include "lib/io/blank_values.h"
#include "lib/io/table.h"

namespace fairseed {

// INVALID_ARGUMENT for an id that is empty, too long or rounded by a spreadsheet.
absl::Status CheckId(const Table& table, const Rows& rows, size_t column, size_t row);

// Numbers the people in a column, and checks each id the first time that it is seen.
class IdReader {
 public:
  // `builder` must outlive the reader.
  IdReader(std::span<const std::string> blank_values, GraphBuilder& builder)
      : builder_(builder), blanks_(blank_values) {}

  // Refuses what CheckId does, a blank value other than "unknown", and 7.0 beside 7. If they are
  // `guarded`, ids lose the apostrophe of CsvField.
  absl::StatusOr<std::vector<NodeId>> Read(const Table& table, const Rows& rows, size_t column,
                                           bool guarded = false);

  // Sentences on ids that may be no people, such as "NA" and "Total".
  std::vector<std::string> Notes() const;

 private:
  absl::Status CheckNew(const Table& table, const Rows& rows, size_t column, size_t row);

  GraphBuilder& builder_;
  BlankValues blanks_;
  absl::flat_hash_set<std::string> with_decimals_;  // "7" for each id such as 7.0.
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_IO_IDS_H_
