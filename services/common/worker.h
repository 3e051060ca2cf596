// How a trainer, a selector or a simulator takes a call: who may, how many, and how it ends.
#ifndef FAIRSEED_SERVICES_COMMON_WORKER_H_
#define FAIRSEED_SERVICES_COMMON_WORKER_H_

#include <chrono>
#include <functional>
#include <stop_token>
#include <string>

#include "fairseed/internal/step.pb.h"
#include "grpcpp/server_context.h"
#include "grpcpp/support/sync_stream.h"
#include "services/common/workspace.h"

namespace fairseed {

// Metadata. The orchestrator names the job. A worker says that it has taken the call before it does
// anything that could crash it, which tells a lost worker from one that was never reached.
inline constexpr char kJobHeader[] = "fairseed-job";
inline constexpr char kTakenHeader[] = "fairseed-taken";

struct WorkerOptions {
  int calls = 0;      // At once. 0: the kind of worker's own default.
  std::string token;  // If set, callers must bear it.
};

struct WorkerCall {
  // Sets memory aside for this call: kTooLarge if `least` can never fit, and kOverloaded if it does
  // not now. `more` is what the call may come to need beyond that.
  absl::Status Reserve(size_t least, size_t more = 0);
  // Takes this call's part of a gate that all tenants use; null if there is no room. Should another
  // tenant need it more, the call is stopped and ends as kOverloaded, and so is tried again.
  Gate::Ticket Compete(Gate& gate, size_t amount) const;

  Workspace& workspace;
  std::string job;
  Scope scope;
  std::shared_ptr<const Graph> graph;
  std::stop_token stop;
  std::stop_source preempt;  // Stops `stop` too.
  Gate::Ticket memory;
};

class Worker {
 public:
  void Drain(std::chrono::steady_clock::time_point deadline);

 protected:
  Worker(Workspace& workspace, int version, const WorkerOptions& options, int default_calls);

  // Whether the caller bears the token, if one is needed.
  bool Trusts(const grpc::ServerContext& context) const;

  // A call that succeeds is logged as `event`, unless that is empty.
  grpc::Status Take(grpc::ServerContext* context, grpc::internal::ServerStreamingInterface* stream,
                    const internal::Step& step, std::string_view event,
                    const std::function<absl::Status(WorkerCall&)>& work);

 private:
  absl::Status Admit(const grpc::ServerContext& context, const internal::Step& step) const;

  Workspace& workspace_;
  const int version_;
  const std::string token_digest_;
  Gate calls_;
  std::stop_source interrupt_;
};

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_COMMON_WORKER_H_
