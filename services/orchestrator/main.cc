#include "lib/base/status_macros.h"
#include "lib/rpc/client.h"
#include "services/common/service_main.h"
#include "services/orchestrator/orchestrator.h"

int main(int argc, char** argv) {
  std::string trainer = fairseed::kTrainerAddress;
  std::string selector = fairseed::kSelectorAddress;
  std::string simulator = fairseed::kSimulatorAddress;
  int shards = 8;
  const auto run = [&](fairseed::Workspace& workspace, const fairseed::Serve& serve) {
    const auto dial = [](const std::string& target) { return fairseed::Dial(target, true); };
    FS_ASSIGN_OR_RETURN(const auto orchestrator,
                        fairseed::Orchestrator::Start(
                            workspace, {dial(trainer), dial(selector), dial(simulator), shards}));
    FS_RETURN_IF_ERROR(orchestrator->ResumeJobs());
    return serve(orchestrator.get());
  };
  return fairseed::RunService(
      argc, argv,
      {.name = "fairseed-orchestrator",
       .description = "Serves FairSeedService, with workers in other processes.",
       .address = fairseed::kOrchestratorAddress,
       .flags = {{"--trainer", &trainer, "The trainers' gRPC target"},
                 {"--selector", &selector, "The selectors' gRPC target"},
                 {"--simulator", &simulator,
                  "The simulators' gRPC target: a name for all replicas, or a list such as "
                  "ipv4:127.0.0.1:7001,127.0.0.1:7002"},
                 {"--shards", &shards, "Calls in flight for a simulation; at least one a replica"}},
       .run = run});
}
