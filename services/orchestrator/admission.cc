#include "services/orchestrator/admission.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "lib/graph/codec.h"
#include "services/common/convert.h"
#include "services/orchestrator/calls.h"
#include "services/orchestrator/campaign_checks.h"
#include "services/orchestrator/embedding_calls.h"
#include "services/orchestrator/stored.h"

namespace fairseed {
namespace {

// `digest` gives the graph's, and is called only if it is needed.
template <typename Subject, typename GraphDigest>
absl::Status CheckStoredEmbedding(const std::string& tenant, const Subject& subject,
                                  const GraphDigest& digest, Workspace& workspace) {
  if constexpr (requires { subject.embedding(); }) {
    if (subject.embedding().stored().empty()) return absl::OkStatus();
    FS_ASSIGN_OR_RETURN(const auto found,
                        FindEmbedding(workspace, tenant, subject.embedding().stored()));
    if (found.scope.graph != digest()) {
      return absl::InvalidArgumentError(
          "the stored embedding is of another graph, or of another version of it");
    }
    if constexpr (requires { subject.audience(); }) {
      for (const std::string& audited : subject.audience().audit_attributes()) {
        const auto same = [&](const std::string& name) {
          return absl::EqualsIgnoreCase(name, Trim(audited));
        };
        if (std::ranges::any_of(found.stored.training().sensitive_attributes(), same)) {
          return absl::InvalidArgumentError(absl::StrCat(
              Quoted(audited), " is for audit only, and the stored embedding was trained on it"));
        }
      }
    }
  }
  return absl::OkStatus();
}

// Returns the description of the call's graph.
template <typename Request>
absl::StatusOr<v1::Graph> AdmitCall(const std::string& tenant, Request& call, Catalog& catalog,
                                    Workspace& workspace) {
  auto& subject = SubjectOf(call);
  if (!subject.has_random_seed()) subject.set_random_seed(kDefaultRandomSeed);
  if (subject.has_inline_graph()) {
    FS_ASSIGN_OR_RETURN(NewGraph imported, ImportInline(subject.inline_graph()));
    subject.clear_inline_graph();
    FS_RETURN_IF_ERROR(Check(call, imported.graph));
    FS_RETURN_IF_ERROR(CheckStoredEmbedding(
        tenant, subject, [&] { return Digest(EncodeGraph(imported.graph)); }, workspace));
    FS_ASSIGN_OR_RETURN(*imported.description.mutable_digest(),
                        workspace.PutGraph(tenant, std::move(imported.graph)));
    return imported.description;
  }
  if (!subject.has_graph()) return absl::InvalidArgumentError("graph or inline_graph is required");
  FS_ASSIGN_OR_RETURN(v1::Graph description, catalog.Get(tenant, subject.graph()));
  FS_ASSIGN_OR_RETURN(const auto graph, workspace.GetGraph({tenant, description.digest()}));
  FS_RETURN_IF_ERROR(Check(call, *graph));
  FS_RETURN_IF_ERROR(
      CheckStoredEmbedding(tenant, subject, [&] { return description.digest(); }, workspace));
  subject.set_graph(absl::StrCat(description.name(), "@", description.version()));
  description.clear_create_time();
  return description;
}

}  // namespace

absl::Status CheckCall(v1::JobRequest request, const Graph& graph) {
  FS_RETURN_IF_ERROR(CheckEnums(request));
  return VisitCall(request, [&](auto& call, auto) { return Check(call, graph); });
}

absl::StatusOr<v1::JobRecord> Admit(const std::string& tenant, v1::JobRequest request,
                                    Catalog& catalog, Workspace& workspace) {
  FS_RETURN_IF_ERROR(CheckEnums(request));
  v1::JobRecord record;
  FS_RETURN_IF_ERROR(VisitCall(request, [&](auto& call, auto) {
    FS_ASSIGN_OR_RETURN(*record.mutable_graph(), AdmitCall(tenant, call, catalog, workspace));
    return absl::OkStatus();
  }));
  *record.mutable_request() = std::move(request);
  return record;
}

}  // namespace fairseed
