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
#include "lib/base/huge_pages.h"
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

// Repeats transfer(bytes done), a read or a write, until all `size` bytes are done.
template <typename Transfer>
bool TransferAll(size_t size, const Transfer& transfer) {
  for (size_t done = 0; done < size;) {
    const ssize_t step = transfer(done);
    if (step == 0) errno = EIO;
    if (step <= 0 && errno != EINTR) return false;
    if (step > 0) done += step;
  }
  return true;
}

bool WriteAll(int file, std::string_view content) {
  return TransferAll(content.size(), [&](size_t done) {
    return write(file, content.data() + done, content.size() - done);
  });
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

// A new file that gets its name only when it is complete. Until then it has none (O_TMPFILE), so a
// process that is killed leaves nothing. Where that cannot be, as on NFS, it has a hidden name.
// A call that fails sets errno.
class Draft {
 public:
  explicit Draft(const fs::path& folder) {
    std::random_device entropy;
    hidden_name_ = folder / absl::StrCat(".fairseed-", entropy(), entropy());
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    if (file_ >= 0) close(file_);
    if (has_hidden_name_) unlink(hidden_name_.c_str());
  }

  bool Create(mode_t mode) {
    if (access(kOpenFiles, X_OK) == 0) {
      file_ = open(hidden_name_.parent_path().c_str(), O_RDWR | O_TMPFILE | O_CLOEXEC, mode);
      if (file_ >= 0) return true;
    }
    file_ = open(hidden_name_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    has_hidden_name_ = file_ >= 0;
    return has_hidden_name_;
  }

  int file() const { return file_; }
  // The caller takes over the file, which is left without a name.
  int Release() { return std::exchange(file_, -1); }

  bool Publish(const fs::path& target) {
    if (!has_hidden_name_) {
      if (Link(target)) return true;
      // Only rename replaces a file, and it needs a name to start from.
      if (errno != EEXIST || !Link(hidden_name_)) return false;
    }
    has_hidden_name_ = rename(hidden_name_.c_str(), target.c_str()) != 0;
    return !has_hidden_name_;
  }

 private:
  // Without privileges, a file that has no name can be linked only through this folder.
  static constexpr char kOpenFiles[] = "/proc/self/fd/";

  bool Link(const fs::path& name) const {
    const std::string source = absl::StrCat(kOpenFiles, file_);
    return linkat(AT_FDCWD, source.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
  }

  fs::path hidden_name_;
  bool has_hidden_name_ = false;
  int file_ = -1;
};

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
  if (const auto size = fs::file_size(path, error); !error) {
    content.reserve(size);
    PreferHugePages(content.data(), size);
  }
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
  Draft draft(FolderOf(target));
  if (!draft.Create(readers == Readers::kOwner ? 0600 : 0666)) return Failure("write", path);
  const int file = draft.file();
  // Root leaves a file to its owner, who may be a service. Others cannot, and get it as theirs.
  if (exists) std::ignore = fchown(file, old.st_uid, old.st_gid);
  if ((exists && fchmod(file, old.st_mode) != 0) || !WriteAll(file, content) || fsync(file) != 0 ||
      !draft.Publish(target)) {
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

absl::StatusOr<std::unique_ptr<UnnamedFile>> UnnamedFile::Create(const fs::path& folder) {
  Draft draft(folder);
  if (!draft.Create(0600)) return Failure("create a temporary file in", folder);
  return std::unique_ptr<UnnamedFile>(new UnnamedFile(draft.Release(), folder));
}

UnnamedFile::~UnnamedFile() { close(file_); }

absl::Status UnnamedFile::Write(size_t offset, std::string_view content) const {
  const bool written = TransferAll(content.size(), [&](size_t done) {
    return pwrite(file_, content.data() + done, content.size() - done, offset + done);
  });
  return written ? absl::OkStatus() : Failure("write a temporary file in", folder_);
}

absl::StatusOr<std::string> UnnamedFile::Read(size_t offset, size_t size) const {
  std::string content(size, '\0');
  const bool complete = TransferAll(size, [&](size_t done) {
    return pread(file_, content.data() + done, size - done, offset + done);
  });
  if (!complete) return Failure("read a temporary file in", folder_);
  return content;
}

void UnnamedFile::Discard(size_t offset, size_t size) const {
  fallocate(file_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, size);
}

}  // namespace fairseed
