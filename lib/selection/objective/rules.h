// Who may be a seed. These hold exactly, for every method.
#ifndef FAIRSEED_LIB_SELECTION_OBJECTIVE_RULES_H_
#define FAIRSEED_LIB_SELECTION_OBJECTIVE_RULES_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "lib/graph/graph.h"

namespace fairseed {

// Limits on the seeds of each value of an attribute. They can be met, also within the budget.
struct ValueQuotas {
  std::vector<int32_t> value_of;  // By node, or Attribute::kBlank; empty if there are no quotas.
  size_t values = 0;
  size_t min = 0;
  size_t max = SIZE_MAX;
  std::vector<NodeId>
      cheapest;  // Value by value, its `min` cheapest allowed people, from the cheapest.
  // Any seeds that keep the rules so far can be completed from among these.
  std::vector<NodeId> spares;

  bool empty() const { return value_of.empty(); }
};

struct SeedRules {
  // Exactly this many seeds, or with a budget at most this many; no more than are not excluded.
  size_t k = 1;
  std::vector<NodeId> required;  // Ascending, at most k, not excluded, and within the budget.
  std::vector<bool> excluded;    // By node; may be empty.
  // By node, in a unit so small that sums are exact; empty if there is no budget.
  std::vector<int64_t> costs;
  int64_t budget = 0;
  ValueQuotas quotas;
  std::vector<NodeId> reached;  // As in DiffusionOptions. They are among the excluded.

  bool has_budget() const { return !costs.empty(); }
  bool Allows(NodeId node) const { return excluded.empty() || !excluded[node]; }
  int64_t Cost(NodeId node) const { return costs.empty() ? 0 : costs[node]; }
  int64_t Cost(std::span<const NodeId> nodes) const;
};

// The people who are neither required nor excluded, ascending.
std::vector<NodeId> FreeChoices(size_t num_nodes, const SeedRules& rules);

// The required seeds, then each of `ranking` who still fits. It holds only free choices.
std::vector<NodeId> TakeInOrder(std::span<const NodeId> ranking, const SeedRules& rules);

// With these people as further required seeds, who take no place and no money.
SeedRules WithFreeSeeds(SeedRules rules, std::span<const NodeId> people);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_SELECTION_OBJECTIVE_RULES_H_
