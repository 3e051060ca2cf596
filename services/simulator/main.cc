#include "absl/log/log.h"
#include "services/common/service_main.h"
#include "services/simulator/simulator.h"

int main(int argc, char** argv) {
  const auto run = [](fairseed::Workspace& workspace, const fairseed::Serve& serve) {
    fairseed::Simulator simulator(workspace);
    absl::Status status = serve(&simulator);
    LOG_IF(INFO, status.ok()) << "ran " << simulator.shards_run() << " shards";
    return status;
  };
  return fairseed::RunService(argc, argv,
                              {.name = "fairseed-simulator",
                               .description = "Runs shards of simulations. Start any number.",
                               .address = fairseed::kSimulatorAddress,
                               .run = run});
}
