// Reads the public graphs without Arrow, so that the benchmark builds wherever LibTorch does.
#ifndef FAIRSEED_BENCH_EMBEDDING_PUBLIC_GRAPHS_H_
#define FAIRSEED_BENCH_EMBEDDING_PUBLIC_GRAPHS_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "lib/graph/graph.h"

namespace fairseed {

// The undirected graph in $FAIRSEED_DATA/NAME: edges.csv and, if present, nodes.csv, both with a
// header and without quotes. NOT_FOUND if it is not there.
absl::StatusOr<Graph> ReadPublicGraph(std::string_view name);

}  // namespace fairseed

#endif  // FAIRSEED_BENCH_EMBEDDING_PUBLIC_GRAPHS_H_
