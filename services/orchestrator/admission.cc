#include "services/orchestrator/admission.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "lib/base/status_macros.h"
#include "services/common/convert.h"
#include "services/common/embedding_options.h"
#include "services/common/enum_names.h"
#include "services/orchestrator/campaign.h"

namespace fairseed {
namespace {

// Spells the attributes as the graph does, once each and in its order, so that equal requests
// have equal step keys.
template <typename Request>
absl::Status CheckGroups(Request& request, const Graph& graph) {
  FS_ASSIGN_OR_RETURN(const Groups groups, MakeGroups(graph, ToVector(request.group_attributes())));
  request.clear_group_attributes();
  for (const std::vector<GroupId>& partition : groups.partitions) {
    const Group& group = groups[partition.front()];
    if (group.kind != Group::Kind::kEveryone) request.add_group_attributes(group.attribute);
  }
  return absl::OkStatus();
}

template <typename Request>
absl::Status CheckSimulation(Request& request, const Graph& graph) {
  FS_RETURN_IF_ERROR(ProbabilitiesFor(graph, request.diffusion()).status());
  if (request.diffusion().model() == v1::DIFFUSION_MODEL_UNSPECIFIED) {
    request.mutable_diffusion()->set_model(v1::DIFFUSION_MODEL_INDEPENDENT_CASCADE);
  }
  return Validate(FromProto(request.simulation(), request.random_seed()));
}

absl::Status CheckMethod(const v1::FindFairSeedsRequest& request, v1::Method method,
                         const Graph& graph) {
  if (method == v1::METHOD_UNSPECIFIED) {
    return absl::InvalidArgumentError("a method to compare with is unspecified");
  }
  if (!UsesEmbedding(method)) return absl::OkStatus();
  if (method != v1::METHOD_NORMAL_EMBEDDING && request.group_attributes().empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat(EnumName(method), " needs a group attribute to be fair to"));
  }
  const int clusters = request.clustering().clusters();
  if (request.clustering().has_clusters() && (clusters < 1 || clusters > 1000)) {
    return absl::InvalidArgumentError(
        absl::StrCat("the number of clusters is ", clusters, "; it must be 1 to 1000"));
  }
  return TrainOptionsFor(graph, TrainingFor(request, method)).status();
}

absl::Status Check(v1::FindFairSeedsRequest& request, const Graph& graph) {
  const int k = request.k();
  if (k < 1) return absl::InvalidArgumentError(absl::StrCat("k is ", k, "; it must be at least 1"));
  if (std::cmp_greater(k, graph.num_nodes())) {
    return absl::InvalidArgumentError(
        absl::StrCat("k is ", k, ", and the graph has only ", graph.num_nodes(), " people"));
  }
  if (k > kMaxSeeds) {
    return absl::InvalidArgumentError(absl::StrCat("k is ", k, "; the limit is ", kMaxSeeds));
  }
  FS_RETURN_IF_ERROR(CheckSimulation(request, graph));
  if (request.method() == v1::METHOD_UNSPECIFIED) request.set_method(v1::METHOD_OPTIMIZE);
  if (request.objective() == v1::OBJECTIVE_UNSPECIFIED && request.method() == v1::METHOD_OPTIMIZE) {
    request.set_objective(v1::OBJECTIVE_MAXIMIN);
  }
  for (const v1::Method method : MethodsOf(request)) {
    FS_RETURN_IF_ERROR(CheckMethod(request, method, graph));
  }
  return absl::OkStatus();
}

absl::Status Check(v1::EvaluateSeedsRequest& request, const Graph& graph) {
  FS_RETURN_IF_ERROR(SeedNodes(request, graph).status());
  return CheckSimulation(request, graph);
}

// Returns the description of the request's graph.
template <typename Request>
absl::StatusOr<v1::Graph> AdmitCall(const std::string& tenant, Request& request, Catalog& catalog,
                                    Workspace& workspace) {
  if (!request.has_random_seed()) request.set_random_seed(kDefaultRandomSeed);
  const auto check = [&](const Graph& graph) {
    FS_RETURN_IF_ERROR(CheckGroups(request, graph));
    return Check(request, graph);
  };
  if (request.has_inline_graph()) {
    FS_ASSIGN_OR_RETURN(NewGraph imported, ImportInline(request.inline_graph()));
    request.clear_inline_graph();
    FS_RETURN_IF_ERROR(check(imported.graph));
    FS_ASSIGN_OR_RETURN(*imported.description.mutable_digest(),
                        workspace.PutGraph(tenant, std::move(imported.graph)));
    return imported.description;
  }
  if (!request.has_graph()) return absl::InvalidArgumentError("graph or inline_graph is required");
  FS_ASSIGN_OR_RETURN(v1::Graph description, catalog.Get(tenant, request.graph()));
  FS_ASSIGN_OR_RETURN(const auto graph, workspace.GetGraph({tenant, description.digest()}));
  FS_RETURN_IF_ERROR(check(*graph));
  request.set_graph(absl::StrCat(description.name(), "@", description.version()));
  description.clear_create_time();
  return description;
}

}  // namespace

absl::StatusOr<v1::JobRecord> Admit(const std::string& tenant, v1::JobRequest request,
                                    Catalog& catalog, Workspace& workspace) {
  FS_RETURN_IF_ERROR(CheckEnums(request));
  const auto admit = [&](auto* call) -> absl::StatusOr<v1::JobRecord> {
    v1::JobRecord record;
    FS_ASSIGN_OR_RETURN(*record.mutable_graph(), AdmitCall(tenant, *call, catalog, workspace));
    *record.mutable_request() = std::move(request);
    return record;
  };
  switch (request.call_case()) {
    case v1::JobRequest::kFindFairSeeds:
      return admit(request.mutable_find_fair_seeds());
    case v1::JobRequest::kEvaluateSeeds:
      return admit(request.mutable_evaluate_seeds());
    case v1::JobRequest::CALL_NOT_SET:
      break;
  }
  return absl::InvalidArgumentError("the job's request is required");
}

}  // namespace fairseed
