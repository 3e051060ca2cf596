// Narrows the search to the people who could matter, so that its time and memory depend on k and
// not on the size of the graph.
#ifndef FAIRSEED_LIB_SELECTION_CANDIDATES_H_
#define FAIRSEED_LIB_SELECTION_CANDIDATES_H_

#include <cstddef>
#include <span>
#include <vector>

#include "lib/selection/sample_pool.h"

namespace fairseed {

// At least k people who may be seeds, ascending: `keep`, the required ones, and for each group the
// 8 k + 256 who are in most of its samples and as many who lead most of them. A sample's leader is
// its member who is in most samples; leaders matter where all the best-connected people reach the
// same audience. With a budget, the same again for samples per unit of cost.
std::vector<NodeId> ChooseCandidates(const SamplePool& pool, std::span<const NodeId> keep);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_SELECTION_CANDIDATES_H_
