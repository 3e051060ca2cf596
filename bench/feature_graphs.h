// The generated graphs of feature_bench.cc, as the files that a user would upload.
#ifndef FAIRSEED_BENCH_FEATURE_GRAPHS_H_
#define FAIRSEED_BENCH_FEATURE_GRAPHS_H_

#include <cstdint>
#include <filesystem>
#include <string>

namespace fairseed {

// A folder with edges.csv and nodes.csv, which is written on first use and lasts as long as the
// process. The node table has `group`, `cost` (about 1 + degree / 10) and `busy` ("yes" for the
// best-connected half). `shape` is one of those that feature_graphs.cc lists.
std::filesystem::path FeatureGraph(const std::string& shape, int64_t people, int groups);

}  // namespace fairseed

#endif  // FAIRSEED_BENCH_FEATURE_GRAPHS_H_
