// Between Abseil's statuses and gRPC's, whose reason travels as a google.rpc.ErrorInfo.
#ifndef FAIRSEED_LIB_RPC_STATUS_H_
#define FAIRSEED_LIB_RPC_STATUS_H_

#include <string_view>

#include "absl/status/status.h"
#include "grpcpp/support/status.h"

namespace fairseed {

// The start of `text` that is UTF-8 and fits in gRPC's trailers, which fail above 8 KiB.
std::string_view FitForWire(std::string_view text);

grpc::Status ToGrpc(const absl::Status& status);

// `peer`, such as "the simulator", is named if it could not be reached.
absl::Status FromGrpc(const grpc::Status& status, std::string_view peer);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_RPC_STATUS_H_
