#include "services/common/workspace.h"

#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "lib/base/periodic.h"
#include "lib/base/reason.h"
#include "lib/base/status_macros.h"
#include "lib/graph/codec.h"
#include "lib/rpc/log.h"
#include "services/common/resources.h"
#include "services/common/scenario.h"

namespace fairseed {
namespace {

std::string Key(const Scope& scope) { return absl::StrCat(scope.tenant, "/", scope.graph, "/"); }

struct OwnedNetwork {
  std::shared_ptr<const Graph> graph;
  Network network;

  size_t MemoryBytes() const { return network.MemoryBytes(); }
};

}  // namespace

absl::StatusOr<std::unique_ptr<Workspace>> Workspace::Open(const WorkspaceOptions& options) {
  FS_ASSIGN_OR_RETURN(
      ArtifactStore artifacts,
      ArtifactStore::Open(options.artifacts.empty() ? options.data_dir + "/artifacts"
                                                    : options.artifacts));
  return std::unique_ptr<Workspace>(new Workspace(options, std::move(artifacts)));
}

Workspace::Workspace(const WorkspaceOptions& options, ArtifactStore artifacts)
    : data_dir_(options.data_dir),
      artifacts_(std::move(artifacts)),
      memory_bytes_(BytesOr(options.memory_mib, MemoryLimit())),
      cache_(BytesOr(options.cache_mib, memory_bytes_ / 3)),
      memory_(memory_bytes_ / 3 * 2),
      rechecking_(
          Every(options.recheck, [this](const std::stop_token& stop) { DropErased(stop); })) {}

// Without an answer from the store any graph may have been erased, so then all are dropped.
void Workspace::DropErased(const std::stop_token& stop) {
  std::set<Scope> scopes;
  for (const std::string& key : cache_.Keys()) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(key, '/');
    scopes.insert({parts.first, parts.second});
  }
  for (const Scope& scope : scopes) {
    if (stop.stop_requested()) return;
    const absl::StatusOr<bool> stored = artifacts_.HasGraph(scope);
    if (stored.value_or(false)) continue;
    const bool unanswered = !stored.ok() && !absl::IsInvalidArgument(stored.status());
    cache_.ErasePrefix(unanswered ? "" : Key(scope));
    Log("dropped from the cache",
        {{"reason", unanswered ? Reason::Of(stored.status()) : "GRAPH_DELETED"}});
    if (unanswered) return;
  }
}

absl::StatusOr<NodeVectors> Workspace::GetVectors(const Scope& scope, std::string_view digest) {
  FS_ASSIGN_OR_RETURN(const auto graph, GetGraph(scope));
  FS_ASSIGN_OR_RETURN(const std::string bytes, artifacts_.Get(scope, digest));
  FS_ASSIGN_OR_RETURN(NodeVectors vectors, DecodeNodeVectors(bytes));
  if (vectors.num_nodes() != graph->num_nodes())
    return absl::InvalidArgumentError("the embedding is of another graph");
  return vectors;
}

absl::StatusOr<Graph> Workspace::LoadGraph(const Scope& scope, std::string_view digest) const {
  FS_ASSIGN_OR_RETURN(const std::string bytes, artifacts_.Get(scope, digest));
  return DecodeGraph(bytes);
}

absl::StatusOr<std::shared_ptr<const Graph>> Workspace::GetGraph(const Scope& scope) {
  return cache_.Get<Graph>(Key(scope), [&] { return LoadGraph(scope, scope.graph); });
}

absl::StatusOr<std::shared_ptr<const Groups>> Workspace::GetGroups(const Scope& scope,
                                                                   const v1::Grouping& grouping) {
  const std::string key = absl::StrCat(Key(scope), "groups/", grouping.SerializeAsString());
  return cache_.Get<Groups>(key, [&]() -> absl::StatusOr<Groups> {
    FS_ASSIGN_OR_RETURN(const auto graph, GetGraph(scope));
    return GroupsFor(*graph, grouping);
  });
}

absl::StatusOr<Probabilities> Workspace::GetProbabilities(const Scope& scope,
                                                          const v1::Scenario& scenario) {
  FS_ASSIGN_OR_RETURN(const auto graph, GetGraph(scope));
  if (scenario.completed_graph().empty()) return ProbabilitiesFor(*graph, *graph, scenario);
  FS_ASSIGN_OR_RETURN(const Graph completed, LoadGraph(scope, scenario.completed_graph()));
  return ProbabilitiesFor(*graph, completed, scenario);
}

absl::StatusOr<std::shared_ptr<const Network>> Workspace::GetNetwork(const Scope& scope,
                                                                     const v1::Scenario& scenario,
                                                                     Flow flow) {
  const auto make = [&]() -> absl::StatusOr<OwnedNetwork> {
    FS_ASSIGN_OR_RETURN(const auto graph, GetGraph(scope));
    FS_ASSIGN_OR_RETURN(const Probabilities probabilities, GetProbabilities(scope, scenario));
    return OwnedNetwork{graph, MakeNetwork(*graph, probabilities, flow)};
  };
  const std::string key =
      absl::StrCat(Key(scope), "network/", flow == Flow::kForward, scenario.SerializeAsString());
  FS_ASSIGN_OR_RETURN(const auto owned, cache_.Get<OwnedNetwork>(key, make));
  // Used after its network, the graph leaves the cache after it, and so stays counted.
  cache_.Touch(Key(scope));
  return std::shared_ptr<const Network>(owned, &owned->network);
}

void Workspace::Remember(const Scope& scope, Graph graph) {
  cache_.Get<Graph>(Key(scope), [&] { return std::move(graph); }).IgnoreError();
}

absl::Status Workspace::Erase(const Scope& scope) {
  cache_.ErasePrefix(Key(scope));
  return artifacts_.Erase(scope);
}

}  // namespace fairseed
