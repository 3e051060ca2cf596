#include "services/trainer/learning.h"

#include <string>
#include <vector>

#include "lib/base/status_macros.h"
#include "lib/campaign/learning.h"
#include "lib/influence/stored_probabilities.h"
#include "services/common/resources.h"

namespace fairseed {

absl::StatusOr<internal::LearnResponse::Result> LearnAndStore(
    WorkerCall& call, const internal::LearnRequest& request,
    const std::function<void(const LearnProgress&)>& on_progress) {
  const Graph& graph = *call.graph;
  FS_ASSIGN_OR_RETURN(const LearnOptions options, LearnOptionsFor(graph, request));
  FS_ASSIGN_OR_RETURN(const auto groups, call.workspace.GetGroups(call.scope, request.grouping()));
  if (groups->people < graph.num_nodes())
    return absl::InvalidArgumentError("learning takes no audience");
  const auto reserve = [&](size_t more) {
    call.memory.reset();
    return call.Reserve(LearningStepBytes(graph) + more);
  };
  FS_RETURN_IF_ERROR(reserve(0));
  const auto put = [&](const std::vector<float>& by_arc, Rounding rounding) {
    return call.workspace.artifacts().Put(call.scope, EncodeProbabilities(by_arc, rounding));
  };
  std::vector<std::string> draws;
  const auto on_draw = [&](const std::vector<float>& draw) {
    FS_ASSIGN_OR_RETURN(draws.emplace_back(), put(draw, Rounding::kHalfSize));
    return absl::OkStatus();
  };
  FS_ASSIGN_OR_RETURN(
      const LearnedInfluence learned,
      LearnInfluence(graph, *groups, options, {call.stop, on_progress, reserve, on_draw}));
  internal::LearnResponse::Result result = FindingsOf(learned, graph, *groups);
  result.mutable_draws()->Add(draws.begin(), draws.end());
  FS_ASSIGN_OR_RETURN(*result.mutable_probabilities(),
                      put(learned.probabilities, Rounding::kExact));
  return result;
}

}  // namespace fairseed
