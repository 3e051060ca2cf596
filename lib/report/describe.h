// Replies in words and tables, for a person to read.
#ifndef FAIRSEED_LIB_REPORT_DESCRIBE_H_
#define FAIRSEED_LIB_REPORT_DESCRIBE_H_

#include "fairseed/v1/campaign.pb.h"
#include "fairseed/v1/embedding_calls.pb.h"
#include "fairseed/v1/learning.pb.h"
#include "fairseed/v1/review.pb.h"
#include "lib/report/document.h"

namespace fairseed {

// Seeds whose ids have been concealed are not listed.
Document Describe(const v1::FindFairSeedsResponse& reply);
Document Describe(const v1::EvaluateSeedsResponse& reply);
Document Describe(const v1::CompareMethodsResponse& reply);
Document Describe(const v1::ReviewCampaignResponse& reply);
Document Describe(const v1::LearnInfluenceResponse& reply);
Document Describe(const v1::TrainEmbeddingResponse& reply);
Document Describe(const v1::EvaluateEmbeddingResponse& reply);
Document Describe(const v1::PredictLinksResponse& reply);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_REPORT_DESCRIBE_H_
