// What follows the headline, for a reader who knows nothing of the methods: what fairness gained
// and cost, how other plans compare, and how far the figures can be trusted.
#ifndef FAIRSEED_LIB_REPORT_VERDICT_H_
#define FAIRSEED_LIB_REPORT_VERDICT_H_

#include "fairseed/v1/campaign.pb.h"
#include "lib/report/document.h"

namespace fairseed {

Document Verdict(const v1::FindFairSeedsResponse& reply);
Document Verdict(const v1::EvaluateSeedsResponse& reply);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_REPORT_VERDICT_H_
