// TLS for servers and channels. Renewed files take effect within a minute, for new connections.
#ifndef FAIRSEED_LIB_RPC_TLS_H_
#define FAIRSEED_LIB_RPC_TLS_H_

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "grpcpp/security/credentials.h"
#include "grpcpp/security/server_credentials.h"

namespace fairseed {

// Paths of PEM files.
struct TlsFiles {
  std::string certificate;  // Our own chain.
  std::string key;
  std::string authority;  // What the other side's certificate must be signed by.

  bool empty() const { return certificate.empty() && key.empty() && authority.empty(); }
};

// Plain text if `files` is empty. With an authority, every caller needs a certificate.
absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> ServerCredentials(const TlsFiles& files);
// Without an authority, the system's are trusted.
absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> ClientCredentials(const TlsFiles& files);

// Whether an address, or each address of a gRPC target, is sure to be this machine's loopback.
bool IsLoopback(std::string_view target);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_RPC_TLS_H_
