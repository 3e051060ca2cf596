#include "services/orchestrator/workers.h"

#include <algorithm>
#include <future>
#include <vector>

#include "fairseed/v1/simulator_service.grpc.pb.h"
#include "lib/base/periodic.h"
#include "lib/base/reason.h"
#include "lib/base/status_macros.h"
#include "lib/rpc/log.h"
#include "lib/rpc/metrics.h"
#include "services/common/convert.h"
#include "services/common/worker.h"
#include "services/orchestrator/replies.h"

namespace fairseed {

absl::Status Persist(const Errand& errand, std::string_view worker, std::chrono::milliseconds stall,
                     const std::function<grpc::Status(grpc::ClientContext*)>& call) {
  int losses = 0;
  for (int tries = 1;; ++tries) {
    ClientCall client(errand.stop, errand.workers.token);
    grpc::ClientContext& context = *client.context();
    context.AddMetadata(kJobHeader, errand.job);
    if (stall.count() > 0) context.set_deadline(std::chrono::system_clock::now() + stall);
    const grpc::Status reply = call(&context);
    if (reply.ok()) return absl::OkStatus();
    if (errand.stop.stop_requested()) return absl::CancelledError("cancelled");

    absl::Status status = FromGrpc(reply, worker);
    const bool answered = !reply.error_details().empty() && !absl::IsCancelled(status);
    const bool taken = context.GetServerInitialMetadata().contains(kTakenHeader);
    if (absl::IsUnauthenticated(status)) {
      return kWorkerUnavailable(worker,
                                " is unavailable: it refuses the orchestrator's service token");
    }
    if (answered) {
      // During an upgrade, the next replica may have the right version.
      if (!kOverloaded.Explains(status) && !kDraining.Explains(status) &&
          (!kVersionMismatch.Explains(status) || tries >= 8))
        return status;
    } else if (absl::IsDeadlineExceeded(status)) {
      stall *= 2;
    } else if (absl::IsResourceExhausted(status)) {
      // gRPC has no thread, or a message is too large.
      if (taken || tries >= 20) return status;
    } else if (!taken) {
      // The step may be what brought the last replica down.
      if (losses > 0) return kWorkerLost(worker, " was lost during a step, and no other answers");
      return absl::IsUnavailable(status)
                 ? kWorkerUnavailable(status.message())
                 : kWorkerUnavailable(worker, " is unavailable: ", status.message());
    } else {
      status = kWorkerLost(worker, " was lost three times during the same step");
      if (++losses == 3) return status;
    }
    Count(Counted::kRetries, {{"unit", "step"}, {"reason", Reason::Of(status)}});
    if (!kOverloaded.Explains(status))
      Log("step retried",
          {{"job", errand.job}, {"worker", worker}, {"reason", Reason::Of(status)}});
    Pause(std::chrono::milliseconds(std::min(10 * tries, 500)), errand.stop);
  }
}

absl::StatusOr<Tally> Shards::RunInPieces(SampleRange range, const std::stop_token& stop) {
  const auto stub = v1::SimulatorService::NewStub(errand_.workers.simulator);
  v1::SimulateRequest request = request_;
  request.set_estimator(ToProto(range.flow));
  request.set_stream(range.stream);
  request.set_by_seed(range.by_seed);
  Tally sum;
  while (range.begin < range.end) {
    const int64_t samples = std::min<int64_t>(range.end - range.begin, piece_);
    request.set_begin(range.begin);
    request.set_end(range.begin += samples);
    v1::SimulateResponse response;
    const auto call = [&](grpc::ClientContext* context) {
      const auto start = std::chrono::steady_clock::now();
      const auto reader = stub->Simulate(context, request);
      for (v1::SimulateResponse next; reader->Read(&next);) response.Swap(&next);
      const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
      grpc::Status status = reader->Finish();
      if (status.ok()) piece_ = std::max<int64_t>(samples / (time.count() + 1e-4), 16);
      return status;
    };
    FS_RETURN_IF_ERROR(Persist({errand_.workers, errand_.job, stop}, "the simulator",
                               errand_.workers.stall, call));
    sum += FromProto(response, samples);
  }
  return sum;
}

absl::StatusOr<Tally> Shards::Run(const SampleRange& range) {
  const int64_t samples = range.end - range.begin;
  const int64_t count = std::min<int64_t>(errand_.workers.shards, samples);
  EitherStop stop(errand_.stop);
  std::vector<std::future<absl::StatusOr<Tally>>> shards(count);
  for (int64_t i = 0; i < count; ++i) {
    const SampleRange shard{range.flow, range.stream, range.begin + samples * i / count,
                            range.begin + samples * (i + 1) / count, range.by_seed};
    shards[i] = std::async(i == 0 ? std::launch::deferred : std::launch::async,
                           &Shards::RunInPieces, this, shard, stop.token());
  }
  Tally sum;
  for (auto& shard : shards) {
    const absl::StatusOr<Tally> tally = shard.get();
    if (!tally.ok()) {
      stop.Stop();
      return tally.status();
    }
    sum += *tally;
  }
  return sum;
}

}  // namespace fairseed
