// Replies in words and tables, for a person to read.
#ifndef FAIRSEED_LIB_REPORT_DESCRIBE_H_
#define FAIRSEED_LIB_REPORT_DESCRIBE_H_

#include <string>

#include "fairseed/v1/campaign.pb.h"
#include "fairseed/v1/embedding_calls.pb.h"
#include "lib/report/document.h"
#include "lib/report/phrases.h"

namespace fairseed {

// Each begins with what it rests on.
Document Describe(const v1::FindFairSeedsResponse& reply, const Discretion& discretion = {});
Document Describe(const v1::EvaluateSeedsResponse& reply, const Discretion& discretion = {});
Document Describe(const v1::CompareMethodsResponse& reply, const Discretion& discretion = {});
Document Describe(const v1::TrainEmbeddingResponse& reply, const Discretion& discretion = {});
Document Describe(const v1::EvaluateEmbeddingResponse& reply, const Discretion& discretion = {});
Document Describe(const v1::PredictLinksResponse& reply);

// The answer in a sentence.
std::string Headline(int seeds, const v1::Reach& reach);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_REPORT_DESCRIBE_H_
