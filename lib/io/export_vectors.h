// An embedding as a file, with one row for each person in canonical order.
#ifndef FAIRSEED_LIB_IO_EXPORT_VECTORS_H_
#define FAIRSEED_LIB_IO_EXPORT_VECTORS_H_

#include <string>

#include "absl/status/statusor.h"
#include "lib/graph/graph.h"
#include "lib/graph/node_vectors.h"

namespace fairseed {

// The columns are id, x1, x2, ...
std::string VectorsCsv(const IdTable& ids, const NodeVectors& vectors);
absl::StatusOr<std::string> VectorsParquet(const IdTable& ids, const NodeVectors& vectors);

// A float32 matrix in NumPy's format 1.0, which has no room for the ids.
std::string VectorsNpy(const NodeVectors& vectors);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_IO_EXPORT_VECTORS_H_
