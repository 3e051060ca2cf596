// A gRPC server with health checks, reflection, metrics and a graceful end.
#ifndef FAIRSEED_LIB_RPC_SERVER_H_
#define FAIRSEED_LIB_RPC_SERVER_H_

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "grpcpp/channel.h"
#include "grpcpp/server.h"
#include "lib/rpc/tls.h"

namespace fairseed {

class Server {
 public:
  using Clock = std::chrono::steady_clock;

  // Has a kName, and Drain(deadline), which lets its work go on until then and interrupts the rest.
  struct NamedService {
    template <typename Implementation>
    NamedService(Implementation* implementation)  // NOLINT(google-explicit-constructor)
        : name(Implementation::kName),
          service(implementation),
          drain([implementation](Clock::time_point deadline) { implementation->Drain(deadline); }) {
    }

    std::string name;
    grpc::Service* service;
    std::function<void(Clock::time_point)> drain;
  };

  // `address` is "host:port", where port 0 takes a free one, or empty for in-process calls only.
  // The services must outlive the server.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const std::string& address,
                                                       const std::vector<NamedService>& services,
                                                       const TlsFiles& tls = {});
  ~Server();  // Interrupts the services, for good.

  // With the port that it has.
  const std::string& address() const { return address_; }
  std::shared_ptr<grpc::Channel> InProcessChannel() const;

  // Reports NOT_SERVING, refuses new calls, and waits for those under way; after `grace` the
  // services interrupt them.
  void Drain(std::chrono::seconds grace);
  void ReportNotServing();

 private:
  Server(std::unique_ptr<grpc::Server> server, std::string address,
         std::vector<NamedService> services)
      : server_(std::move(server)), address_(std::move(address)), services_(std::move(services)) {}

  std::unique_ptr<grpc::Server> server_;
  std::string address_;
  std::vector<NamedService> services_;
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_RPC_SERVER_H_
