// Local files, read in pieces and written whole.
#ifndef FAIRSEED_LIB_BASE_FILE_H_
#define FAIRSEED_LIB_BASE_FILE_H_

#include <filesystem>
#include <functional>
#include <stop_token>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace fairseed {

// Passes the content of a file or a pipe to `consume`, up to 1 MiB at a time, until it returns
// false. NOT_FOUND if there is no such file.
absl::Status ReadFileInPieces(const std::filesystem::path& path,
                              const std::function<bool(std::string_view)>& consume,
                              const std::stop_token& stop = {});

absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path,
                                     const std::stop_token& stop = {});

enum class Readers { kByUmask, kOwner };

// After success the file is on disk. After a failure or a crash, `path` holds what it held
// before. A file that is replaced keeps its permissions, and a new one is open to `readers`.
// A pipe, a device, or the file behind standard output is written in place.
absl::Status WriteFileAtomically(const std::filesystem::path& path, std::string_view content,
                                 Readers readers = Readers::kByUmask);

// Fails as WriteFileAtomically would for a missing folder or permission, without writing.
absl::Status CheckWritable(const std::filesystem::path& path);

// Creates the folder and its parents where they are missing, open to their owner alone.
absl::Status CreatePrivateFolder(const std::filesystem::path& path);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_BASE_FILE_H_
