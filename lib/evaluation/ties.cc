#include "lib/evaluation/ties.h"

#include <algorithm>
#include <iterator>

namespace fairseed {

Adjacency Ties(const Graph& graph) {
  if (!graph.directed()) return graph.out();
  Adjacency ties;
  for (NodeId node = 0; node < graph.num_nodes(); ++node) {
    std::ranges::set_union(graph.out()[node], graph.in()[node], std::back_inserter(ties.neighbors));
    ties.offsets.push_back(ties.neighbors.size());
  }
  return ties;
}

}  // namespace fairseed
