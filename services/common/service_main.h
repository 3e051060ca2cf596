// The flags, start-up and shutdown of every server.
#ifndef FAIRSEED_SERVICES_COMMON_SERVICE_MAIN_H_
#define FAIRSEED_SERVICES_COMMON_SERVICE_MAIN_H_

#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "lib/rpc/server.h"
#include "services/common/workspace.h"

namespace fairseed {

inline constexpr char kOrchestratorAddress[] = "127.0.0.1:7450";
inline constexpr char kTrainerAddress[] = "127.0.0.1:7451";
inline constexpr char kSelectorAddress[] = "127.0.0.1:7452";
inline constexpr char kSimulatorAddress[] = "127.0.0.1:7453";

// A flag of one service. The variable holds its default; a number may be 1 to 1,024.
struct ServiceFlag {
  std::string name;
  std::variant<std::string*, int*> variable;
  std::string help;
};

// Listens, and returns once a signal has come and the calls under way have ended.
using Serve = std::function<absl::Status(const Server::NamedService&)>;

struct ServiceProgram {
  std::string name;
  std::string description;
  std::string address;  // The default.
  std::vector<ServiceFlag> flags;
  // Makes the service, once the flags are read, and passes it to `serve`.
  std::function<absl::Status(Workspace& workspace, const Serve& serve)> run;
  std::string example;
};

// Returns the exit status.
int RunService(int argc, const char* const* argv, const ServiceProgram& program);

// Limits the process's parallel work to `threads` while the result lives; 0 means all cores.
std::shared_ptr<void> LimitThreads(int threads);

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_COMMON_SERVICE_MAIN_H_
