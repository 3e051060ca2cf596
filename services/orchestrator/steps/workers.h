// Calls to the workers, which go on while replicas come and go.
#ifndef FAIRSEED_SERVICES_ORCHESTRATOR_STEPS_WORKERS_H_
#define FAIRSEED_SERVICES_ORCHESTRATOR_STEPS_WORKERS_H_

#include <chrono>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "absl/status/statusor.h"
#include "lib/rpc/client.h"

namespace fairseed {

struct Workers {
  std::shared_ptr<grpc::Channel> trainer;
  std::shared_ptr<grpc::Channel> selector;
  std::shared_ptr<grpc::Channel> simulator;
  int shards = 1;  // Calls in flight for one simulation; the channel deals them to the replicas.
  std::string token;
  std::chrono::milliseconds stall{0};  // A shard that takes longer is tried again. 0: never.
  bool relays = false;                 // Whether the simulators draw the selector's samples too.
};

// The workers, as one job calls them. A stop cancels its calls.
struct WorkerClient {
  const Workers& workers;
  const std::string& job;
  std::stop_token stop;
};

// Repeats `call` until a replica of `worker` finishes it or refuses it for good, and for as long as
// the replicas are busy or draining. Fails with
//   kWorkerUnavailable  if no replica can be reached;
//   kWorkerLost         if three replicas, or the last one, died in the middle of the call.
// `timeout` is that of the first try, and doubles each time it is reached; 0 is none.
absl::Status CallWithRetries(const WorkerClient& client, std::string_view worker,
                             std::chrono::milliseconds timeout,
                             const std::function<grpc::Status(grpc::ClientContext*)>& call);

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_ORCHESTRATOR_STEPS_WORKERS_H_
