#include "services/common/service_main.h"
#include "services/selector/selector.h"

int main(int argc, char** argv) {
  const auto run = [](fairseed::Workspace& workspace, const fairseed::Serve& serve) {
    fairseed::Selector selector(workspace);
    return serve(&selector);
  };
  return fairseed::RunService(argc, argv,
                              {.name = "fairseed-selector",
                               .description = "Chooses seeds.",
                               .address = fairseed::kSelectorAddress,
                               .run = run});
}
