// What a service reads: the artifact store, and a cache of graphs in their prepared forms.
#ifndef FAIRSEED_SERVICES_COMMON_WORKSPACE_H_
#define FAIRSEED_SERVICES_COMMON_WORKSPACE_H_

#include <filesystem>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "fairseed/v1/step.pb.h"
#include "lib/diffusion/network.h"
#include "lib/graph/graph.h"
#include "lib/graph/groups.h"
#include "lib/graph/node_vectors.h"
#include "lib/storage/artifact_store.h"
#include "services/common/cache.h"

namespace fairseed {

inline constexpr size_t kDefaultCacheMiB = 8192;

// Thread-safe. The services of one process share one.
class Workspace {
 public:
  static absl::StatusOr<std::unique_ptr<Workspace>> Open(const std::filesystem::path& data_dir,
                                                         size_t cache_mib);

  const std::filesystem::path& data_dir() const { return data_dir_; }
  const ArtifactStore& artifacts() const { return artifacts_; }

  // A stored message; DATA_LOSS if the artifact is none.
  template <typename Message>
  absl::StatusOr<Message> GetMessage(const Scope& scope, std::string_view digest) const {
    FS_ASSIGN_OR_RETURN(const std::string bytes, artifacts_.Get(scope, digest));
    Message message;
    if (!message.ParseFromString(bytes)) return absl::DataLossError("a stored result is damaged");
    return message;
  }
  absl::StatusOr<NodeVectors> GetVectors(const Scope& scope, std::string_view digest);

  absl::StatusOr<std::shared_ptr<const Graph>> GetGraph(const Scope& scope);
  // Another graph that was computed from it.
  absl::StatusOr<Graph> LoadGraph(const Scope& scope, std::string_view digest) const;
  absl::StatusOr<std::shared_ptr<const Groups>> GetGroups(const Scope& scope,
                                                          const v1::Grouping& grouping);
  absl::StatusOr<Probabilities> GetProbabilities(const Scope& scope, const v1::Scenario& scenario);
  // The network keeps its graph alive.
  absl::StatusOr<std::shared_ptr<const Network>> GetNetwork(const Scope& scope,
                                                            const v1::Scenario& scenario,
                                                            Flow flow);

  // Stores a graph and keeps it at hand. Returns its digest.
  absl::StatusOr<std::string> PutGraph(const std::string& tenant, Graph graph);
  absl::Status Erase(const Scope& scope);

 private:
  Workspace(std::filesystem::path data_dir, ArtifactStore artifacts, size_t cache_mib)
      : data_dir_(std::move(data_dir)), artifacts_(std::move(artifacts)), cache_(cache_mib << 20) {}

  std::filesystem::path data_dir_;
  ArtifactStore artifacts_;
  Cache cache_;
};

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_COMMON_WORKSPACE_H_
