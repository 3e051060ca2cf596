#include "services/common/workspace.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "lib/base/file.h"
#include "lib/base/status_macros.h"
#include "lib/graph/codec.h"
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

absl::StatusOr<std::unique_ptr<Workspace>> Workspace::Open(const std::filesystem::path& data_dir,
                                                           size_t cache_mib) {
  FS_RETURN_IF_ERROR(CreatePrivateFolder(data_dir));
  FS_ASSIGN_OR_RETURN(ArtifactStore artifacts, ArtifactStore::Open(data_dir / "artifacts"));
  return std::unique_ptr<Workspace>(new Workspace(data_dir, std::move(artifacts), cache_mib));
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

absl::StatusOr<std::string> Workspace::PutGraph(const std::string& tenant, Graph graph) {
  FS_ASSIGN_OR_RETURN(std::string digest, artifacts_.PutGraph(tenant, EncodeGraph(graph)));
  FS_RETURN_IF_ERROR(
      cache_.Get<Graph>(Key({tenant, digest}), [&] { return std::move(graph); }).status());
  return digest;
}

absl::Status Workspace::Erase(const Scope& scope) {
  cache_.ErasePrefix(Key(scope));
  return artifacts_.Erase(scope);
}

}  // namespace fairseed
