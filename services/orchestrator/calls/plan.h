// The calls that run as jobs. Each is one file, which turns its request into a Plan: the steps that
// it will take, and the function that takes them. Admission reads the first, and the job runs the
// second.
#ifndef FAIRSEED_SERVICES_ORCHESTRATOR_CALLS_PLAN_H_
#define FAIRSEED_SERVICES_ORCHESTRATOR_CALLS_PLAN_H_

#include <functional>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "fairseed/v1/review.pb.h"
#include "lib/campaign/campaign.h"
#include "lib/report/html.h"
#include "services/orchestrator/steps/steps.h"

namespace fairseed {

struct StepList {
  std::vector<internal::TrainRequest>
      trainings;         // One that names a stored embedding trains nothing.
  bool samples = false;  // Whether it selects or simulates.
  bool learns = false;   // Whether it learns from the log.
  bool scores = false;   // Whether it scores an embedding, which is the trainer's work.
  std::optional<internal::InferRequest> inference;
};

// What a running call has at hand.
struct CallContext {
  const Graph& graph;
  const v1::Graph& description;
  const Steps& steps;
  ReportExtras& extras;  // The call adds its warnings here, and not to its reply.
};

template <typename Reply>
struct Plan {
  StepList steps;
  std::function<absl::StatusOr<Reply>(const CallContext&)> run;
};

// Each refuses a request that does not fit the graph, and fills in its defaults. The request must
// outlive the plan.
absl::StatusOr<Plan<v1::FindFairSeedsResponse>> PlanCall(v1::FindFairSeedsRequest& request,
                                                         const CallGraph& on);
absl::StatusOr<Plan<v1::EvaluateSeedsResponse>> PlanCall(v1::EvaluateSeedsRequest& request,
                                                         const CallGraph& on);
absl::StatusOr<Plan<v1::CompareMethodsResponse>> PlanCall(v1::CompareMethodsRequest& request,
                                                          const CallGraph& on);
absl::StatusOr<Plan<v1::ReviewCampaignResponse>> PlanCall(v1::ReviewCampaignRequest& request,
                                                          const CallGraph& on);
absl::StatusOr<Plan<v1::LearnInfluenceResponse>> PlanCall(v1::LearnInfluenceRequest& request,
                                                          const CallGraph& on);
absl::StatusOr<Plan<v1::TrainEmbeddingResponse>> PlanCall(v1::TrainEmbeddingRequest& request,
                                                          const CallGraph& on);
absl::StatusOr<Plan<v1::EvaluateEmbeddingResponse>> PlanCall(v1::EvaluateEmbeddingRequest& request,
                                                             const CallGraph& on);

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_ORCHESTRATOR_CALLS_PLAN_H_
