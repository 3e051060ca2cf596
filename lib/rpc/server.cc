#include "lib/rpc/server.h"

#include <mutex>

#include "absl/strings/str_cat.h"
#include "grpc/health/v1/health.pb.h"
#include "grpcpp/ext/proto_server_reflection_plugin.h"
#include "grpcpp/health_check_service_interface.h"
#include "grpcpp/resource_quota.h"
#include "grpcpp/security/server_credentials.h"
#include "grpcpp/server_builder.h"
#include "lib/base/text.h"
#include "lib/rpc/client.h"

namespace fairseed {

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const std::string& address,
                                                      const std::vector<NamedService>& services) {
  static std::once_flag once;
  std::call_once(once, [] {
    grpc::EnableDefaultHealthCheckService(true);
    google::protobuf::LinkMessageReflection<grpc::health::v1::HealthCheckRequest>();
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  });
  const size_t colon = address.rfind(':');
  if (!address.empty() && (colon == 0 || colon == std::string::npos)) {
    return absl::InvalidArgumentError(
        absl::StrCat("the address ", Quoted(address), " is not of the form host:port"));
  }

  grpc::ServerBuilder builder;
  int port = 0;
  if (!address.empty()) builder.AddListeningPort(address, grpc::InsecureServerCredentials(), &port);
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);  // Or two servers share one silently.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 10'000);
  builder.SetMaxReceiveMessageSize(kMaxMessageBytes);
  builder.SetResourceQuota(grpc::ResourceQuota().SetMaxThreads(1024));
  for (const NamedService& entry : services) builder.RegisterService(entry.service);
  std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (server == nullptr) {
    return absl::UnavailableError(
        absl::StrCat("cannot listen on ", Quoted(address), "; is the port in use?"));
  }
  for (const NamedService& entry : services) {
    server->GetHealthCheckService()->SetServingStatus(entry.name, true);
  }
  return std::unique_ptr<Server>(new Server(
      std::move(server), address.empty() ? "" : absl::StrCat(address.substr(0, colon + 1), port)));
}

std::shared_ptr<grpc::Channel> Server::InProcessChannel() const {
  return server_->InProcessChannel(ChannelDefaults());
}

void Server::Drain(std::chrono::seconds grace) {
  server_->GetHealthCheckService()->Shutdown();
  server_->Shutdown(std::chrono::system_clock::now() + grace);
}

}  // namespace fairseed
