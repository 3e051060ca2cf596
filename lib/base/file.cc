#include "lib/base/file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <memory>
#include <random>
#include <tuple>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "lib/base/reason.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"

namespace fairseed {
namespace {

namespace fs = std::filesystem;

absl::Status Failure(std::string_view verb, const fs::path& path, int error = errno) {
  const absl::Status status =
      absl::ErrnoToStatus(error, absl::StrCat("cannot ", verb, " ", Printable(path.native())));
  if (error == ENOSPC || error == EDQUOT) return kStorageFull(status.message());
  return error == EISDIR ? absl::InvalidArgumentError(status.message()) : status;
}

bool WriteAll(int file, std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = write(file, content.data(), content.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) content.remove_prefix(written);
  }
  return true;
}

fs::path FolderOf(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

void SyncFolder(const fs::path& path) {
  if (const int folder = open(path.c_str(), O_RDONLY | O_CLOEXEC); folder >= 0) {
    fsync(folder);
    close(folder);
  }
}

}  // namespace

absl::Status ReadFileInPieces(const fs::path& path,
                              const std::function<bool(std::string_view)>& consume,
                              const std::stop_token& stop) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return Failure("read", path);
  const absl::Cleanup close_file = [&] { close(file); };
  constexpr size_t kPiece = size_t{1} << 20;
  const auto buffer = std::make_unique_for_overwrite<char[]>(kPiece);
  while (true) {
    if (stop.stop_requested()) return absl::CancelledError("interrupted");
    if (pollfd ready{.fd = file, .events = POLLIN}; poll(&ready, 1, 50) <= 0) continue;
    const ssize_t size = read(file, buffer.get(), kPiece);
    if (size < 0 && (errno == EINTR || errno == EAGAIN)) continue;
    if (size < 0) return Failure("read", path);
    if (size == 0 || !consume(std::string_view(buffer.get(), size))) return absl::OkStatus();
  }
}

absl::StatusOr<std::string> ReadFile(const fs::path& path, const std::stop_token& stop) {
  std::string content;
  std::error_code error;
  if (const auto size = fs::file_size(path, error); !error) content.reserve(size);
  FS_RETURN_IF_ERROR(ReadFileInPieces(
      path,
      [&](std::string_view piece) {
        content += piece;
        return true;
      },
      stop));
  return content;
}

absl::Status WriteFileAtomically(const fs::path& path, std::string_view content, Readers readers) {
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (struct stat out{}; exists && fstat(STDOUT_FILENO, &out) == 0 && out.st_dev == old.st_dev &&
                         out.st_ino == old.st_ino) {
    return WriteAll(STDOUT_FILENO, content) ? absl::OkStatus() : Failure("write", path);
  }
  if (exists && !S_ISREG(old.st_mode)) {
    const int file = open(path.c_str(), O_WRONLY | O_CLOEXEC);
    if (file < 0) return Failure("write", path);
    const absl::Cleanup close_file = [&] { close(file); };
    return WriteAll(file, content) ? absl::OkStatus() : Failure("write", path);
  }

  std::error_code error;
  const fs::path target = exists ? fs::canonical(path, error) : path;  // Through a link.
  if (error) return Failure("write", path, error.value());
  std::random_device entropy;
  const fs::path draft = FolderOf(target) / absl::StrCat(".fairseed-", entropy(), entropy());
  const int file = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                        readers == Readers::kOwner ? 0600 : 0666);
  if (file < 0) return Failure("write", path);
  const absl::Cleanup discard_draft = [&] {
    close(file);
    unlink(draft.c_str());
  };
  // Root leaves a file to its owner, who may be a service. Others cannot, and get it as theirs.
  if (exists) std::ignore = fchown(file, old.st_uid, old.st_gid);
  if ((exists && fchmod(file, old.st_mode) != 0) || !WriteAll(file, content) || fsync(file) != 0 ||
      rename(draft.c_str(), target.c_str()) != 0) {
    return Failure("write", path);
  }
  SyncFolder(FolderOf(target));
  return absl::OkStatus();
}

absl::Status CheckWritable(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) return Failure("write", path, EISDIR);
  const fs::path subject = fs::exists(path, ignored) ? path : FolderOf(path);
  return access(subject.c_str(), W_OK) == 0 ? absl::OkStatus() : Failure("write", path);
}

absl::Status CreatePrivateFolder(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) return absl::OkStatus();
  if (const fs::path parent = FolderOf(path); parent != path) {
    FS_RETURN_IF_ERROR(CreatePrivateFolder(parent));
  }
  if (mkdir(path.c_str(), 0700) != 0) {
    const int error = errno;
    if (!fs::is_directory(path, ignored)) return Failure("create", path, error);
  }
  SyncFolder(FolderOf(path));
  return absl::OkStatus();
}

}  // namespace fairseed
