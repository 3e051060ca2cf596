#include "lib/base/status_macros.h"
#include "services/common/service_main.h"
#include "services/trainer/trainer.h"

int main(int argc, char** argv) {
  std::string device = fairseed::kDefaultDevice;
  const auto run = [&](fairseed::Workspace& workspace, const fairseed::Serve& serve) {
    fairseed::Trainer trainer(workspace, device);
    FS_RETURN_IF_ERROR(trainer.CheckDevice());
    return serve(&trainer);
  };
  return fairseed::RunService(argc, argv,
                              {.name = "fairseed-trainer",
                               .description = "Trains embeddings.",
                               .address = fairseed::kTrainerAddress,
                               .flags = {{"--device", &device, fairseed::kDeviceHelp}},
                               .run = run});
}
