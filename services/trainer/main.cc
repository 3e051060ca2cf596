#include "lib/base/status_macros.h"
#include "services/common/service_main.h"
#include "services/trainer/trainer.h"

int main(int argc, char** argv) {
  fairseed::TrainerOptions options;
  const auto run = [&](const fairseed::Host& host) {
    options.probe_leakage = host.metrics;
    fairseed::Trainer trainer(host.workspace, options, host.worker);
    FS_RETURN_IF_ERROR(trainer.CheckDevice());
    return host.serve(&trainer);
  };
  return fairseed::RunService(argc, argv,
                              {.name = "fairseed-trainer",
                               .description = "Trains embeddings.",
                               .address = fairseed::kTrainerAddress,
                               .flags = {options.Flags()},
                               .run = run});
}
