// The server's side of one call.
#ifndef FAIRSEED_LIB_RPC_CALL_H_
#define FAIRSEED_LIB_RPC_CALL_H_

#include <functional>
#include <stop_token>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "grpcpp/server_context.h"
#include "grpcpp/support/status.h"

namespace fairseed {

// Runs a handler. Its token stops when the caller leaves, the deadline passes or the server's
// grace ends. This is the one place where a status or an exception becomes gRPC's.
grpc::Status Handle(grpc::ServerContext* context,
                    const std::function<absl::Status(std::stop_token)>& handler);

// The same for a handler that returns its reply.
template <typename Reply, typename Handler>
grpc::Status Handle(grpc::ServerContext* context, Reply* reply, const Handler& handler) {
  return Handle(context, [&](const std::stop_token& stop) {
    absl::StatusOr<Reply> result = handler(stop);
    if (result.ok()) *reply = std::move(*result);
    return result.status();
  });
}

}  // namespace fairseed

#endif  // FAIRSEED_LIB_RPC_CALL_H_
