#include "services/common/service_main.h"
#include "services/selector/selector.h"

int main(int argc, char** argv) {
  const auto run = [](const fairseed::Host& host) {
    fairseed::Selector selector(host.workspace, host.worker);
    return host.serve(&selector);
  };
  return fairseed::RunService(argc, argv,
                              {.name = "fairseed-selector",
                               .description = "Chooses seeds.",
                               .address = fairseed::kSelectorAddress,
                               .run = run});
}
