#include "services/selector/selector.h"

#include <algorithm>
#include <chrono>

#include "lib/base/status_macros.h"
#include "lib/campaign/convert.h"
#include "lib/campaign/marks.h"
#include "lib/campaign/methods/task.h"
#include "lib/campaign/selection_options.h"
#include "services/common/progress_stream.h"
#include "services/common/resources.h"

namespace fairseed {

grpc::Status Selector::Select(grpc::ServerContext* context, SelectStream* stream) {
  internal::SelectRequest request;
  // A stranger is refused unread, and so cannot hold a thread.
  if (Trusts(*context)) stream->Read(&request);
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  return Take(context, stream, request.step(), "selected", [&](WorkerCall& call) {
    FS_ASSIGN_OR_RETURN(const auto groups,
                        call.workspace.GetGroups(call.scope, request.grouping()));
    FS_RETURN_IF_ERROR(
        call.Reserve(SamplingBytes(*call.graph), MostSampleBytes(*call.graph, groups->size())));
    FS_ASSIGN_OR_RETURN(const Method* method, FindMethod(request.method()));
    ProgressStream reports(stream);
    SelectionTask task{
        .request = request,
        .graph = *call.graph,
        .groups = *groups,
        .control = {call.stop, [&](const Progress& progress) { reports.Send(ToProto(progress)); }},
        .source = [&](const internal::Grouping& grouping)
            -> absl::StatusOr<std::unique_ptr<SampleSource>> {
          FS_ASSIGN_OR_RETURN(LocalSource source,
                              call.workspace.GetSource(call.scope, request.scenario(), grouping));
          if (!request.relays()) return std::make_unique<LocalSource>(std::move(source));
          internal::SimulateRequest draw;
          *draw.mutable_grouping() = grouping;
          return std::make_unique<RelayedSource>(source, std::move(draw), *stream);
        },
        .probabilities =
            [&] { return call.workspace.GetProbabilities(call.scope, request.scenario()); }};
    std::vector<Warning> known;  // The orchestrator has given them.
    FS_ASSIGN_OR_RETURN(task.rules, RulesFor(*call.graph, request.constraints(), request.k(),
                                             request.reached(), known));
    std::vector<NodeId> spreaders;
    for (const auto& spreader : request.scenario().spreaders())
      spreaders.push_back(spreader.node());
    if (!std::ranges::includes(task.rules.reached, spreaders))
      return absl::InvalidArgumentError(
          "the spreaders are not ascending people who have been reached");
    task.rules = WithFreeSeeds(std::move(task.rules), spreaders);
    FS_ASSIGN_OR_RETURN(task.accuracy, AccuracyOf(request.effort()));
    if (method->embeds()) {
      FS_ASSIGN_OR_RETURN(task.vectors, call.workspace.GetVectors(call.scope, request.vectors()));
    }
    if (request.has_time_limit()) {
      task.control.time_limit = start + duration_cast<Clock::duration>(
                                            std::chrono::duration<double>(request.time_limit()));
    }
    internal::SelectResponse response;
    FS_ASSIGN_OR_RETURN(*response.mutable_result(), method->select(task));
    ForEachMessage(*response.mutable_result(), [&](google::protobuf::Message& message) {
      auto* seeds = google::protobuf::DynamicCastMessage<internal::SelectResponse::Seeds>(&message);
      if (seeds == nullptr) return;
      const auto spreads = [&](NodeId node) { return std::ranges::binary_search(spreaders, node); };
      auto& nodes = *seeds->mutable_nodes();
      nodes.erase(std::remove_if(nodes.begin(), nodes.end(), spreads), nodes.end());
    });
    response.mutable_result()->set_time_limited(task.control.cut_short());
    response.mutable_result()->set_seconds(
        std::chrono::duration<double>(Clock::now() - start).count());
    stream->Write(response);
    return absl::OkStatus();
  });
}

}  // namespace fairseed
