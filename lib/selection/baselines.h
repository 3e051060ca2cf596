// The floors that any method must beat. Each goes down its ranking and takes whoever fits the
// rules.
#ifndef FAIRSEED_LIB_SELECTION_BASELINES_H_
#define FAIRSEED_LIB_SELECTION_BASELINES_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "lib/graph/graph.h"
#include "lib/selection/objective/rules.h"

namespace fairseed {

// By how many others a person influences directly, after any `scores`, which are by node. Ties go
// to the earlier id.
std::vector<NodeId> HighestDegree(const Adjacency& out, const SeedRules& rules,
                                  std::span<const uint32_t> scores = {});

std::vector<NodeId> RandomSeeds(size_t num_nodes, const SeedRules& rules, uint64_t random_seed);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_SELECTION_BASELINES_H_
