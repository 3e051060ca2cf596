// From the contract's quota to the selector's.
#ifndef FAIRSEED_LIB_CAMPAIGN_QUOTAS_H_
#define FAIRSEED_LIB_CAMPAIGN_QUOTAS_H_

#include "absl/status/status.h"
#include "fairseed/v1/objective.pb.h"
#include "lib/selection/objective/rules.h"

namespace fairseed {

// Sets rules.quotas, once the other rules are there. INVALID_ARGUMENT, naming the value at fault,
// if no seeds can meet them all.
absl::Status AddQuotas(const Graph& graph, const v1::Constraints::Quota& quota, SeedRules& rules);

// The same for `clusters`, which has a number from 0 or Attribute::kBlank for each node: each
// cluster gets at least its even share of the free places, or as near to that as the rules allow.
void AddClusterQuotas(std::vector<int32_t> clusters, SeedRules& rules);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_CAMPAIGN_QUOTAS_H_
