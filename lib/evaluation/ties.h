// The undirected view of a graph, on which links are predicted and node features computed.
#ifndef FAIRSEED_LIB_EVALUATION_TIES_H_
#define FAIRSEED_LIB_EVALUATION_TIES_H_

#include "lib/graph/graph.h"

namespace fairseed {

// Two people are tied if an arc joins them in either direction.
Adjacency Ties(const Graph& graph);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_EVALUATION_TIES_H_
