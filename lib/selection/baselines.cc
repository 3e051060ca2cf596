#include "lib/selection/baselines.h"

#include <algorithm>
#include <functional>

#include "lib/base/random.h"

namespace fairseed {

std::vector<NodeId> HighestDegree(const Adjacency& out, const SeedRules& rules,
                                  std::span<const uint32_t> scores) {
  std::vector<NodeId> ranking = FreeChoices(out.num_nodes(), rules);
  const auto rank = [&](NodeId v) {
    return std::pair(scores.empty() ? 0 : scores[v], uint64_t{out.degree(v)} << 32 | ~v);
  };
  if (!rules.has_budget() && rules.quotas.empty() && rules.k < ranking.size()) {
    std::ranges::nth_element(ranking, ranking.begin() + rules.k, std::greater(), rank);
    ranking.resize(rules.k);
  }
  std::ranges::sort(ranking, std::greater(), rank);
  return TakeInOrder(ranking, rules);
}

std::vector<NodeId> RandomSeeds(size_t num_nodes, const SeedRules& rules, uint64_t random_seed) {
  std::vector<NodeId> ranking = FreeChoices(num_nodes, rules);
  Random(random_seed, Purpose::kRandomSeeds).Shuffle<NodeId>(ranking);
  return TakeInOrder(ranking, rules);
}

}  // namespace fairseed
