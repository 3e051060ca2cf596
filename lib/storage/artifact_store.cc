#include "lib/storage/artifact_store.h"

#include <openssl/sha.h>

#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "lib/base/reason.h"
#include "lib/base/status_macros.h"
#include "lib/storage/object_store.h"

namespace fairseed {
namespace {

constexpr char kCheckpointSuffix[] = ".checkpoint";

absl::StatusOr<std::string> ScopeFolder(const Scope& scope) {
  if (!IsResourceId(scope.tenant) || !IsDigest(scope.graph)) {
    return absl::InvalidArgumentError("a tenant or a graph's digest is not well formed");
  }
  return absl::StrCat(scope.tenant, "/", scope.graph);
}

absl::StatusOr<std::string> ArtifactKey(const Scope& scope, std::string_view digest) {
  FS_ASSIGN_OR_RETURN(const std::string folder, ScopeFolder(scope));
  if (!IsDigest(digest)) return absl::InvalidArgumentError("a digest is not well formed");
  return absl::StrCat(folder, "/", digest);
}

}  // namespace

std::string Digest(std::string_view bytes) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return absl::BytesToHexString(digest);
}

bool IsDigest(std::string_view text) {
  return text.size() == 64 && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

bool IsResourceId(std::string_view text) {
  return !text.empty() && text.size() <= 63 &&
         text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string_view::npos;
}

bool IsLost(const absl::Status& status) {
  return kArtifactMissing.Explains(status) || absl::IsDataLoss(status);
}

absl::StatusOr<ArtifactStore> ArtifactStore::Open(const std::string& location) {
  FS_ASSIGN_OR_RETURN(auto objects, location == kTemporary ? ObjectStore::OpenTemporary()
                                                           : ObjectStore::OpenAt(location));
  return ArtifactStore(std::move(objects));
}

absl::Status ArtifactStore::PutGraph(const Scope& scope, std::string_view bytes) const {
  FS_ASSIGN_OR_RETURN(const std::string folder, ScopeFolder(scope));
  FS_RETURN_IF_ERROR(objects_->CreateFolder(folder));
  return objects_->WriteWhole(absl::StrCat(folder, "/", scope.graph), bytes);
}

absl::StatusOr<bool> ArtifactStore::HasGraph(const Scope& scope) const {
  FS_ASSIGN_OR_RETURN(const std::string path, ArtifactKey(scope, scope.graph));
  FS_ASSIGN_OR_RETURN(const Entry entry, objects_->Inspect(path));
  return entry.kind == Entry::Kind::kFile;
}

// Erase removes the graph first. So either it meets this file, or this meets no graph.
absl::Status ArtifactStore::WriteBesideGraph(const Scope& scope, const std::string& path,
                                             std::string_view bytes) const {
  absl::Status written = objects_->WriteWhole(path, bytes);
  if (!written.ok() && !absl::IsNotFound(written)) return written;
  FS_ASSIGN_OR_RETURN(const bool has_graph, HasGraph(scope));
  if (has_graph) return written;
  FS_RETURN_IF_ERROR(objects_->RemoveFile(path));
  return kArtifactMissing("the graph is no longer in the store");
}

absl::StatusOr<std::string> ArtifactStore::Put(const Scope& scope, std::string_view bytes) const {
  std::string digest = Digest(bytes);
  FS_ASSIGN_OR_RETURN(const std::string path, ArtifactKey(scope, digest));
  FS_RETURN_IF_ERROR(WriteBesideGraph(scope, path, bytes));
  return digest;
}

absl::StatusOr<std::string> ArtifactStore::Get(const Scope& scope, std::string_view digest) const {
  FS_ASSIGN_OR_RETURN(const std::string path, ArtifactKey(scope, digest));
  absl::StatusOr<std::string> bytes = objects_->ReadWhole(path);
  const std::string_view what = digest == scope.graph ? "the graph " : "the artifact ";
  if (absl::IsNotFound(bytes.status())) {
    return kArtifactMissing(what, digest, " is not in the store, which all services must share");
  }
  if (bytes.ok() && Digest(*bytes) != digest) return kArtifactDamaged(what, digest, " is damaged");
  return bytes;
}

absl::Status ArtifactStore::Renew(const Scope& scope, std::string_view digest,
                                  absl::Time since) const {
  FS_ASSIGN_OR_RETURN(const std::string bytes, Get(scope, digest));
  FS_ASSIGN_OR_RETURN(const std::string path, ArtifactKey(scope, digest));
  FS_ASSIGN_OR_RETURN(const Entry entry, objects_->Inspect(path));
  return entry.modified < since ? WriteBesideGraph(scope, path, bytes) : absl::OkStatus();
}

absl::Status ArtifactStore::PutCheckpoint(const Scope& scope, std::string_view key,
                                          std::string_view bytes) const {
  FS_ASSIGN_OR_RETURN(const std::string path, ArtifactKey(scope, key));
  return WriteBesideGraph(scope, path + kCheckpointSuffix, bytes);
}

absl::StatusOr<std::string> ArtifactStore::GetCheckpoint(const Scope& scope,
                                                         std::string_view key) const {
  FS_ASSIGN_OR_RETURN(const std::string path, ArtifactKey(scope, key));
  return objects_->ReadWhole(path + kCheckpointSuffix);
}

void ArtifactStore::EraseCheckpoint(const Scope& scope, std::string_view key) const {
  if (const auto path = ArtifactKey(scope, key); path.ok())
    objects_->RemoveFile(*path + kCheckpointSuffix).IgnoreError();
}

absl::Status ArtifactStore::Erase(const Scope& scope) const {
  FS_ASSIGN_OR_RETURN(const std::string folder, ScopeFolder(scope));
  FS_RETURN_IF_ERROR(objects_->RemoveFile(absl::StrCat(folder, "/", scope.graph)));
  return objects_->RemoveFolder(folder);
}

absl::Status ArtifactStore::EraseArtifact(const Scope& scope, std::string_view digest) const {
  FS_ASSIGN_OR_RETURN(const std::string path, ArtifactKey(scope, digest));
  return objects_->RemoveFile(path);
}

absl::Status ArtifactStore::Expire(const Scope& scope, absl::Time cutoff,
                                   const std::set<std::string>& keep) const {
  FS_ASSIGN_OR_RETURN(const std::string folder, ScopeFolder(scope));
  FS_ASSIGN_OR_RETURN(const std::vector<Entry> entries, objects_->ListFolder(folder));
  for (const Entry& entry : entries) {
    const std::string name = entry.location.substr(entry.location.rfind('/') + 1);
    if (entry.kind == Entry::Kind::kFile && entry.modified < cutoff && name != scope.graph &&
        !keep.contains(name)) {
      FS_RETURN_IF_ERROR(objects_->RemoveFile(absl::StrCat(folder, "/", name)));
    }
  }
  return absl::OkStatus();
}

}  // namespace fairseed
