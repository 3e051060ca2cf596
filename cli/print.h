// Replies as text for a person, or as JSON.
#ifndef FAIRSEED_CLI_PRINT_H_
#define FAIRSEED_CLI_PRINT_H_

#include <iostream>
#include <string>

#include "absl/status/statusor.h"
#include "fairseed/v1/campaign.pb.h"
#include "lib/base/status_macros.h"

namespace fairseed {

std::string ToText(const v1::FindFairSeedsResponse& response);
std::string ToText(const v1::EvaluateSeedsResponse& response);

// Protobuf's JSON form, with the fields that are zero or empty.
absl::StatusOr<std::string> ToJson(const google::protobuf::Message& message);

template <typename Response>
absl::Status Print(const Response& response, bool json) {
  FS_ASSIGN_OR_RETURN(const std::string text, json ? ToJson(response) : ToText(response));
  std::cout << text;
  return absl::OkStatus();
}

}  // namespace fairseed

#endif  // FAIRSEED_CLI_PRINT_H_
