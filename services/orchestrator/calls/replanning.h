// Keeps a plan close to the previous one.
#ifndef FAIRSEED_SERVICES_ORCHESTRATOR_CALLS_REPLANNING_H_
#define FAIRSEED_SERVICES_ORCHESTRATOR_CALLS_REPLANNING_H_

#include "services/orchestrator/calls/campaign_run.h"

namespace fairseed {

// `outcome` is the contender's fresh plan. It becomes the first of its departures from the previous
// seeds that fresh samples show to be within the tolerance, if one is. It takes this share of the
// time.
absl::StatusOr<v1::PlanChanges> StayClose(const Campaign& campaign, const Graph& graph,
                                          const Contender& contender, double tolerance,
                                          CampaignRun& run, double share,
                                          CampaignRun::Outcome& outcome);

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_ORCHESTRATOR_CALLS_REPLANNING_H_
