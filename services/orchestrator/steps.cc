#include "services/orchestrator/steps.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "fairseed/v1/selector_service.grpc.pb.h"
#include "fairseed/v1/trainer_service.grpc.pb.h"
#include "lib/base/status_macros.h"
#include "lib/rpc/metrics.h"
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

// Nothing if the step is not on record, or its output is lost.
template <typename Result>
absl::StatusOr<std::optional<Result>> Recall(const Steps& steps, const std::string& key) {
  FS_ASSIGN_OR_RETURN(const auto digest, steps.store.Find(steps.scope, key));
  if (!digest) return std::nullopt;
  absl::StatusOr<Result> result = steps.workspace.GetMessage<Result>(steps.scope, *digest);
  if (result.ok()) return *std::move(result);
  FS_RETURN_IF_ERROR(IsLost(result.status()) ? steps.store.Forget(steps.scope, key)
                                             : result.status());
  return std::nullopt;
}

template <typename Result>
using Compute = std::function<absl::StatusOr<Result>(const Steps&)>;

template <typename Result>
absl::StatusOr<Result> ComputeAndRecord(const Steps& steps, const char* kind,
                                        const std::string& key, const Compute<Result>& compute) {
  const auto start = Steps::Clock::now();
  Count(Counted::kCacheLookups, {{"cache", "step"}, {"result", "miss"}});
  FS_ASSIGN_OR_RETURN(Result result, compute(steps));
  Time(Timed::kStep, {{"step", kind}}, start);
  if constexpr (requires { result.time_limited(); }) {
    if (result.time_limited()) return result;
  }
  FS_ASSIGN_OR_RETURN(const std::string digest,
                      steps.workspace.artifacts().Put(steps.scope, result.SerializeAsString()));
  FS_ASSIGN_OR_RETURN(const std::string first, steps.store.Record(steps.scope, key, digest));
  return first == digest ? result : steps.workspace.GetMessage<Result>(steps.scope, first);
}

template <typename Result>
absl::StatusOr<Result> Memoized(const Steps& steps, const char* kind, const std::string& key,
                                const Compute<Result>& compute) {
  std::optional<Result> result;
  const auto work = [&](const std::stop_token& stop, const OnProgress& on_progress) {
    FS_ASSIGN_OR_RETURN(result, Recall<Result>(steps, key));
    if (result) {
      Count(Counted::kCacheLookups, {{"cache", "step"}, {"result", "hit"}});
      return absl::OkStatus();
    }
    Steps shared = steps;
    shared.stop = stop;
    shared.on_progress = on_progress;
    FS_ASSIGN_OR_RETURN(result, ComputeAndRecord(shared, kind, key, compute));
    return absl::OkStatus();
  };
  // A step that can give its best so far keeps half of its time for that.
  const auto patience = requires { result->time_limited(); } ? steps.Within(0.5).time_limit
                                                             : Steps::Clock::time_point::max();
  while (!result) {
    const absl::Status status =
        steps.flights.Share(key, steps.stop, steps.on_progress, patience, work);
    if (steps.stop.stop_requested()) return absl::CancelledError("cancelled");
    FS_RETURN_IF_ERROR(absl::IsDeadlineExceeded(status) ? work(steps.stop, steps.on_progress)
                                                        : status);
  }
  return *std::move(result);
}

void Report(const Steps& steps, v1::Progress progress, std::string_view subject) {
  if (!subject.empty()) absl::StrAppend(progress.mutable_activity(), " for ", subject);
  steps.on_progress(std::move(progress));
}

// Reads a worker's progress, and then its result. start(context) begins the call.
template <typename Response, typename Start>
auto Follow(const Steps& steps, std::string_view worker, std::string_view subject,
            const Start& start) -> absl::StatusOr<std::decay_t<decltype(Response().result())>> {
  Response last;
  FS_RETURN_IF_ERROR(Persist({steps.workers, steps.job, steps.stop}, worker, {},
                             [&](grpc::ClientContext* context) {
                               const auto reader = start(context);
                               for (Response response; reader->Read(&response); last = response) {
                                 if (response.has_progress())
                                   Report(steps, response.progress(), subject);
                               }
                               return reader->Finish();
                             }));
  if (!last.has_result()) return absl::InternalError(absl::StrCat(worker, " sent no result"));
  return last.result();
}

