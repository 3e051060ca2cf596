#include "services/common/service_main.h"
#include "services/simulator/simulator.h"

int main(int argc, char** argv) {
  const auto run = [](const fairseed::Host& host) {
    fairseed::Simulator simulator(host.workspace, host.worker);
    return host.serve(&simulator);
  };
  return fairseed::RunService(argc, argv,
                              {.name = "fairseed-simulator",
                               .description = "Runs shards of simulations. Start any number.",
                               .address = fairseed::kSimulatorAddress,
                               .run = run});
}
