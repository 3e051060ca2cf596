// The server's side of one call.
#ifndef FAIRSEED_LIB_RPC_CALL_H_
#define FAIRSEED_LIB_RPC_CALL_H_

#include <functional>
#include <stop_token>
#include <string_view>

#include "absl/status/status.h"
#include "grpcpp/server_context.h"
#include "grpcpp/support/status.h"

namespace fairseed {

// Runs a handler. Its token stops when the caller leaves, the deadline passes or the server's
// grace ends. This is the one place where a status or an exception becomes gRPC's.
grpc::Status Handle(grpc::ServerContext* context,
                    const std::function<absl::Status(std::stop_token)>& handler);

// Empty if the caller sent none.
std::string_view Header(const grpc::ServerContext& context, const char* name);
std::string_view BearerToken(const grpc::ServerContext& context);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_RPC_CALL_H_
