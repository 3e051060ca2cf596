#include "lib/storage/s3.h"

#include <cerrno>
#include <cstdlib>
#include <memory>

#include "absl/strings/match.h"
#include "arrow/buffer.h"
#include "arrow/filesystem/s3fs.h"
#include "arrow/io/interfaces.h"
#include "arrow/util/io_util.h"
#include "lib/base/reason.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"

namespace fairseed {
namespace s3 {
namespace {

using Filesystem = arrow::fs::S3FileSystem;

std::string Variable(const char* name, const char* otherwise) {
  const char* value = secure_getenv(name);
  if (value == nullptr) value = secure_getenv(otherwise);
  return value == nullptr ? "" : value;
}

arrow::Result<std::shared_ptr<Filesystem>> Connect() {
  ARROW_RETURN_NOT_OK(arrow::fs::EnsureS3Initialized());
  auto options = arrow::fs::S3Options::Defaults();
  options.endpoint_override = Variable("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL");
  options.region = Variable("AWS_REGION", "AWS_DEFAULT_REGION");
  options.connect_timeout = 5;
  options.request_timeout = 5;  // Without a byte's progress, in each of four tries.
  options.retry_strategy = arrow::fs::S3RetryStrategy::GetAwsDefaultRetryStrategy(3);
  options.background_writes = false;
  options.allow_delayed_open = true;  // A small object then takes one request.
  return Filesystem::Make(options);
}

bool IsMissing(const arrow::Status& status) {
  return arrow::internal::ErrnoFromStatus(status) == ENOENT;
}

// Arrow tells S3's errors apart only in their text.
absl::Status Translate(const arrow::Status& status, const std::string& location) {
  const auto says = [&](std::string_view text) {
    return absl::StrContains(status.message(), text);
  };
  if (IsMissing(status) || says("NO_SUCH_BUCKET") || says("NO_SUCH_KEY")) {
    return absl::NotFoundError(absl::StrCat("there is no ", Printable(location)));
  }
  const std::string message =
      absl::StrCat("S3 failed on ", Printable(location), ": ", Printable(status.message()));
  if (status.IsInvalid()) return absl::InvalidArgumentError(message);
  if (says("StorageFull") || says("QuotaExceeded")) return kStorageFull(message);
  if (says("ACCESS_DENIED") || says("INVALID_ACCESS_KEY_ID") || says("SIGNATURE_DOES_NOT_MATCH")) {
    return kStoreDenied(message);
  }
  return kStoreUnavailable(message);
}

// Calls body(the filesystem, "BUCKET/KEY"), which returns an arrow::Status.
template <typename Body>
absl::Status With(const std::string& location, const Body& body) {
  static const auto* const filesystem = new auto(Connect());
  std::string path = location.substr(kS3Scheme.size());
  while (path.ends_with('/')) path.pop_back();
  if (path.empty()) return absl::InvalidArgumentError("an S3 location must name its bucket");
  const arrow::Status status = filesystem->ok() ? body(***filesystem, path) : filesystem->status();
  return status.ok() ? absl::OkStatus() : Translate(status, location);
}

Entry ToEntry(const arrow::fs::FileInfo& info) {
  return {absl::StrCat(kS3Scheme, info.path()),
          info.IsFile()        ? Entry::Kind::kFile
          : info.IsDirectory() ? Entry::Kind::kFolder
                               : Entry::Kind::kMissing,
          info.IsFile() ? static_cast<size_t>(info.size()) : 0,
          absl::FromUnixNanos(info.mtime().time_since_epoch().count())};
}

}  // namespace

absl::StatusOr<Entry> Inspect(const std::string& location) {
  Entry entry;
  FS_RETURN_IF_ERROR(With(location, [&](Filesystem& files, const std::string& path) {
    ARROW_ASSIGN_OR_RAISE(const arrow::fs::FileInfo info, files.GetFileInfo(path));
    entry = ToEntry(info);
    return arrow::Status::OK();
  }));
  return entry;
}

absl::StatusOr<std::vector<Entry>> List(const std::string& location) {
  std::vector<Entry> entries;
  FS_RETURN_IF_ERROR(With(location, [&](Filesystem& files, const std::string& path) {
    arrow::fs::FileSelector folder;
    folder.base_dir = path;
    folder.allow_not_found = true;
    ARROW_ASSIGN_OR_RAISE(const auto infos, files.GetFileInfo(folder));
    for (const arrow::fs::FileInfo& info : infos) entries.push_back(ToEntry(info));
    return arrow::Status::OK();
  }));
  return entries;
}

absl::Status Read(const std::string& location, const std::function<bool(std::string_view)>& consume,
                  const std::stop_token& stop) {
  constexpr int64_t kRequestBytes = 16 << 20;
  constexpr size_t kPieceBytes = 1 << 20;
  FS_RETURN_IF_ERROR(With(location, [&](Filesystem& files, const std::string& path) {
    ARROW_ASSIGN_OR_RAISE(const auto file, files.OpenInputFile(path));
    ARROW_ASSIGN_OR_RAISE(const int64_t size, file->GetSize());
    for (int64_t done = 0; done < size && !stop.stop_requested(); done += kRequestBytes) {
      const int64_t wanted = std::min(kRequestBytes, size - done);
      ARROW_ASSIGN_OR_RAISE(const auto buffer, file->ReadAt(done, wanted));
      const std::string_view bytes(*buffer);
      if (std::ssize(bytes) != wanted) return arrow::Status::IOError("the reply broke off");
      for (size_t at = 0; at < bytes.size(); at += kPieceBytes) {
        if (!consume(bytes.substr(at, kPieceBytes))) return arrow::Status::OK();
      }
    }
    return arrow::Status::OK();
  }));
  return stop.stop_requested() ? absl::CancelledError("interrupted") : absl::OkStatus();
}

absl::Status Write(const std::string& location, std::string_view content) {
  return With(location, [&](Filesystem& files, const std::string& path) {
    ARROW_ASSIGN_OR_RAISE(const auto stream, files.OpenOutputStream(path));
    const arrow::Status status = stream->Write(content);
    return status.ok() ? stream->Close() : status & stream->Abort();
  });
}

absl::Status RemoveFile(const std::string& location) {
  return With(location, [&](Filesystem& files, const std::string& path) {
    const arrow::Status status = files.DeleteFile(path);
    return IsMissing(status) ? arrow::Status::OK() : status;
  });
}

absl::Status RemoveFolder(const std::string& location) {
  return With(location, [&](Filesystem& files, const std::string& path) {
    const arrow::Status status = files.DeleteDir(path);
    return IsMissing(status) ? arrow::Status::OK() : status;
  });
}

}  // namespace s3

void CloseS3() {
  if (arrow::fs::IsS3Initialized()) static_cast<void>(arrow::fs::EnsureS3Finalized());
}

}  // namespace fairseed
