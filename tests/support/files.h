// Files for tests and benchmarks.
#ifndef FAIRSEED_TESTS_SUPPORT_FILES_H_
#define FAIRSEED_TESTS_SUPPORT_FILES_H_

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace fairseed {

// A new folder, removed with all that it holds.
class ScratchDir {
 public:
  ScratchDir();
  ScratchDir(const ScratchDir&) = delete;
  ScratchDir& operator=(const ScratchDir&) = delete;
  ~ScratchDir();

  std::string path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ / name; }

  // Returns the path of the new file.
  std::string Write(std::string_view name, std::string_view content) const;

 private:
  std::filesystem::path path_;
};

std::string Contents(const std::filesystem::path& file);

// The folder of a public graph under $FAIRSEED_DATA, if it is there.
std::optional<std::filesystem::path> PublicGraphDir(std::string_view name);

}  // namespace fairseed

#endif  // FAIRSEED_TESTS_SUPPORT_FILES_H_
