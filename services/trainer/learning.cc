#include "services/trainer/learning.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "lib/base/status_macros.h"
#include "lib/campaign/findings.h"
#include "lib/campaign/learning.h"
#include "lib/learning/advance.h"
#include "services/common/resources.h"

namespace fairseed {
namespace {

// A small log is always fitted whole, as that takes no time. A large one is whenever it has grown
// by a tenth, so that what a fit alone can learn is never much older than the log.
bool IsDueForFitting(const internal::LearnResponse::Result& last, const Graph& graph,
                     const Groups& groups) {
  constexpr double kGrowth = 0.1;
  const EventLog& log = graph.log();
  const auto [start, end] = std::ranges::minmax(log.times);
  const auto& known = last.findings().groups();
  const auto same = [](const v1::GroupInfluence& was, const Group& group) {
    return was.attribute() == group.attribute && was.value() == group.value;
  };
  return CostOfFitting(graph, log.size()) < 1 ||
         log.size() > (1 + kGrowth) * last.fitted_events() ||
         end - last.fitted_until() > kGrowth * (last.fitted_until() - start) ||
         !(known.empty() ? groups[0].kind == Group::Kind::kEveryone
                         : std::ranges::equal(known, groups.list, same));
}

// Nothing if the log is to be fitted whole.
absl::StatusOr<std::optional<LearnedModel>> GoOnFrom(const internal::Learning& earlier,
                                                     WorkerCall& call, const Groups& groups) {
  if (!earlier.only_appended() || IsDueForFitting(earlier.result(), *call.graph, groups))
    return std::nullopt;
  const Scope scope{call.scope.tenant, earlier.request().step().graph()};
  const auto model = call.workspace.GetModel(scope, earlier.result().model());
  if (IsLost(model.status())) return std::nullopt;
  FS_RETURN_IF_ERROR(model.status());
  FS_ASSIGN_OR_RETURN(const auto before, call.workspace.GetGraph(scope));
  return *model == nullptr ? std::nullopt : Advance(**model, *before, *call.graph);
}

}  // namespace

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
  FS_ASSIGN_OR_RETURN(std::optional<LearnedModel> model,
                      GoOnFrom(request.earlier(), call, *groups));
  internal::LearnResponse::Result result = request.earlier().result();
  if (model) {
    CountPeople(*model, graph, *groups, *result.mutable_findings());
  } else {
    FS_ASSIGN_OR_RETURN(LearnedInfluence learned,
                        LearnInfluence(graph, *groups, options, {call.stop, on_progress, reserve}));
    result = FindingsOf(learned, graph, *groups);
    model = std::move(learned.model);
  }
  NoteFlops(*model, graph, *result.mutable_findings()->mutable_trends());
  FS_ASSIGN_OR_RETURN(*result.mutable_model(),
                      call.workspace.artifacts().Put(call.scope, EncodeLearnedModel(*model)));
  return result;
}

}  // namespace fairseed
