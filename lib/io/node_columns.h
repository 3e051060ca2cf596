// Finds the people's ids among the columns of a node table.
#ifndef FAIRSEED_LIB_IO_NODE_COLUMNS_H_
#define FAIRSEED_LIB_IO_NODE_COLUMNS_H_

#include <cstddef>

#include "absl/status/statusor.h"
#include "lib/graph/builder.h"
#include "lib/io/import.h"
#include "lib/io/table.h"

namespace fairseed {

// `builder` holds the edges. Both must outlive the result.
HeaderHints NodeHints(const ImportOptions& options, const GraphBuilder& builder);

// The column that `options` name, or one with a common name, or the first. An index without a
// name may only number the rows, so beside one it is the one column that holds the edges' ids.
absl::StatusOr<size_t> ChooseIdColumn(const Table& table, const ImportOptions& options,
                                      const GraphBuilder& builder);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_IO_NODE_COLUMNS_H_
