// FindFairSeedsRequest.target_reach: how many seeds, or how much money, a target takes.
#ifndef FAIRSEED_SERVICES_ORCHESTRATOR_CALLS_TARGET_REACH_H_
#define FAIRSEED_SERVICES_ORCHESTRATOR_CALLS_TARGET_REACH_H_

#include <span>

#include "services/orchestrator/calls/campaign_run.h"

namespace fairseed {

// Refuses what a target cannot go with. Where the request has no k or no budget, it gets the most
// that there can be.
absl::Status OpenLimits(v1::FindFairSeedsRequest& request, const Graph& graph);

// Lowers every contender's k, or budget, to the least at which the first gives every group
// `target`, to within a hundredth. The second is greedy.
absl::Status SizeForTarget(double target, std::span<Contender> contenders, const Graph& graph,
                           CampaignRun& run);

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_ORCHESTRATOR_CALLS_TARGET_REACH_H_
