// Ways to score the links that a node might have.
#ifndef FAIRSEED_LIB_EVALUATION_LINK_SCORERS_H_
#define FAIRSEED_LIB_EVALUATION_LINK_SCORERS_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "lib/graph/graph.h"
#include "lib/graph/node_vectors.h"

namespace fairseed {

// Sets scores[v], for every node v, to how likely a tie between `node` and v is; only the order
// matters. The scorers made here own their data and are thread-safe.
using LinkScorer = std::function<void(NodeId node, std::span<float> scores)>;

// The cosine of the two vectors; 0 if either is zero.
LinkScorer CosineScorer(const NodeVectors& vectors);

// The sum of 1 / ln(degree) over common neighbors, ignoring direction.
LinkScorer AdamicAdarScorer(const Graph& graph);

// Independent values, uniform in [-1, 1): the control that knows nothing of the graph.
NodeVectors RandomVectors(size_t nodes, size_t dimensions, uint64_t random_seed);

struct ScoredLink {
  NodeId node;
  float score;
};

// The `count` best-scored nodes that have no tie to `node`, best first, then by id.
std::vector<ScoredLink> LikeliestLinks(const Graph& graph, const LinkScorer& scorer, NodeId node,
                                       size_t count);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_EVALUATION_LINK_SCORERS_H_
