// The client's side of channels and calls.
#ifndef FAIRSEED_LIB_RPC_CLIENT_H_
#define FAIRSEED_LIB_RPC_CLIENT_H_

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "grpcpp/channel.h"
#include "grpcpp/client_context.h"
#include "grpcpp/support/channel_arguments.h"

namespace fairseed {

inline constexpr int kMaxMessageBytes = 64 << 20;

// For any channel to a fairseed service.
grpc::ChannelArguments ChannelDefaults();

// A channel to a gRPC target: "host:port", whose name may resolve to many replicas, or a list
// such as "ipv4:127.0.0.1:7001,127.0.0.1:7002". Calls go to the replicas in turn. If they are
// `repeatable`, one that finds its replica unavailable is tried again.
std::shared_ptr<grpc::Channel> Dial(const std::string& target, bool repeatable);

// The context of one call, which is cancelled when `stop` is.
class ClientCall {
 public:
  explicit ClientCall(const std::stop_token& stop = {})
      : on_stop_(stop, [this] { context_.TryCancel(); }) {}

  grpc::ClientContext* context() { return &context_; }

 private:
  grpc::ClientContext context_;
  std::stop_callback<std::function<void()>> on_stop_;
};

// `peer`, such as "the simulator", is named if it could not be reached.
absl::Status FromGrpc(const grpc::Status& status, std::string_view peer);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_RPC_CLIENT_H_
