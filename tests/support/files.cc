#include "tests/support/files.h"

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "absl/log/check.h"

namespace fairseed {

ScratchDir::ScratchDir() {
  std::string pattern = std::filesystem::temp_directory_path() / "fairseed-test-XXXXXX";
  CHECK(mkdtemp(pattern.data()) != nullptr);
  path_ = pattern;
}

ScratchDir::~ScratchDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string ScratchDir::Write(std::string_view name, std::string_view content) const {
  std::ofstream(path_ / name, std::ios::binary) << content;
  return path_ / name;
}

std::string Contents(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return text.str();
}

std::optional<std::filesystem::path> PublicGraphDir(std::string_view name) {
  const char* root = std::getenv("FAIRSEED_DATA");  // NOLINT(concurrency-mt-unsafe): never set.
  if (root == nullptr) return std::nullopt;
  std::filesystem::path folder = std::filesystem::path(root) / name;
  if (!std::filesystem::exists(folder / "edges.csv")) return std::nullopt;
  return folder;
}

}  // namespace fairseed
