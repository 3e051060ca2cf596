#include "lib/selection/baselines.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "lib/base/random.h"

namespace fairseed {

std::vector<NodeId> HighestDegree(const Graph& graph, size_t k) {
  std::vector<NodeId> seeds(k);
  const auto rank = [&](NodeId node) { return std::pair(~graph.out().degree(node), node); };
  std::ranges::partial_sort_copy(
      std::views::iota(NodeId{0}, static_cast<NodeId>(graph.num_nodes())), seeds, {}, rank, rank);
  return seeds;
}

std::vector<NodeId> RandomSeeds(size_t num_nodes, size_t k, uint64_t random_seed) {
  std::vector<NodeId> nodes(num_nodes);
  std::iota(nodes.begin(), nodes.end(), 0);
  Random(random_seed, Purpose::kRandomSeeds).Shuffle<NodeId>(nodes);
  nodes.resize(k);
  return nodes;
}

}  // namespace fairseed
