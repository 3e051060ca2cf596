#include "lib/selection/objective/rules.h"

#include <algorithm>

#include "lib/selection/objective/room.h"

namespace fairseed {

int64_t SeedRules::Cost(std::span<const NodeId> nodes) const {
  int64_t sum = 0;
  for (const NodeId node : nodes) sum += Cost(node);
  return sum;
}

std::vector<NodeId> FreeChoices(size_t num_nodes, const SeedRules& rules) {
  std::vector<NodeId> nodes;
  for (NodeId node = 0; node < num_nodes; ++node) {
    if (rules.Allows(node) && !std::ranges::binary_search(rules.required, node))
      nodes.push_back(node);
  }
  return nodes;
}

std::vector<NodeId> TakeInOrder(std::span<const NodeId> ranking, const SeedRules& rules) {
  std::vector<NodeId> seeds = rules.required;
  Room room(rules, seeds);
  for (const NodeId node : ranking) {
    if (seeds.size() == rules.k) break;
    if (room.Fits(node)) room.Add(seeds.emplace_back(node));
  }
  return seeds;
}

SeedRules WithFreeSeeds(SeedRules rules, std::span<const NodeId> people) {
  rules.k += people.size();
  rules.required.insert(rules.required.end(), people.begin(), people.end());
  std::ranges::sort(rules.required);
  for (const NodeId person : people) {
    if (rules.has_budget()) rules.costs[person] = 0;
    if (!rules.excluded.empty()) rules.excluded[person] = false;
    if (!rules.quotas.empty()) rules.quotas.value_of[person] = Attribute::kBlank;
  }
  std::erase_if(rules.reached, [&](NodeId node) { return rules.Allows(node); });
  return rules;
}

}  // namespace fairseed
