// Visits a job's request by its kind.
#ifndef FAIRSEED_LIB_CAMPAIGN_REQUESTS_H_
#define FAIRSEED_LIB_CAMPAIGN_REQUESTS_H_

#include "absl/status/status.h"
#include "fairseed/v1/job.pb.h"

namespace fairseed {

// Returns visit(the request's call, a function that gives the reply's place in a JobResult).
template <typename Visit>
absl::Status VisitCall(v1::JobRequest& request, const Visit& visit) {
  using Result = v1::JobResult;
  switch (request.call_case()) {
    case v1::JobRequest::kFindFairSeeds:
      return visit(*request.mutable_find_fair_seeds(), &Result::mutable_find_fair_seeds);
    case v1::JobRequest::kEvaluateSeeds:
      return visit(*request.mutable_evaluate_seeds(), &Result::mutable_evaluate_seeds);
    case v1::JobRequest::kCompareMethods:
      return visit(*request.mutable_compare_methods(), &Result::mutable_compare_methods);
    case v1::JobRequest::kTrainEmbedding:
      return visit(*request.mutable_train_embedding(), &Result::mutable_train_embedding);
    case v1::JobRequest::kEvaluateEmbedding:
      return visit(*request.mutable_evaluate_embedding(), &Result::mutable_evaluate_embedding);
    case v1::JobRequest::kLearnInfluence:
      return visit(*request.mutable_learn_influence(), &Result::mutable_learn_influence);
    case v1::JobRequest::kReviewCampaign:
      return visit(*request.mutable_review_campaign(), &Result::mutable_review_campaign);
    case v1::JobRequest::CALL_NOT_SET:
      break;
  }
  return absl::InvalidArgumentError("the job's request is required");
}

// The part of a call that names its graph and its random seed.
template <typename Request>
Request& SubjectOf(Request& request) {
  return request;
}
inline v1::FindFairSeedsRequest& SubjectOf(v1::CompareMethodsRequest& request) {
  return *request.mutable_campaign();
}

inline v1::EvaluateSeedsRequest& SubjectOf(v1::ReviewCampaignRequest& request) {
  return *request.mutable_campaign();
}

}  // namespace fairseed

#endif  // FAIRSEED_LIB_CAMPAIGN_REQUESTS_H_
