// The floors that any method must beat. Both need k <= the number of nodes.
#ifndef FAIRSEED_LIB_SELECTION_BASELINES_H_
#define FAIRSEED_LIB_SELECTION_BASELINES_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "lib/graph/graph.h"

namespace fairseed {

// The k people who influence the most others directly. Ties go to the earlier id.
std::vector<NodeId> HighestDegree(const Graph& graph, size_t k);

// k distinct people, uniformly.
std::vector<NodeId> RandomSeeds(size_t num_nodes, size_t k, uint64_t random_seed);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_SELECTION_BASELINES_H_
