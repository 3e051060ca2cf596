// ReviewCampaignRequest.job.
#ifndef FAIRSEED_SERVICES_ORCHESTRATOR_JOBS_REVIEWED_JOB_H_
#define FAIRSEED_SERVICES_ORCHESTRATOR_JOBS_REVIEWED_JOB_H_

#include "absl/status/status.h"
#include "fairseed/v1/job.pb.h"

namespace fairseed {

// Gives the campaign what `job` had, as the caller sees it.
absl::Status TakeCampaignOf(const v1::Job& job, v1::EvaluateSeedsRequest& campaign);

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_ORCHESTRATOR_JOBS_REVIEWED_JOB_H_
