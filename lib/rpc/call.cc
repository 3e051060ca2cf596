#include "lib/rpc/call.h"

#include <chrono>

#include "absl/strings/match.h"
#include "lib/base/guarded.h"
#include "lib/base/periodic.h"
#include "lib/rpc/status.h"

namespace fairseed {

grpc::Status Handle(grpc::ServerContext* context,
                    const std::function<absl::Status(std::stop_token)>& handler) {
  // The synchronous server tells of a cancellation only when asked.
  std::stop_source stop;
  const std::jthread watcher = Every(std::chrono::milliseconds(20), [&](const std::stop_token&) {
    if (context->IsCancelled()) stop.request_stop();
  });
  return ToGrpc(Guarded([&] { return handler(stop.get_token()); }));
}

std::string_view Header(const grpc::ServerContext& context, const char* name) {
  const auto found = context.client_metadata().find(name);
  if (found == context.client_metadata().end()) return {};
  return {found->second.data(), found->second.size()};
}

std::string_view BearerToken(const grpc::ServerContext& context) {
  constexpr std::string_view kScheme = "Bearer ";
  const std::string_view value = Header(context, "authorization");
  return absl::StartsWithIgnoreCase(value, kScheme) ? value.substr(kScheme.size()) : "";
}

}  // namespace fairseed
