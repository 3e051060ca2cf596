#include "services/selector/selector.h"

#include <utility>

#include "lib/base/status_macros.h"
#include "lib/rpc/call.h"
#include "lib/selection/baselines.h"
#include "lib/selection/cluster_selection.h"
#include "lib/selection/optimizer.h"
#include "services/common/convert.h"
#include "services/common/progress_stream.h"
#include "services/common/versions.h"

namespace fairseed {
namespace {

// One request, with what it refers to.
struct Task {
  const v1::SelectRequest& request;
  Workspace& workspace;
  Scope scope;
  const Groups& groups;
  size_t k;
  Control control;
};

absl::StatusOr<Selection> BySampling(const Task& task) {
  FS_ASSIGN_OR_RETURN(
      const auto reverse,
      task.workspace.GetNetwork(task.scope, task.request.diffusion(), Flow::kReverse));
  const OptimizerOptions options{.k = task.k, .random_seed = task.request.random_seed()};
  return task.request.method() == v1::METHOD_GREEDY
             ? Greedy(*reverse, options, task.control)
             : Optimize(*reverse, task.groups, options, task.control);
}

absl::StatusOr<std::vector<NodeId>> ByClustering(const Task& task) {
  const v1::SelectRequest& request = task.request;
  FS_ASSIGN_OR_RETURN(std::string bytes,
                      task.workspace.artifacts().Get(task.scope, request.vectors()));
  FS_ASSIGN_OR_RETURN(const NodeVectors z, DecodeNodeVectors(std::exchange(bytes, {})));
  if (z.num_nodes() != task.groups.num_nodes()) {
    return absl::InvalidArgumentError("the embedding is of another graph");
  }
  ClusterOptions options{.k = task.k, .random_seed = request.random_seed()};
  if (request.clustering().clusters() > 0) options.clusters = request.clustering().clusters();
  if (request.method() == v1::METHOD_FAIR_EMBEDDING) {
    return FairSelection(z, task.groups, options, task.control);
  }
  return request.clustering().centroids() ? CentroidSelection(z, options, task.control)
                                          : NearestSelection(z, options, task.control);
}

absl::StatusOr<Selection> Choose(const Task& task) {
  Selection selection{.confirmed = true};
  switch (task.request.method()) {
    case v1::METHOD_OPTIMIZE:
    case v1::METHOD_GREEDY:
      return BySampling(task);
    case v1::METHOD_FAIR_EMBEDDING:
    case v1::METHOD_NORMAL_EMBEDDING: {
      FS_ASSIGN_OR_RETURN(selection.seeds, ByClustering(task));
      return selection;
    }
    case v1::METHOD_DEGREE: {
      FS_ASSIGN_OR_RETURN(const auto graph, task.workspace.GetGraph(task.scope));
      selection.seeds = HighestDegree(*graph, task.k);
      return selection;
    }
    case v1::METHOD_RANDOM:
      selection.seeds = RandomSeeds(task.groups.num_nodes(), task.k, task.request.random_seed());
      return selection;
    default:
      return absl::InvalidArgumentError("the selector has no such method");
  }
}

}  // namespace

grpc::Status Selector::Select(grpc::ServerContext* context, const v1::SelectRequest* request,
                              grpc::ServerWriter<v1::SelectResponse>* writer) {
  return Handle(context, [&](const std::stop_token& stop) {
    FS_ASSIGN_OR_RETURN(const Scope scope, ScopeOf(request->step(), kSelectorVersion));
    FS_ASSIGN_OR_RETURN(const auto groups,
                        workspace_.GetGroups(scope, ToVector(request->group_attributes())));
    if (request->k() < 1 || std::cmp_greater(request->k(), groups->num_nodes())) {
      return absl::InvalidArgumentError("k is not between 1 and the number of people");
    }
    ProgressStream stream(writer);
    const Control control{stop, [&](const Progress& progress) { stream.Send(ToProto(progress)); }};
    FS_ASSIGN_OR_RETURN(
        const Selection selection,
        Choose({*request, workspace_, scope, *groups, static_cast<size_t>(request->k()), control}));
    v1::SelectResponse response;
    response.mutable_result()->mutable_seeds()->Add(selection.seeds.begin(), selection.seeds.end());
    response.mutable_result()->set_unconfirmed(!selection.confirmed);
    writer->Write(response);
    return absl::OkStatus();
  });
}

}  // namespace fairseed
