#include "tests/services/fixture.h"

#include <fstream>

namespace fairseed {

void ServiceTest::Restart() {
  server.reset();
  services.reset();
  workspace =
      Must(Workspace::Open({.data_dir = dir.path(), .memory_mib = memory_mib, .cache_mib = 64}));
  services = Must(Embedded::Start(*workspace, settings, {}));
  server = Must(Server::Start("127.0.0.1:0", {services->orchestrator()}));
  stub = Client(server->address()).stub;
}

void ServiceTest::DamageArtifacts() const {
  for (const auto& file : std::filesystem::recursive_directory_iterator(dir / "artifacts")) {
    if (file.is_regular_file() && file.path().filename() != file.path().parent_path().filename()) {
      std::ofstream(file.path()) << "damaged";
    }
  }
}

size_t ServiceTest::CountArtifacts() const {
  std::error_code error;  // The janitor may be at work.
  size_t count = 0;
  for (std::filesystem::recursive_directory_iterator entry(dir / "artifacts", error), end;
       entry != end; entry.increment(error)) {
    count += entry->is_regular_file(error);
  }
  return count;
}

}  // namespace fairseed
