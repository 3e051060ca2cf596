// Immutable artifacts in a folder or on S3, as TENANT/GRAPH/DIGEST. All that is computed from a
// graph lies beside it, so that it can be erased with it. Any number of threads and processes may
// share one.
#ifndef FAIRSEED_LIB_STORAGE_ARTIFACT_STORE_H_
#define FAIRSEED_LIB_STORAGE_ARTIFACT_STORE_H_

#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace fairseed {

class ObjectStore;

// SHA-256, in lower-case hexadecimal.
std::string Digest(std::string_view bytes);
bool IsDigest(std::string_view text);

// Whether `text` is 1 to 63 of a-z, 0-9 and "-".
bool IsResourceId(std::string_view text);

// One graph of one tenant. The graph itself is the artifact whose digest is `graph`.
struct Scope {
  std::string tenant;
  std::string graph;

  auto operator<=>(const Scope&) const = default;
};

// Whether the error is of an artifact that is missing or damaged.
bool IsLost(const absl::Status& status);

// Every call refuses, with INVALID_ARGUMENT, a tenant or a digest that is not well formed.
class ArtifactStore {
 public:
  // The location of a new store that only this process sees, and that ends with it.
  static constexpr char kTemporary[] = ":temporary:";

  // Creates a local folder, open to its owner alone, if it is missing. A bucket must exist.
  static absl::StatusOr<ArtifactStore> Open(const std::string& location);

  // `scope.graph` must be the digest of `bytes`.
  absl::Status PutGraph(const Scope& scope, std::string_view bytes) const;
  // Returns the digest, once the bytes are stored. Nothing is stored once the graph is erased.
  absl::StatusOr<std::string> Put(const Scope& scope, std::string_view bytes) const;

  absl::StatusOr<bool> HasGraph(const Scope& scope) const;

  // NOT_FOUND if it is missing, DATA_LOSS if its bytes no longer have this digest.
  absl::StatusOr<std::string> Get(const Scope& scope, std::string_view digest) const;

  // Checks it as Get does, and writes it again if it was written before `since`.
  absl::Status Renew(const Scope& scope, std::string_view digest, absl::Time since) const;

  // Unlike an artifact, a checkpoint is replaced as its step goes on. `key` is a digest.
  absl::Status PutCheckpoint(const Scope& scope, std::string_view key,
                             std::string_view bytes) const;
  absl::StatusOr<std::string> GetCheckpoint(const Scope& scope, std::string_view key) const;
  void EraseCheckpoint(const Scope& scope, std::string_view key) const;

  absl::Status Erase(const Scope& scope) const;
  absl::Status EraseArtifact(const Scope& scope, std::string_view digest) const;  // If it is there.
  // Erases what was written before `cutoff`, but for the graph and the digests in `keep`.
  absl::Status Expire(const Scope& scope, absl::Time cutoff,
                      const std::set<std::string>& keep) const;

 private:
  explicit ArtifactStore(std::shared_ptr<ObjectStore> objects) : objects_(std::move(objects)) {}

  absl::Status WriteBesideGraph(const Scope& scope, const std::string& path,
                                std::string_view bytes) const;

  std::shared_ptr<ObjectStore> objects_;
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_STORAGE_ARTIFACT_STORE_H_
