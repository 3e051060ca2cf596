// What the benchmarks share.
#ifndef FAIRSEED_BENCH_LOAD_H_
#define FAIRSEED_BENCH_LOAD_H_

#include <string>

#include "absl/status/statusor.h"
#include "benchmark/benchmark.h"
#include "lib/graph/graph.h"

namespace fairseed {

// A public graph from $FAIRSEED_DATA, or a power law: "generated" has 100,000 people, and "million"
// ten times that. One without attributes gets "group": the first 30% of its ids, and the rest.
absl::StatusOr<Graph> LoadGraph(const std::string& name);

// Adds to a counter that is reported as its mean over the iterations.
inline void AddToMean(benchmark::State& state, const std::string& name, double value) {
  state.counters[name] = {state.counters[name] + value, benchmark::Counter::kAvgIterations};
}

}  // namespace fairseed

#endif  // FAIRSEED_BENCH_LOAD_H_
