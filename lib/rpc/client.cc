#include "lib/rpc/client.h"

#include "absl/strings/str_cat.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/security/credentials.h"

namespace fairseed {

grpc::ChannelArguments ChannelDefaults() {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(kMaxMessageBytes);
  return arguments;
}

std::shared_ptr<grpc::Channel> Dial(const std::string& target, bool repeatable) {
  constexpr std::string_view kRetries = R"(, "methodConfig": [{"name": [{}], "retryPolicy": {
      "maxAttempts": 5, "initialBackoff": "0.2s", "maxBackoff": "2s", "backoffMultiplier": 2,
      "retryableStatusCodes": ["UNAVAILABLE"]}}])";
  grpc::ChannelArguments arguments = ChannelDefaults();
  arguments.SetServiceConfigJSON(absl::StrCat(R"({"loadBalancingConfig": [{"round_robin": {}}])",
                                              repeatable ? kRetries : "", "}"));
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 200);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 30'000);
  auto channel = grpc::CreateCustomChannel(target, grpc::InsecureChannelCredentials(), arguments);
  channel->GetState(/*try_to_connect=*/true);  // So that the first calls find every replica.
  return channel;
}

absl::Status FromGrpc(const grpc::Status& status, std::string_view peer) {
  const auto code = static_cast<absl::StatusCode>(status.error_code());
  if (code != absl::StatusCode::kUnavailable) return {code, status.error_message()};
  return absl::UnavailableError(absl::StrCat(peer, " is unavailable: ", status.error_message()));
}

}  // namespace fairseed
