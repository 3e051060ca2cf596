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
#include "services/common/worker.h"

namespace fairseed {

inline constexpr char kOrchestratorAddress[] = "127.0.0.1:7450";
inline constexpr char kTrainerAddress[] = "127.0.0.1:7451";
inline constexpr char kSelectorAddress[] = "127.0.0.1:7452";
inline constexpr char kSimulatorAddress[] = "127.0.0.1:7453";

// A flag of one service. The variable holds its default. An int is at least 1, and a double above
// 0.
struct ServiceFlag {
  std::string name;
  std::variant<std::string*, std::vector<std::string>*, int*, double*> variable;
  std::string help;
};

// What a program is given, once its flags are read and found safe.
struct Host {
  Workspace& workspace;
  WorkerOptions worker;
  bool mesh = false;
  bool metrics = false;
  // Listens, and returns once a signal has come and the calls under way have ended.
  std::function<absl::Status(const Server::NamedService&)> serve;
};

struct ServiceProgram {
  std::string name;
  std::string description;
  std::string address;  // The default.
  std::vector<std::vector<ServiceFlag>> flags;
  // The variable of the orchestrator's --access; null for a worker.
  const std::string* access_file = nullptr;
  std::function<absl::Status(const Host& host)> run;
  std::string example;
  std::string common_flags;  // As for DeclareHelp.
};

// Returns the exit status.
int RunService(int argc, const char* const* argv, const ServiceProgram& program);

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_COMMON_SERVICE_MAIN_H_
