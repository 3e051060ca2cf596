#include "services/common/worker.h"

#include <algorithm>

#include "lib/base/guarded.h"
#include "lib/base/periodic.h"
#include "lib/base/reason.h"
#include "lib/rpc/call.h"
#include "lib/rpc/log.h"
#include "services/common/resources.h"

namespace fairseed {

absl::Status WorkerCall::Reserve(size_t least, size_t more) {
  FS_RETURN_IF_ERROR(CheckFits(least, workspace.memory_bytes()));
  memory = Compete(workspace.memory(), least + std::min(more, workspace.memory_bytes() / 2));
  if (!memory) return kOverloaded("the worker's memory is in use");
  workspace.TrimCache();
  return absl::OkStatus();
}

Gate::Ticket WorkerCall::Compete(Gate& gate, size_t amount) const {
  return gate.Compete(amount, scope.tenant, stop, preempt);
}

Worker::Worker(Workspace& workspace, int version, const WorkerOptions& options, int default_calls)
    : workspace_(workspace),
      version_(version),
      token_digest_(options.token.empty() ? "" : Digest(options.token)),
      calls_(options.calls > 0 ? options.calls : default_calls) {}

void Worker::Drain(std::chrono::steady_clock::time_point deadline) {
  calls_.AwaitIdle(deadline);
  interrupt_.request_stop();
}

bool Worker::Trusts(const grpc::ServerContext& context) const {
  return token_digest_.empty() || Digest(BearerToken(context)) == token_digest_;
}

absl::Status Worker::Admit(const grpc::ServerContext& context, const internal::Step& step) const {
  if (!Trusts(context)) return kTokenInvalid("the service token is wrong");
  if (step.algorithm_version() == version_) return absl::OkStatus();
  return kVersionMismatch("a worker has version ", version_,
                          " of its algorithm and was asked for version ", step.algorithm_version(),
                          "; run all services from one release");
}

grpc::Status Worker::Take(grpc::ServerContext* context,
                          grpc::internal::ServerStreamingInterface* stream,
                          const internal::Step& step, std::string_view event,
                          const std::function<absl::Status(WorkerCall&)>& work) {
  return Handle(context, [&](const std::stop_token& left) {
    const auto start = std::chrono::steady_clock::now();
    Gate::Ticket ticket;
    const std::stop_source preempt;
    const EitherStop ended(left, interrupt_.get_token());
    const EitherStop stop(ended.token(), preempt.get_token());
    WorkerCall call{workspace_,
                    std::string(Header(*context, kJobHeader)),
                    {step.tenant(), step.graph()},
                    nullptr,
                    stop.token(),
                    preempt};
    if (!IsResourceId(call.job)) call.job.clear();
    absl::Status status = Guarded([&] {
      FS_RETURN_IF_ERROR(Admit(*context, step));
      ticket = call.Compete(calls_, 1);
      if (!ticket) return kOverloaded("the worker is busy");
      context->AddInitialMetadata(kTakenHeader, "yes");
      stream->SendInitialMetadata();
      FS_ASSIGN_OR_RETURN(call.graph, workspace_.GetGraph(call.scope));
      const auto scheduler = workspace_.ShareCores(call.scope.tenant);
      return work(call);
    });
    // Even if the step succeeded: the orchestrator still listens, and would record whatever a
    // stopped computation gave.
    if (preempt.stop_requested()) {
      status = kOverloaded("the worker gave the step's place to another tenant");
      Log("step preempted", {{"job", call.job}});
    }
    if (interrupt_.stop_requested()) status = kDraining("the worker is shutting down");
    if (status.ok() && !event.empty()) {
      const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
      Log(event, {{"job", call.job}, {"seconds", time.count()}});
    } else if (!status.ok() && !kOverloaded.Explains(status)) {
      Log("step ended early", {{"job", call.job}, {"reason", Reason::Of(status)}});
    }
    return status;
  });
}

}  // namespace fairseed
