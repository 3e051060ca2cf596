#include "lib/rpc/tls.h"

#include <arpa/inet.h>
#include <openssl/crypto.h>

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "grpcpp/security/tls_certificate_provider.h"
#include "grpcpp/security/tls_credentials_options.h"
#include "lib/base/file.h"
#include "lib/base/status_macros.h"

namespace fairseed {
namespace {

// By default OpenSSL frees its state at exit, while gRPC's threads may still be in a handshake.
[[gnu::constructor]] void KeepOpenSslToTheEnd() {
  OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);
}

using Provider = grpc::experimental::FileWatcherCertificateProvider;

absl::StatusOr<std::shared_ptr<Provider>> WatchFiles(const TlsFiles& files) {
  if (files.certificate.empty() != files.key.empty()) {
    return absl::InvalidArgumentError("a certificate and its key must be given together");
  }
  for (const std::string& path : {files.certificate, files.key, files.authority}) {
    if (!path.empty()) FS_RETURN_IF_ERROR(ReadFile(path).status());
  }
  auto provider = std::make_shared<Provider>(files.key, files.certificate, files.authority, 30);
  if (const absl::Status status = provider->ValidateCredentials(); !status.ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat("the TLS files are not usable: ", status.message()));
  }
  return provider;
}

}  // namespace

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> ServerCredentials(const TlsFiles& files) {
  if (files.empty()) return grpc::InsecureServerCredentials();
  if (files.certificate.empty())
    return absl::InvalidArgumentError("a server needs a certificate for TLS");
  FS_ASSIGN_OR_RETURN(const auto provider, WatchFiles(files));
  grpc::experimental::TlsServerCredentialsOptions options(provider);
  options.watch_identity_key_cert_pairs();
  if (!files.authority.empty()) {
    options.watch_root_certs();
    options.set_cert_request_type(GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  }
  return grpc::experimental::TlsServerCredentials(options);
}

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> ClientCredentials(const TlsFiles& files) {
  grpc::experimental::TlsChannelCredentialsOptions options;
  if (!files.empty()) {
    FS_ASSIGN_OR_RETURN(const auto provider, WatchFiles(files));
    options.set_certificate_provider(provider);
  }
  if (!files.certificate.empty()) options.watch_identity_key_cert_pairs();
  if (!files.authority.empty()) options.watch_root_certs();
  return grpc::experimental::TlsCredentials(options);
}

bool IsLoopback(std::string_view target) {
  for (const std::string_view scheme : {"dns:///", "ipv4:", "ipv6:"}) {
    if (absl::ConsumePrefix(&target, scheme)) break;
  }
  const std::vector<std::string_view> addresses = absl::StrSplit(target, ',');
  return std::ranges::all_of(addresses, [](std::string_view address) {
    const std::string host(address.substr(0, address.rfind(':')));
    in_addr number{};
    return host == "localhost" || host == "[::1]" ||
           (inet_pton(AF_INET, host.c_str(), &number) == 1 && ntohl(number.s_addr) >> 24 == 127);
  });
}

}  // namespace fairseed
