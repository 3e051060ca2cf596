#include "lib/storage/artifact_store.h"

#include <openssl/sha.h>

#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "lib/base/file.h"
#include "lib/base/status_macros.h"

namespace fairseed {
namespace {

constexpr char kCheckpointSuffix[] = ".checkpoint";

bool IsDigest(std::string_view text) {
  return text.size() == 64 && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace

std::string Digest(std::string_view bytes) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return absl::BytesToHexString(digest);
}

bool IsResourceId(std::string_view text) {
  return !text.empty() && text.size() <= 63 &&
         text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string_view::npos;
}

absl::StatusOr<ArtifactStore> ArtifactStore::Open(const std::filesystem::path& folder) {
  FS_RETURN_IF_ERROR(CreatePrivateFolder(folder));
  return ArtifactStore(folder);
}

absl::StatusOr<std::filesystem::path> ArtifactStore::Path(const Scope& scope,
                                                          std::string_view digest) const {
  if (!IsResourceId(scope.tenant) || !IsDigest(scope.graph) || !IsDigest(digest)) {
    return absl::InvalidArgumentError("a tenant or an artifact's digest is not well formed");
  }
  return folder_ / scope.tenant / scope.graph / digest;
}

absl::StatusOr<std::string> ArtifactStore::Write(const Scope& scope, std::string digest,
                                                 std::string_view bytes) const {
  FS_ASSIGN_OR_RETURN(const std::filesystem::path path, Path(scope, digest));
  // Only the graph makes its folder, so a late writer cannot bring an erased one back.
  if (digest == scope.graph) FS_RETURN_IF_ERROR(CreatePrivateFolder(path.parent_path()));
  FS_RETURN_IF_ERROR(WriteFileAtomically(path, bytes));
  return digest;
}

absl::StatusOr<std::string> ArtifactStore::PutGraph(const std::string& tenant,
                                                    std::string_view bytes) const {
  const std::string digest = Digest(bytes);
  return Write({tenant, digest}, digest, bytes);
}

absl::StatusOr<std::string> ArtifactStore::Put(const Scope& scope, std::string_view bytes) const {
  return Write(scope, Digest(bytes), bytes);
}

absl::StatusOr<std::string> ArtifactStore::Get(const Scope& scope, std::string_view digest) const {
  FS_ASSIGN_OR_RETURN(const std::filesystem::path path, Path(scope, digest));
  absl::StatusOr<std::string> bytes = ReadFile(path);
  if (absl::IsNotFound(bytes.status())) {
    return absl::NotFoundError(absl::StrCat("the artifact ", digest,
                                            " is not in the store; "
                                            "all services must share one data folder"));
  }
  if (bytes.ok() && Digest(*bytes) != digest) {
    return absl::DataLossError(absl::StrCat("the artifact ", digest, " is damaged"));
  }
  return bytes;
}

absl::Status ArtifactStore::PutCheckpoint(const Scope& scope, std::string_view key,
                                          std::string_view bytes) const {
  FS_ASSIGN_OR_RETURN(std::filesystem::path path, Path(scope, key));
  return WriteFileAtomically(path += kCheckpointSuffix, bytes);
}

absl::StatusOr<std::string> ArtifactStore::GetCheckpoint(const Scope& scope,
                                                         std::string_view key) const {
  FS_ASSIGN_OR_RETURN(std::filesystem::path path, Path(scope, key));
  return ReadFile(path += kCheckpointSuffix);
}

void ArtifactStore::EraseCheckpoint(const Scope& scope, std::string_view key) const {
  std::error_code ignored;
  if (auto path = Path(scope, key); path.ok())
    std::filesystem::remove(*path += kCheckpointSuffix, ignored);
}

absl::Status ArtifactStore::Erase(const Scope& scope) const {
  FS_ASSIGN_OR_RETURN(const std::filesystem::path path, Path(scope, scope.graph));
  std::error_code error;
  std::filesystem::remove_all(path.parent_path(), error);
  return absl::ErrnoToStatus(error.value(), "cannot erase a graph's artifacts");
}

}  // namespace fairseed
