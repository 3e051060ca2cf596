#include "services/orchestrator/steps.h"

#include <algorithm>
#include <future>
#include <utility>

#include "absl/strings/str_cat.h"
#include "fairseed/v1/selector_service.grpc.pb.h"
#include "fairseed/v1/simulator_service.grpc.pb.h"
#include "fairseed/v1/trainer_service.grpc.pb.h"
#include "lib/base/status_macros.h"
#include "lib/rpc/client.h"
#include "services/common/convert.h"
#include "services/common/progress_stream.h"
#include "services/common/versions.h"
#include "services/orchestrator/replies.h"
#include "services/orchestrator/stored.h"

namespace fairseed {
namespace {

v1::Step MakeStep(const Scope& scope, int version) {
  v1::Step step;
  step.set_tenant(scope.tenant);
  step.set_graph(scope.graph);
  step.set_algorithm_version(version);
  return step;
}

// The workers' requests have no maps, so equal ones have equal bytes.
std::string KeyOf(const google::protobuf::Message& request, std::string_view more = {}) {
  return Digest(absl::StrCat(request.GetTypeName(), ":", more.size(), ":", more,
                             request.SerializeAsString()));
}

bool IsLost(const absl::Status& status) {
  return absl::IsNotFound(status) || absl::IsDataLoss(status);
}

template <typename Result, typename Compute>
absl::StatusOr<Result> Memoized(const Steps& steps, const std::string& key,
                                const Compute& compute) {
  const ArtifactStore& artifacts = steps.workspace.artifacts();
  const auto load = [&](const std::string& digest) {
    return steps.workspace.GetMessage<Result>(steps.scope, digest);
  };
  FS_ASSIGN_OR_RETURN(const auto known, steps.store.FindStep(steps.scope, key));
  if (known) {
    absl::StatusOr<Result> result = load(*known);
    if (!IsLost(result.status())) return result;
    FS_RETURN_IF_ERROR(steps.store.ForgetStep(steps.scope, key));
  }
  FS_ASSIGN_OR_RETURN(Result result, compute());
  if constexpr (requires { result.time_limited(); }) {
    if (result.time_limited()) return result;
  }
  FS_ASSIGN_OR_RETURN(const std::string digest,
                      artifacts.Put(steps.scope, result.SerializeAsString()));
  FS_ASSIGN_OR_RETURN(const std::string first, steps.store.RecordStep(steps.scope, key, digest));
  return load(first);
}

void Report(const Steps& steps, v1::Progress progress, std::string_view subject) {
  if (!subject.empty()) absl::StrAppend(progress.mutable_activity(), " for ", subject);
  steps.on_progress(std::move(progress));
}

// Reads a worker's progress, and then its result.
template <typename Response>
auto Follow(const Steps& steps, grpc::ClientReader<Response>& reader, std::string_view worker,
            std::string_view subject)
    -> absl::StatusOr<std::decay_t<decltype(Response().result())>> {
  Response last;
  for (Response response; reader.Read(&response); last = response) {
    if (response.has_progress()) Report(steps, response.progress(), subject);
  }
  FS_RETURN_IF_ERROR(FromGrpc(reader.Finish(), worker));
  if (!last.has_result()) return absl::InternalError(absl::StrCat(worker, " sent no result"));
  return last.result();
}

absl::StatusOr<Tally> RunShard(const Steps& steps, v1::SimulateRequest request,
                               const SampleRange& range, const std::stop_token& stop) {
  request.set_estimator(ToProto(range.flow));
  request.set_stream(range.stream);
  request.set_begin(range.begin);
  request.set_end(range.end);
  request.set_by_seed(range.by_seed);
  ClientCall call(stop);
  v1::SimulateResponse response;
  FS_RETURN_IF_ERROR(FromGrpc(v1::SimulatorService::NewStub(steps.workers.simulator)
                                  ->Simulate(call.context(), request, &response),
                              "the simulator"));
  return FromProto(response, range.end - range.begin);
}

absl::StatusOr<Tally> RunShards(const Steps& steps, const v1::SimulateRequest& request,
                                const SampleRange& range) {
  const int64_t samples = range.end - range.begin;
  const int64_t count = std::min<int64_t>(steps.workers.shards, samples);
  std::stop_source abandon;
  const std::stop_callback on_stop(steps.stop, [&] { abandon.request_stop(); });
  std::vector<std::future<absl::StatusOr<Tally>>> shards;
  for (int64_t i = 0; i < count; ++i) {
    const SampleRange shard{range.flow, range.stream, range.begin + samples * i / count,
                            range.begin + samples * (i + 1) / count, range.by_seed};
    shards.push_back(std::async(std::launch::async, RunShard, std::cref(steps), request, shard,
                                abandon.get_token()));
  }
  Tally sum;
  for (auto& shard : shards) {
    const absl::StatusOr<Tally> tally = shard.get();
    if (!tally.ok()) {
      abandon.request_stop();
      return tally.status();
    }
    sum += *tally;
  }
  return sum;
}

}  // namespace

Steps Steps::Within(double share) const {
  Steps part = *this;
  const Clock::time_point now = Clock::now();
  if (time_limit != Clock::time_point::max())
    part.time_limit = now + duration_cast<Clock::duration>((time_limit - now) * share);
  return part;
}

absl::StatusOr<Trained> Steps::Train(v1::TrainRequest request, std::string_view subject) const {
  Trained trained;
  std::string name = request.options().stored();
  if (name.empty()) {
    *request.mutable_step() = MakeStep(scope, kTrainerVersion);
    const auto train = [&] {
      ClientCall call(stop);
      const auto stub = v1::TrainerService::NewStub(workers.trainer);
      return Follow(*this, *stub->Train(call.context(), request), "the trainer", subject);
    };
    FS_ASSIGN_OR_RETURN(trained.run,
                        Memoized<v1::TrainResponse::Result>(*this, KeyOf(request), train));
    name = EmbeddingName(scope, trained.run.embedding());
    const auto found = FindEmbedding(workspace, scope.tenant, name);
    if (IsLost(found.ok() ? workspace.artifacts().Get(scope, found->stored.vectors()).status()
                          : found.status())) {
      FS_RETURN_IF_ERROR(store.ForgetStep(scope, KeyOf(request)));
      FS_ASSIGN_OR_RETURN(trained.run,
                          Memoized<v1::TrainResponse::Result>(*this, KeyOf(request), train));
      name = EmbeddingName(scope, trained.run.embedding());
    }
  }
  FS_ASSIGN_OR_RETURN(FoundEmbedding found, FindEmbedding(workspace, scope.tenant, name));
  trained.stored = std::move(found.stored);
  return trained;
}

absl::StatusOr<v1::EmbeddingScores> Steps::Score(v1::ScoreRequest request,
                                                 std::string_view subject) const {
  *request.mutable_step() = MakeStep(scope, kTrainerVersion);
  return Memoized<v1::EmbeddingScores>(*this, KeyOf(request), [&] {
    ClientCall call(stop);
    const auto stub = v1::TrainerService::NewStub(workers.trainer);
    return Follow(*this, *stub->Score(call.context(), request), "the trainer", subject);
  });
}

absl::StatusOr<v1::SelectResponse::Result> Steps::Select(v1::SelectRequest request,
                                                         std::string_view subject) const {
  *request.mutable_step() = MakeStep(scope, kSelectorVersion);
  return Memoized<v1::SelectResponse::Result>(*this, KeyOf(request), [&] {
    Report(*this, ToProto(Progress{"selecting"}), subject);
    if (time_limit != Clock::time_point::max()) {
      request.set_time_limit(std::chrono::duration<double>(time_limit - Clock::now()).count());
    }
    ClientCall call(stop);
    const auto stub = v1::SelectorService::NewStub(workers.selector);
    return Follow(*this, *stub->Select(call.context(), request), "the selector", subject);
  });
}

absl::StatusOr<v1::Reach> Steps::Simulate(v1::SimulateRequest request,
                                          const v1::SimulationOptions& options,
                                          uint64_t random_seed, std::string_view subject) const {
  *request.mutable_step() = MakeStep(scope, kSimulatorVersion);
  const std::string key =
      KeyOf(request, absl::StrCat(random_seed, ":", options.SerializeAsString()));
  return Memoized<v1::Reach>(*this, key, [&]() -> absl::StatusOr<v1::Reach> {
    FS_ASSIGN_OR_RETURN(const auto groups, workspace.GetGroups(scope, request.grouping()));
    const Control control{stop, [&](const Progress& now) { Report(*this, ToProto(now), subject); },
                          time_limit};
    control.Report("simulating", 0, 0);
    const EstimateOptions settings = FromProto(options, random_seed);
    const Sampler sampler = [&](const SampleRange& range) {
      return RunShards(*this, request, range);
    };
    FS_ASSIGN_OR_RETURN(const Reach reach, EstimateReach(*groups, settings, sampler, control));
    return ToProto(reach, *groups);
  });
}

absl::StatusOr<std::vector<double>> Steps::Contributions(v1::SimulateRequest request,
                                                         uint64_t random_seed) const {
  *request.mutable_step() = MakeStep(scope, kSimulatorVersion);
  request.set_by_seed(true);
  const auto estimate = [&]() -> absl::StatusOr<v1::Contributions> {
    Report(*this, ToProto(Progress{"simulating"}), "each seed");
    const Sampler sampler = [&](const SampleRange& range) {
      return RunShards(*this, request, range);
    };
    FS_ASSIGN_OR_RETURN(const std::vector<double> shares,
                        EstimateContributions(random_seed, sampler));
    v1::Contributions result;
    result.mutable_shares()->Add(shares.begin(), shares.end());
    return result;
  };
  FS_ASSIGN_OR_RETURN(
      const auto result,
      Memoized<v1::Contributions>(*this, KeyOf(request, absl::StrCat(random_seed)), estimate));
  return ToVector(result.shares());
}

}  // namespace fairseed
