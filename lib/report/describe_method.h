// How a reply was computed, in the field's own terms. It goes last.
#ifndef FAIRSEED_LIB_REPORT_DESCRIBE_METHOD_H_
#define FAIRSEED_LIB_REPORT_DESCRIBE_METHOD_H_

#include "fairseed/v1/campaign.pb.h"
#include "fairseed/v1/review.pb.h"
#include "lib/report/document.h"

namespace fairseed {

Document DescribeMethod(const v1::FindFairSeedsResponse& reply);
Document DescribeMethod(const v1::EvaluateSeedsResponse& reply);
Document DescribeMethod(const v1::ReviewCampaignResponse& reply);
Document DescribeMethod(const v1::CompareMethodsResponse& reply);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_REPORT_DESCRIBE_METHOD_H_
