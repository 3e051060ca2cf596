// Bearer tokens as a caller or an operator gives them.
#ifndef FAIRSEED_LIB_RPC_TOKEN_H_
#define FAIRSEED_LIB_RPC_TOKEN_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace fairseed {

// Both return the token without the white space around it.
absl::StatusOr<std::string> CheckToken(std::string_view token);
absl::StatusOr<std::string> ReadToken(const std::string& path);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_RPC_TOKEN_H_
