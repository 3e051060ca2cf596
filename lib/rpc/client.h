// The client's side of channels and calls.
#ifndef FAIRSEED_LIB_RPC_CLIENT_H_
#define FAIRSEED_LIB_RPC_CLIENT_H_

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "grpcpp/channel.h"
#include "grpcpp/client_context.h"
#include "grpcpp/support/channel_arguments.h"
#include "lib/rpc/status.h"
#include "lib/rpc/tls.h"

namespace fairseed {

inline constexpr int kMaxMessageBytes = 64 << 20;

// For any channel to a fairseed service.
grpc::ChannelArguments ChannelDefaults();

struct DialOptions {
  std::optional<TlsFiles> tls;  // Plain text if not set.
  std::string server_name;      // What the server's certificate must name; by default its host.
  bool repeatable = false;      // Whether gRPC tries a call again if no replica took it.
  // A replica that is silent for about twice this long is given up, with its calls.
  std::chrono::milliseconds ping = std::chrono::seconds(10);
};

// A channel to a gRPC target: "host:port", whose name may resolve to many replicas, or a list
// such as "ipv4:127.0.0.1:7001,127.0.0.1:7002". Calls go to the replicas in turn.
absl::StatusOr<std::shared_ptr<grpc::Channel>> Dial(const std::string& target,
                                                    const DialOptions& options = {});

// The context of one call, which is cancelled when `stop` is.
class ClientCall {
 public:
  explicit ClientCall(const std::stop_token& stop = {}, const std::string& token = {})
      : on_stop_(stop, [this] { context_.TryCancel(); }) {
    if (!token.empty()) context_.AddMetadata("authorization", "Bearer " + token);
  }

  grpc::ClientContext* context() { return &context_; }

 private:
  grpc::ClientContext context_;
  std::stop_callback<std::function<void()>> on_stop_;
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_RPC_CLIENT_H_
