#include "lib/selection/baselines.h"

#include <algorithm>
#include <functional>

#include "lib/base/random.h"

namespace fairseed {

std::vector<NodeId> HighestDegree(const Graph& graph, const SeedRules& rules) {
  std::vector<NodeId> ranking = FreeChoices(graph.num_nodes(), rules);
  std::ranges::stable_sort(ranking, std::greater(),
                           [&](NodeId v) { return graph.out().degree(v); });
  return TakeInOrder(ranking, rules);
}

std::vector<NodeId> RandomSeeds(size_t num_nodes, const SeedRules& rules, uint64_t random_seed) {
  std::vector<NodeId> ranking = FreeChoices(num_nodes, rules);
  Random(random_seed, Purpose::kRandomSeeds).Shuffle<NodeId>(ranking);
  return TakeInOrder(ranking, rules);
}

}  // namespace fairseed
