#include "absl/strings/str_cat.h"
#include "lib/base/status_macros.h"
#include "lib/rpc/client.h"
#include "lib/rpc/token.h"
#include "services/common/service_main.h"
#include "services/orchestrator/api/orchestrator.h"

namespace fairseed {
namespace {

struct WorkerTargets {
  std::vector<ServiceFlag> Flags() {
    return {{"--trainer", &trainer, "The trainers' gRPC target"},
            {"--selector", &selector, "The selectors' gRPC target"},
            {"--simulator", &simulator,
             "The simulators' gRPC target: a name for all replicas, or a list such as "
             "ipv4:127.0.0.1:7001,127.0.0.1:7002"},
            {"--shards", &shards, "Calls in flight for a simulation; at least one a replica"},
            {"--worker-ca", &tls.authority, "Reach the workers by TLS, and trust this authority"},
            {"--worker-cert", &tls.certificate, "The certificate to show the workers"},
            {"--worker-key", &tls.key, "Its key"},
            {"--worker-name", &server_name,
             "The name in the workers' certificates (default: their host's)"},
            {"--service-token-file", &token_file, "The token to show the workers"}};
  }

  absl::StatusOr<Workers> Connect(bool mesh, double lease_seconds) const {
    const auto lease = absl::ToChronoMilliseconds(absl::Seconds(lease_seconds));
    Workers workers{.shards = std::min(shards, 1024), .stall = lease, .relays = true};
    DialOptions options{.server_name = server_name, .repeatable = true, .ping = lease / 2};
    if (!tls.empty()) options.tls = tls;
    if (!token_file.empty()) {
      FS_ASSIGN_OR_RETURN(workers.token, ReadToken(token_file));
    }
    for (const auto& [target, channel] :
         {std::pair(trainer, &workers.trainer), std::pair(selector, &workers.selector),
          std::pair(simulator, &workers.simulator)}) {
      if (!IsLoopback(target) && tls.empty() && !mesh) {
        return absl::InvalidArgumentError(
            absl::StrCat(target,
                         " is beyond loopback, so it needs TLS: give --worker-ca, "
                         "--worker-cert and --worker-key, or --mesh if a service mesh encrypts"));
      }
      FS_ASSIGN_OR_RETURN(*channel, Dial(target, options));
    }
    return workers;
  }

  std::string trainer = kTrainerAddress;
  std::string selector = kSelectorAddress;
  std::string simulator = kSimulatorAddress;
  int shards = 8;
  TlsFiles tls;
  std::string server_name;
  std::string token_file;
};

}  // namespace
}  // namespace fairseed

int main(int argc, char** argv) {
  fairseed::OrchestratorOptions options;
  fairseed::WorkerTargets targets;
  const auto run = [&](const fairseed::Host& host) {
    FS_ASSIGN_OR_RETURN(const auto workers, targets.Connect(host.mesh, options.lease_seconds));
    FS_ASSIGN_OR_RETURN(const auto orchestrator,
                        fairseed::Orchestrator::Start(host.workspace, workers, options));
    return host.serve(orchestrator.get());
  };
  return fairseed::RunService(
      argc, argv,
      {.name = "fairseed-orchestrator",
       .description = "Serves FairSeedService, with workers in other processes.",
       .address = fairseed::kOrchestratorAddress,
       .flags = {options.Flags(), targets.Flags()},
       .access_file = &options.access_file,
       .run = run});
}
