// The graphs that benchmarks run on.
#ifndef FAIRSEED_BENCH_LOAD_H_
#define FAIRSEED_BENCH_LOAD_H_

#include <string>

#include "absl/status/statusor.h"
#include "lib/graph/graph.h"

namespace fairseed {

// A public graph from $FAIRSEED_DATA, or "generated": a power law of 100,000 people.
absl::StatusOr<Graph> LoadGraph(const std::string& name);

}  // namespace fairseed

#endif  // FAIRSEED_BENCH_LOAD_H_