// Fails if any part of it is lost.
absl::StatusOr<v1::StoredEmbedding> WholeEmbedding(const Steps& steps, const std::string& digest) {
  FS_ASSIGN_OR_RETURN(auto stored,
                      steps.workspace.GetMessage<v1::StoredEmbedding>(steps.scope, digest));
  for (const std::string& part : {stored.vectors(), stored.model(), stored.completed_graph()}) {
    if (!part.empty())
      FS_RETURN_IF_ERROR(steps.workspace.artifacts().Get(steps.scope, part).status());
  }
  stored.mutable_description()->set_name(EmbeddingName(steps.scope, digest));
  return stored;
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
  if (const std::string& name = request.options().stored(); !name.empty()) {
    FS_ASSIGN_OR_RETURN(FoundEmbedding found, FindEmbedding(workspace, scope.tenant, name));
    return Trained{std::move(found.stored)};
  }
  *request.mutable_step() = MakeStep(scope, kTrainerVersion);
  const auto stub = v1::TrainerService::NewStub(workers.trainer);
  const auto train = [&](const Steps& steps) {
    return Follow<v1::TrainResponse>(steps, "the trainer", subject,
                                     [&](auto* context) { return stub->Train(context, request); });
  };
  for (bool again = false;; again = true) {
    FS_ASSIGN_OR_RETURN(auto run,
                        Memoized<v1::TrainResponse::Result>(*this, "train", KeyOf(request), train));
    absl::StatusOr<v1::StoredEmbedding> stored = WholeEmbedding(*this, run.embedding());
    if (stored.ok()) return Trained{*std::move(stored), std::move(run)};
    if (again || !IsLost(stored.status())) return stored.status();
    FS_RETURN_IF_ERROR(store.Forget(scope, KeyOf(request)));
  }
}

absl::StatusOr<v1::EmbeddingScores> Steps::Score(v1::ScoreRequest request,
                                                 std::string_view subject) const {
  *request.mutable_step() = MakeStep(scope, kTrainerVersion);
  const auto stub = v1::TrainerService::NewStub(workers.trainer);
  return Memoized<v1::EmbeddingScores>(*this, "score", KeyOf(request), [&](const Steps& steps) {
    return Follow<v1::ScoreResponse>(steps, "the trainer", subject,
                                     [&](auto* context) { return stub->Score(context, request); });
  });
}

absl::StatusOr<v1::SelectResponse::Result> Steps::Select(v1::SelectRequest request,
                                                         std::string_view subject) const {
  *request.mutable_step() = MakeStep(scope, kSelectorVersion);
  const auto stub = v1::SelectorService::NewStub(workers.selector);
  return Memoized<v1::SelectResponse::Result>(
      *this, "select", KeyOf(request), [&](const Steps& steps) {
        Report(steps, ToProto(Progress{"selecting"}), subject);
        return Follow<v1::SelectResponse>(steps, "the selector", subject, [&](auto* context) {
          if (time_limit != Clock::time_point::max()) {
            request.set_time_limit(
                std::chrono::duration<double>(time_limit - Clock::now()).count());
          }
          return stub->Select(context, request);
        });
      });
}

absl::StatusOr<v1::Reach> Steps::Simulate(v1::SimulateRequest request,
                                          const v1::SimulationOptions& options,
                                          uint64_t random_seed, std::string_view subject) const {
  *request.mutable_step() = MakeStep(scope, kSimulatorVersion);
  const std::string key =
      KeyOf(request, absl::StrCat(random_seed, ":", options.SerializeAsString()));
  return Memoized<v1::Reach>(
      *this, "simulate", key, [&](const Steps& steps) -> absl::StatusOr<v1::Reach> {
        FS_ASSIGN_OR_RETURN(const auto groups, workspace.GetGroups(scope, request.grouping()));
        const Control control{steps.stop,
                              [&](const Progress& now) { Report(steps, ToProto(now), subject); },
                              time_limit};
        control.Report("simulating", 0, 0);
        Shards shards({workers, job, steps.stop}, request);
        FS_ASSIGN_OR_RETURN(const Reach reach,
                            EstimateReach(*groups, FromProto(options, random_seed),
                                          std::bind_front(&Shards::Run, &shards), control));
        return ToProto(reach, *groups);
      });
}

absl::StatusOr<std::vector<double>> Steps::Contributions(v1::SimulateRequest request,
                                                         uint64_t random_seed) const {
  *request.mutable_step() = MakeStep(scope, kSimulatorVersion);
  request.set_by_seed(true);
  const auto estimate = [&](const Steps& steps) -> absl::StatusOr<v1::Contributions> {
    Report(steps, ToProto(Progress{"simulating"}), "each seed");
    Shards shards({workers, job, steps.stop}, request);
    FS_ASSIGN_OR_RETURN(const std::vector<double> shares,
                        EstimateContributions(random_seed, std::bind_front(&Shards::Run, &shards)));
    v1::Contributions result;
    result.mutable_shares()->Add(shares.begin(), shares.end());
    return result;
  };
  FS_ASSIGN_OR_RETURN(const auto result,
                      Memoized<v1::Contributions>(
                          *this, "simulate", KeyOf(request, absl::StrCat(random_seed)), estimate));
  return ToVector(result.shares());
}

}  // namespace fairseed
