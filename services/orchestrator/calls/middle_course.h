// A plan between maximin and greedy, for where one hard-to-reach group takes most of the seeds.
#ifndef FAIRSEED_SERVICES_ORCHESTRATOR_CALLS_MIDDLE_COURSE_H_
#define FAIRSEED_SERVICES_ORCHESTRATOR_CALLS_MIDDLE_COURSE_H_

#include <optional>

#include "services/orchestrator/calls/campaign_run.h"

namespace fairseed {

// Nothing unless that is the case. It takes this share of the time.
absl::StatusOr<std::optional<v1::MiddleCourse>> FindMiddleCourse(
    const v1::FindFairSeedsRequest& request, const Campaign& campaign, const Graph& graph,
    const CampaignRun::Pair& pair, CampaignRun& run, double share);

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_ORCHESTRATOR_CALLS_MIDDLE_COURSE_H_
