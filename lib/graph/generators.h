// Random undirected graphs whose people, with ids 0, 1, ..., have one attribute, "group", with
// values A, B, ... Both take time in proportion to the people and edges that they make.
#ifndef FAIRSEED_LIB_GRAPH_GENERATORS_H_
#define FAIRSEED_LIB_GRAPH_GENERATORS_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/control.h"
#include "lib/base/random.h"
#include "lib/graph/graph.h"

namespace fairseed {

inline constexpr int64_t kMaxGeneratedNodes = 50'000'000;
inline constexpr int64_t kMaxGeneratedEdges = 250'000'000;

struct Population {
  int64_t nodes = 500;
  std::vector<double> shares = {0.3, 0.7};  // Relative sizes of the groups.
  uint64_t random_seed = kDefaultRandomSeed;
};

// The block model of Khajehnejad et al. 2020, section 4.2, with its parameters as defaults.
struct BlockModel {
  double within = 0.025;   // Probability that two people of one group are linked.
  double between = 0.001;  // The same for two people of different groups.

  bool operator==(const BlockModel&) const = default;
};

// Preferential attachment: people arrive in random order, and link to earlier people in
// proportion to their degree.
struct PowerLawModel {
  int edges_per_node = 10;
  double homophily = 0.7;  // Probability that a link is sought in the own group, not among all.

  bool operator==(const PowerLawModel&) const = default;
};

absl::StatusOr<Graph> Generate(const Population& population, const BlockModel& model,
                               const Control& control = {});
absl::StatusOr<Graph> Generate(const Population& population, const PowerLawModel& model,
                               const Control& control = {});

}  // namespace fairseed

#endif  // FAIRSEED_LIB_GRAPH_GENERATORS_H_
