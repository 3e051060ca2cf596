// The calls about seeds, as sequences of steps. Their requests have been through Admit.
#ifndef FAIRSEED_SERVICES_ORCHESTRATOR_CAMPAIGN_H_
#define FAIRSEED_SERVICES_ORCHESTRATOR_CAMPAIGN_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "fairseed/v1/campaign.pb.h"
#include "services/orchestrator/steps.h"

namespace fairseed {

absl::StatusOr<v1::FindFairSeedsResponse> RunCall(const v1::FindFairSeedsRequest& request,
                                                  const v1::Graph& graph, const Steps& steps);
absl::StatusOr<v1::EvaluateSeedsResponse> RunCall(const v1::EvaluateSeedsRequest& request,
                                                  const v1::Graph& graph, const Steps& steps);

// The main method, greedy, and those to compare with; each once.
std::vector<v1::Method> MethodsOf(const v1::FindFairSeedsRequest& request);

bool UsesEmbedding(v1::Method method);

// What the trainer is asked for an embedding method.
v1::TrainRequest TrainingFor(const v1::FindFairSeedsRequest& request, v1::Method method);

// Ascending and distinct. NOT_FOUND for an id that the graph lacks.
absl::StatusOr<std::vector<NodeId>> SeedNodes(const v1::EvaluateSeedsRequest& request,
                                              const Graph& graph);

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_ORCHESTRATOR_CAMPAIGN_H_
