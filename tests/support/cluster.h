// All the services as separate processes on loopback, with PostgreSQL, MinIO, TLS and a token.
#ifndef FAIRSEED_TESTS_SUPPORT_CLUSTER_H_
#define FAIRSEED_TESTS_SUPPORT_CLUSTER_H_

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tests/support/client.h"
#include "tests/support/servers.h"

namespace fairseed {

// A server that comes back at the same address.
class Replica {
 public:
  explicit Replica(const Arguments& command) : command_(command + Arguments{"--listen", address}) {
    Launch();
  }

  void AwaitListening() { process->AwaitLog("\"listening\""); }
  // Returns its exit status.
  int Stop(int signal);
  void Start() {
    Launch();
    AwaitListening();
  }
  std::string Log() const {
    return earlier_ + (process ? process->Log() : "");
  }  // Of all its lives.
  double ResidentMib() const;

  const std::string address = FreeAddress();
  std::unique_ptr<Process> process;

 private:
  void Launch() { process = std::make_unique<Process>(command_); }

  const Arguments command_;
  std::string earlier_;
};

struct Cluster {
  // `flags` holds more for each kind of service, such as "trainer".
  explicit Cluster(int replicas, std::map<std::string, Arguments> flags = {});

  // To all the orchestrators in turn, or to one.
  Client Connect(const Replica* orchestrator = nullptr) const;
  std::string Target(const std::string& kind) const;
  std::string Logs() const;

  PostgresServer postgres;
  MinioServer minio;
  const Certificates certificates;
  const ScratchDir dir;
  std::string token;
  std::map<std::string, std::deque<Replica>> services;
};

// What must not depend on where or when a job ran.
std::string Figures(v1::JobResult result);

struct LoadOutcome {
  std::map<int, std::string> answers;  // Figures, by random seed.
  std::vector<double> seconds;         // Of each answer, ascending.
  int64_t refusals = 0;                // RESOURCE_EXHAUSTED.
  std::vector<absl::Status> errors;
};

// A default FindFairSeeds on graphs/town.
absl::StatusOr<std::string> FindInTown(const Client& client, int random_seed);
// Each caller makes that call with new random seeds until `stop`, and waits 0.1 s after a refusal.
LoadOutcome RunLoad(const Client& client, int callers, const std::stop_token& stop);

}  // namespace fairseed

#endif  // FAIRSEED_TESTS_SUPPORT_CLUSTER_H_
