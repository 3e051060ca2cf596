#include "cli/id_files.h"

#include <utility>

#include "lib/base/status_macros.h"
#include "lib/io/seed_table.h"
#include "lib/storage/location.h"

namespace fairseed {

absl::StatusOr<std::vector<std::string>> ReadIds(const std::string& path,
                                                 const std::string& encoding,
                                                 const std::stop_token& stop, bool may_be_empty) {
  FS_ASSIGN_OR_RETURN(std::string bytes, ReadWhole(path, stop));
  return ReadSeedIds({path, std::move(bytes)}, encoding, may_be_empty);
}

const std::string& IdFiles::Declare(Flags& flags, const std::string& flag, Field field,
                                    bool may_be_empty, const std::string& help) {
  std::string& path = files_.emplace_back(File{std::move(field), may_be_empty}).path;
  flags.Text(flag, "FILE", path, help);
  return path;
}

absl::StatusOr<std::vector<std::string>> IdFiles::Read(const std::string& encoding,
                                                       const std::stop_token& stop) const {
  std::vector<std::string> paths;
  for (const File& file : files_) {
    if (file.path.empty()) continue;
    FS_ASSIGN_OR_RETURN(const auto ids,
                        ReadIds(paths.emplace_back(file.path), encoding, stop, file.may_be_empty));
    file.field()->Add(ids.begin(), ids.end());
  }
  return paths;
}

}  // namespace fairseed
