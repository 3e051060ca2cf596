// Immutable artifacts in a folder, as TENANT/GRAPH/DIGEST. All that is computed from a graph lies
// beside it, so that it can be erased with it. Any number of threads and processes may share one.
#ifndef FAIRSEED_LIB_STORAGE_ARTIFACT_STORE_H_
#define FAIRSEED_LIB_STORAGE_ARTIFACT_STORE_H_

#include <filesystem>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace fairseed {

// SHA-256, in lower-case hexadecimal.
std::string Digest(std::string_view bytes);

// Whether `text` is 1 to 63 of a-z, 0-9 and "-".
bool IsResourceId(std::string_view text);

// One graph of one tenant. The graph itself is the artifact whose digest is `graph`.
struct Scope {
  std::string tenant;
  std::string graph;
};

// Every call refuses, with INVALID_ARGUMENT, a tenant or a digest that is not well formed.
class ArtifactStore {
 public:
  // Creates the folder, open to its owner alone, if it is missing.
  static absl::StatusOr<ArtifactStore> Open(const std::filesystem::path& folder);

  // Return the digest, once the bytes are on disk.
  absl::StatusOr<std::string> PutGraph(const std::string& tenant, std::string_view bytes) const;
  absl::StatusOr<std::string> Put(const Scope& scope, std::string_view bytes) const;

  // NOT_FOUND if it is missing, DATA_LOSS if its bytes no longer have this digest.
  absl::StatusOr<std::string> Get(const Scope& scope, std::string_view digest) const;

  // Unlike an artifact, a checkpoint is replaced as its step goes on. `key` is a digest.
  absl::Status PutCheckpoint(const Scope& scope, std::string_view key,
                             std::string_view bytes) const;
  absl::StatusOr<std::string> GetCheckpoint(const Scope& scope, std::string_view key) const;
  void EraseCheckpoint(const Scope& scope, std::string_view key) const;

  absl::Status Erase(const Scope& scope) const;

 private:
  explicit ArtifactStore(std::filesystem::path folder) : folder_(std::move(folder)) {}

  absl::StatusOr<std::filesystem::path> Path(const Scope& scope, std::string_view digest) const;
  absl::StatusOr<std::string> Write(const Scope& scope, std::string digest,
                                    std::string_view bytes) const;

  std::filesystem::path folder_;
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_STORAGE_ARTIFACT_STORE_H_
