#include "lib/rpc/client.h"

#include "absl/strings/str_cat.h"
#include "grpcpp/create_channel.h"
#include "lib/base/status_macros.h"

namespace fairseed {

grpc::ChannelArguments ChannelDefaults() {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(kMaxMessageBytes);
  return arguments;
}

absl::StatusOr<std::shared_ptr<grpc::Channel>> Dial(const std::string& target,
                                                    const DialOptions& options) {
  constexpr std::string_view kRetries = R"(, "methodConfig": [{"name": [{}], "retryPolicy": {
      "maxAttempts": 5, "initialBackoff": "0.2s", "maxBackoff": "2s", "backoffMultiplier": 2,
      "retryableStatusCodes": ["UNAVAILABLE"]}}])";
  grpc::ChannelArguments arguments = ChannelDefaults();
  arguments.SetServiceConfigJSON(absl::StrCat(R"({"loadBalancingConfig": [{"round_robin": {}}])",
                                              options.repeatable ? kRetries : "", "}"));
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 200);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  arguments.SetInt(GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, 5000);
  const auto ping = static_cast<int>(options.ping.count());
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, ping);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, ping);
  arguments.SetInt("grpc.http2.ping_timeout_ms", ping);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  auto credentials = grpc::InsecureChannelCredentials();
  if (options.tls) {
    FS_ASSIGN_OR_RETURN(credentials, ClientCredentials(*options.tls));
    if (!options.server_name.empty()) arguments.SetSslTargetNameOverride(options.server_name);
  } else {
    // The environment's proxy would see the token and the data, even of a call on loopback.
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  }
  auto channel = grpc::CreateCustomChannel(target, credentials, arguments);
  channel->GetState(/*try_to_connect=*/true);  // So that the first calls find every replica.
  return channel;
}

}  // namespace fairseed
