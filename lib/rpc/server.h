// A gRPC server with health checks, reflection and a graceful end.
#ifndef FAIRSEED_LIB_RPC_SERVER_H_
#define FAIRSEED_LIB_RPC_SERVER_H_

#include <chrono>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "grpcpp/channel.h"
#include "grpcpp/server.h"

namespace fairseed {

class Server {
 public:
  struct NamedService {
    template <typename Implementation>
    NamedService(Implementation* implementation)  // NOLINT(google-explicit-constructor)
        : name(Implementation::kName), service(implementation) {}

    std::string name;
    grpc::Service* service;
  };

  // `address` is "host:port", where port 0 takes a free one, or empty for in-process calls only.
  // The services must outlive the server.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const std::string& address,
                                                       const std::vector<NamedService>& services);
  ~Server() { Drain(std::chrono::seconds(0)); }

  // With the port that it has.
  const std::string& address() const { return address_; }
  std::shared_ptr<grpc::Channel> InProcessChannel() const;

  // Reports NOT_SERVING, refuses new calls, and waits for those under way; after `grace` it
  // cancels them.
  void Drain(std::chrono::seconds grace);

 private:
  Server(std::unique_ptr<grpc::Server> server, std::string address)
      : server_(std::move(server)), address_(std::move(address)) {}

  std::unique_ptr<grpc::Server> server_;
  std::string address_;
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_RPC_SERVER_H_
