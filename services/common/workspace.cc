#include "services/common/workspace.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "lib/base/periodic.h"
#include "lib/base/reason.h"
#include "lib/base/status_macros.h"
#include "lib/campaign/scenario.h"
#include "lib/graph/codec.h"
#include "lib/graph/overlay.h"
#include "lib/rpc/log.h"
#include "lib/sampling/network.h"
#include "services/common/resources.h"

namespace fairseed {
namespace {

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
      memory_(memory_bytes_ / 3 * 2),
      // The cache may borrow what steps have not taken, but for a third of the memory.
      cache_({.capacity = BytesOr(options.cache_mib, memory_bytes_ / 3),
              .ceiling =
                  [this] { return memory_bytes_ - std::max(memory_.used(), memory_bytes_ / 3); }}),
      scheduler_(options.share_cores ? std::make_unique<TenantScheduler>(ThreadLimit()) : nullptr),
      rechecking_(Every(options.recheck, [this](const std::stop_token& stop) {
        cache_.Trim();
        DropErased(stop);
      })) {}

// Without an answer from the store any graph may have been erased, so then all are dropped.
void Workspace::DropErased(const std::stop_token& stop) {
  const std::set<Scope> scopes = cache_.Scopes();
  for (const Scope& scope : scopes) {
    if (stop.stop_requested()) return;
    const absl::StatusOr<bool> stored = artifacts_.HasGraph(scope);
    if (stored.value_or(false)) continue;
    const bool unanswered = !stored.ok() && !absl::IsInvalidArgument(stored.status());
    for (const Scope& dropped : unanswered ? scopes : std::set{scope}) cache_.Erase(dropped);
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
  FS_ASSIGN_OR_RETURN(std::string bytes, artifacts_.Get(scope, digest));
  if (!IsEncodedPatch(bytes)) return DecodeGraph(bytes);
  FS_ASSIGN_OR_RETURN(const Patch patch, DecodePatch(bytes));
  FS_ASSIGN_OR_RETURN(bytes, artifacts_.Get({scope.tenant, patch.base}, patch.base));
  FS_ASSIGN_OR_RETURN(const Graph::Parts base, DecodeGraphParts(std::exchange(bytes, {})));
  return Graph(WithBlanks(Overlay(base, patch.changes)));
}

absl::StatusOr<std::shared_ptr<const Graph>> Workspace::GetGraph(const Scope& scope) {
  return cache_.Get<Graph>({scope}, [&] { return LoadGraph(scope, scope.graph); });
}

absl::StatusOr<std::shared_ptr<const Groups>> Workspace::GetGroups(
    const Scope& scope, const internal::Grouping& grouping) {
  const Cache::Key key{scope, "groups/" + grouping.SerializeAsString()};
  return cache_.Get<Groups>(key, [&]() -> absl::StatusOr<Groups> {
    FS_ASSIGN_OR_RETURN(const auto graph, GetGraph(scope));
    std::vector<Guesses> guesses;
    if (!grouping.guesses().empty()) {
      FS_ASSIGN_OR_RETURN(const std::string bytes, artifacts_.Get(scope, grouping.guesses()));
      FS_ASSIGN_OR_RETURN(guesses, DecodeGuesses(bytes, *graph));
    }
    FS_ASSIGN_OR_RETURN(const auto learned, GetModel(scope, grouping.newcomers()));
    return GroupsFor(*graph, grouping, guesses, learned ? &learned->newcomers : nullptr);
  });
}

absl::StatusOr<std::shared_ptr<const LearnedModel>> Workspace::GetModel(const Scope& scope,
                                                                        const std::string& digest) {
  if (digest.empty()) return nullptr;
  return cache_.Get<LearnedModel>(
      {scope, "learned/" + digest}, [&]() -> absl::StatusOr<LearnedModel> {
        FS_ASSIGN_OR_RETURN(const auto graph, GetGraph(scope));
        FS_ASSIGN_OR_RETURN(const std::string bytes, artifacts_.Get(scope, digest));
        return DecodeLearnedModel(bytes, *graph);
      });
}

absl::StatusOr<Probabilities> Workspace::GetProbabilities(const Scope& scope,
                                                          const internal::Scenario& scenario) {
  FS_ASSIGN_OR_RETURN(const auto graph, GetGraph(scope));
  FS_ASSIGN_OR_RETURN(const auto learned, GetModel(scope, scenario.learned()));
  if (scenario.completed_graph().empty())
    return ProbabilitiesFor(*graph, *graph, scenario, learned);
  const auto load = [&] { return LoadGraph(scope, scenario.completed_graph()); };
  FS_ASSIGN_OR_RETURN(const auto completed,
                      cache_.Get<Graph>({scope, "completed/" + scenario.completed_graph()}, load));
  return ProbabilitiesFor(*graph, *completed, scenario, learned);
}

absl::StatusOr<std::shared_ptr<const Network>> Workspace::GetNetwork(
    const Scope& scope, const internal::Scenario& scenario, Flow flow) {
  const auto make = [&]() -> absl::StatusOr<OwnedNetwork> {
    FS_ASSIGN_OR_RETURN(const auto graph, GetGraph(scope));
    FS_ASSIGN_OR_RETURN(Probabilities probabilities, GetProbabilities(scope, scenario));
    return OwnedNetwork{graph, MakeNetwork(*graph, std::move(probabilities), flow)};
  };
  const Cache::Key key{
      scope, absl::StrCat("network/", flow == Flow::kForward, scenario.SerializeAsString())};
  FS_ASSIGN_OR_RETURN(const auto owned, cache_.Get<OwnedNetwork>(key, make));
  // A network holds its graph, so the graph can leave the cache only after it.
  cache_.Touch({scope});
  return std::shared_ptr<const Network>(owned, &owned->network);
}

absl::StatusOr<LocalSource> Workspace::GetSource(const Scope& scope,
                                                 const internal::Scenario& scenario,
                                                 const internal::Grouping& grouping) {
  FS_ASSIGN_OR_RETURN(const auto graph, GetGraph(scope));
  FS_ASSIGN_OR_RETURN(const auto groups, GetGroups(scope, grouping));
  return LocalSource(graph, groups, [this, scope, scenario](Flow flow) {
    return GetNetwork(scope, scenario, flow);
  });
}

void Workspace::Remember(const Scope& scope, Graph graph) {
  cache_.Get<Graph>({scope}, [&] { return std::move(graph); }).IgnoreError();
}

absl::Status Workspace::Erase(const Scope& scope) {
  cache_.Erase(scope);
  return artifacts_.Erase(scope);
}

}  // namespace fairseed
