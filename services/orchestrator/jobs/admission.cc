#include "services/orchestrator/jobs/admission.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "lib/campaign/convert.h"
#include "lib/campaign/embedding_options.h"
#include "lib/campaign/requests.h"
#include "lib/graph/codec.h"
#include "lib/graph/names.h"
#include "services/common/resources.h"
#include "services/orchestrator/calls/plan.h"
#include "services/orchestrator/catalog/stored.h"
#include "services/orchestrator/jobs/column_access.h"
#include "services/orchestrator/jobs/column_use.h"

namespace fairseed {
namespace {

// `digest` gives the graph's, and is called only if it is needed.
template <typename Subject, typename GraphDigest>
absl::Status CheckStoredEmbedding(const std::string& tenant, const std::string& name,
                                  const Subject& subject, const GraphDigest& digest,
                                  Workspace& workspace) {
  FS_ASSIGN_OR_RETURN(const auto found, FindEmbedding(workspace, tenant, name));
  if (found.scope.graph != digest()) {
    return absl::InvalidArgumentError(
        "the stored embedding is of another graph, or of another version of it");
  }
  if constexpr (requires { subject.audience(); }) {
    for (const std::string& audited : subject.audience().audit_attributes()) {
      const auto same = [&](const std::string& hidden) { return SameName(hidden, Trim(audited)); };
      if (std::ranges::any_of(found.stored.training().sensitive_attributes(), same)) {
        return absl::InvalidArgumentError(absl::StrCat(
            Quoted(audited), " is for audit only, and the stored embedding was trained on it"));
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckCall(v1::JobRequest request, const Graph& graph) {
  FS_RETURN_IF_ERROR(CheckEnums(request));
  if (!request.review_campaign().job().empty()) return absl::OkStatus();  // It has no seeds yet.
  return VisitCall(request, [&](auto& call, auto) { return PlanCall(call, {graph}).status(); });
}

Admission::Admission(Workspace& workspace, Catalog& catalog, int worker_memory_mib)
    : workspace_(workspace),
      catalog_(catalog),
      worker_memory_(BytesOr(worker_memory_mib, workspace.memory_bytes())),
      checking_(workspace.memory_bytes() / 16) {}

template <typename Request>
absl::Status Admission::AdmitCall(const Caller& caller, Request& call, const std::stop_token& stop,
                                  Admitted& admitted) {
  const std::string& tenant = caller.tenant;
  v1::JobRequest& request = *admitted.record.mutable_request();
  auto& subject = SubjectOf(call);
  v1::Graph& description = *admitted.record.mutable_graph();
  if (!subject.has_random_seed()) subject.set_random_seed(kDefaultRandomSeed);
  std::shared_ptr<const Graph> named;
  if (subject.has_inline_graph()) {
    FS_ASSIGN_OR_RETURN(NewGraph imported,
                        ImportInline(subject.inline_graph(), workspace_.memory()));
    subject.clear_inline_graph();
    admitted.inline_graph = std::move(imported.graph);
    description = std::move(imported.description);
  } else if (subject.has_graph()) {
    FS_ASSIGN_OR_RETURN(description, catalog_.Get(tenant, subject.graph()));
    FS_ASSIGN_OR_RETURN(named, workspace_.GetGraph({tenant, description.digest()}));
    subject.set_graph(absl::StrCat(description.name(), "@", description.version()));
    description.clear_create_time();
    FS_RETURN_IF_ERROR(RestrictToAllowedColumns(caller, request, description, *named));
  } else {
    return absl::InvalidArgumentError("graph or inline_graph is required");
  }
  const Graph& graph = named ? *named : *admitted.inline_graph;
  Gate::Ticket turn = checking_.Await(ScenarioBytes(graph), tenant, stop);
  if (!turn) return absl::CancelledError("cancelled");
  FS_ASSIGN_OR_RETURN(auto plan, PlanCall(call, {graph}));
  plan.run = nullptr;  // It holds the groups, whose memory the turn was for.
  turn.reset();
  if (named) {
    internal::JobRecord::Columns& columns = *admitted.record.mutable_columns();
    FS_ASSIGN_OR_RETURN(columns, ColumnsRead(tenant, request, description, workspace_));
    FS_RETURN_IF_ERROR(CheckColumnsAllowed(caller, columns, "the stored embedding"));
    ConcealColumns(caller, description);
  }
  const auto digest = [&] { return named ? description.digest() : Digest(EncodeGraph(graph)); };
  const StepList& steps = plan.steps;
  admitted.trains = steps.scores;
  size_t largest_step = steps.samples || steps.scores ? SamplingBytes(graph) : graph.MemoryBytes();
  if (steps.learns) largest_step = std::max(largest_step, LearningStepBytes(graph));
  if (steps.inference)
    largest_step = std::max(largest_step, InferenceStepBytes(graph, *steps.inference));
  for (const internal::TrainRequest& training : steps.trainings) {
    if (const std::string& name = training.options().stored(); !name.empty()) {
      FS_RETURN_IF_ERROR(CheckStoredEmbedding(tenant, name, subject, digest, workspace_));
      continue;
    }
    admitted.trains = true;
    FS_ASSIGN_OR_RETURN(const TrainOptions options, TrainOptionsFor(graph, training));
    largest_step = std::max(largest_step, TrainingBytes(graph, options));
  }
  return CheckFits(largest_step, worker_memory_);
}

absl::StatusOr<Admitted> Admission::Admit(const Caller& caller, v1::JobRequest request,
                                          const std::stop_token& stop) {
  FS_RETURN_IF_ERROR(CheckEnums(request));
  Admitted admitted;
  FS_RETURN_IF_ERROR(
      VisitCall(*admitted.record.mutable_request() = std::move(request),
                [&](auto& call, auto) { return AdmitCall(caller, call, stop, admitted); }));
  return admitted;
}

}  // namespace fairseed
