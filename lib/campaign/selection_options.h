// From the contracts to the selector's rules and goal. Each refuses what cannot be met or meant.
#ifndef FAIRSEED_LIB_CAMPAIGN_SELECTION_OPTIONS_H_
#define FAIRSEED_LIB_CAMPAIGN_SELECTION_OPTIONS_H_

#include "absl/status/statusor.h"
#include "fairseed/v1/objective.pb.h"
#include "lib/campaign/warning.h"
#include "lib/selection/objective/goal.h"
#include "lib/selection/objective/rules.h"

namespace fairseed {

inline constexpr double kMostBudget = 1e12;

inline constexpr int kMaxSeeds = 100'000;
inline constexpr double kMostCost = 1e9;
inline constexpr double kCostUnits = 1e6;  // In a cost of 1.

// With a budget, a `k` of 0 means as many as it can pay for. `reached` is as in a Scenario. What
// the lists hold in vain is added to `warnings`.
absl::StatusOr<SeedRules> RulesFor(const Graph& graph, const v1::Constraints& constraints, int k,
                                   std::string_view reached, std::vector<Warning>& warnings);

// Without the floors that the diversity objective adds.
absl::StatusOr<Goal> GoalFor(const Groups& groups, v1::Objective objective,
                             const v1::Targets& targets);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_CAMPAIGN_SELECTION_OPTIONS_H_
