#include "services/common/workspace.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "lib/base/file.h"
#include "lib/base/status_macros.h"
#include "lib/graph/codec.h"
#include "services/common/convert.h"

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

absl::StatusOr<std::shared_ptr<const Graph>> Workspace::GetGraph(const Scope& scope) {
  return cache_.Get<Graph>(Key(scope), [&]() -> absl::StatusOr<Graph> {
    FS_ASSIGN_OR_RETURN(const std::string bytes, artifacts_.Get(scope, scope.graph));
    return DecodeGraph(bytes);
  });
}

absl::StatusOr<std::shared_ptr<const Groups>> Workspace::GetGroups(
    const Scope& scope, const std::vector<std::string>& names) {
  std::string key = Key(scope) + "groups";
  for (const std::string& name : names) absl::StrAppend(&key, "/", name.size(), ":", name);
  return cache_.Get<Groups>(key, [&]() -> absl::StatusOr<Groups> {
    FS_ASSIGN_OR_RETURN(const auto graph, GetGraph(scope));
    return MakeGroups(*graph, names);
  });
}

absl::StatusOr<std::shared_ptr<const Network>> Workspace::GetNetwork(
    const Scope& scope, const v1::DiffusionOptions& diffusion, Flow flow) {
  const auto make = [&]() -> absl::StatusOr<OwnedNetwork> {
    FS_ASSIGN_OR_RETURN(const auto graph, GetGraph(scope));
    FS_ASSIGN_OR_RETURN(const Probabilities probabilities, ProbabilitiesFor(*graph, diffusion));
    return OwnedNetwork{graph, MakeNetwork(*graph, probabilities, flow)};
  };
  const std::string key =
      absl::StrCat(Key(scope), "network/", flow == Flow::kForward, diffusion.SerializeAsString());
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
