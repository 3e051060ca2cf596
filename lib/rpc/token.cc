#include "lib/rpc/token.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "lib/base/file.h"
#include "lib/base/status_macros.h"

namespace fairseed {

absl::StatusOr<std::string> CheckToken(std::string_view token) {
  token = absl::StripAsciiWhitespace(token);
  if (token.size() < 16 || token.size() > 1024 ||
      !std::ranges::all_of(token, absl::ascii_isgraph)) {
    return absl::InvalidArgumentError(
        "a token must be 16 to 1,024 ASCII characters, without spaces");
  }
  return std::string(token);
}

absl::StatusOr<std::string> ReadToken(const std::string& path) {
  FS_ASSIGN_OR_RETURN(const std::string content, ReadFile(path));
  return CheckToken(absl::StripPrefix(content, "\xEF\xBB\xBF"));
}

}  // namespace fairseed
