#include "services/orchestrator/job_runner.h"

#include <random>
#include <utility>

#include "absl/log/log.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "lib/base/guarded.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "services/orchestrator/admission.h"
#include "services/orchestrator/calls.h"
#include "services/orchestrator/campaign.h"
#include "services/orchestrator/embedding_calls.h"
#include "services/orchestrator/stored.h"

namespace fairseed {
namespace {

constexpr int kBackgroundThreads = 4;
constexpr size_t kMaxLiveJobs = 512;
constexpr int kMaxAttempts = 3;  // So that a job that crashes the process does not do so for ever.
constexpr std::string_view kPrefix = "jobs/";

static_assert(static_cast<int>(JobState::kQueued) == v1::Job::STATE_QUEUED &&
              static_cast<int>(JobState::kCancelled) == v1::Job::STATE_CANCELLED);

std::string NewId() {
  std::random_device entropy;
  return absl::StrFormat("%08x%08x%08x", entropy(), entropy(), entropy());
}

// Runs the call, and stores its report.
absl::StatusOr<v1::JobResult> Dispatch(v1::JobRecord record, Steps steps) {
  if (const auto& find = record.request().find_fair_seeds(); find.has_time_limit()) {
    steps.time_limit = std::min(
        steps.time_limit, Steps::Clock::now() + std::chrono::seconds(find.time_limit().seconds()) +
                              std::chrono::nanoseconds(find.time_limit().nanos()));
  }
  v1::JobResult result;
  FS_RETURN_IF_ERROR(VisitCall(*record.mutable_request(), [&](const auto& call, auto place) {
    FS_ASSIGN_OR_RETURN(const auto graph, steps.workspace.GetGraph(steps.scope));
    ReportExtras extras{.people_with = [&](const std::string& attribute, const std::string& value) {
      const auto matches = Matching(*graph, {attribute, {value}}).value_or(std::vector<bool>());
      return std::count(matches.begin(), matches.end(), true);
    }};
    auto& reply = *(result.*place)();
    FS_ASSIGN_OR_RETURN(reply, RunCall(call, record.graph(), steps, extras));
    *reply.mutable_graph() = record.graph();
    *reply.mutable_request() = call;
    reply.set_fairseed_version(FAIRSEED_VERSION);
    FS_ASSIGN_OR_RETURN(const std::string digest,
                        steps.workspace.artifacts().Put(steps.scope, RenderReport(reply, extras)));
    reply.set_report(ArtifactName(steps.scope, digest));
    return absl::OkStatus();
  }));
  return result;
}

bool IsTemporary(const JobRow& row) {
  v1::JobRecord record;
  return record.ParseFromString(row.record) && record.graph().temporary();
}

}  // namespace

JobRunner::JobRunner(Workers workers, Workspace& workspace, JobStore& store, Catalog& catalog)
    : workers_(std::move(workers)), workspace_(workspace), store_(store), catalog_(catalog) {
  for (int i = 0; i < kBackgroundThreads; ++i) {
    threads_.emplace_back([this](const std::stop_token& shutdown) { Work(shutdown); });
  }
}

absl::Status JobRunner::Resume() {
  FS_ASSIGN_OR_RETURN(std::vector<JobRow> rows, store_.UnfinishedJobs());
  for (JobRow& row : rows) {
    if (row.background && row.attempts < kMaxAttempts && !IsTemporary(row)) {
      Track(std::move(row));
    } else {
      FS_RETURN_IF_ERROR(End(std::move(row), JobState::kFailed,
                             absl::AbortedError("the orchestrator ended while this job ran")));
    }
  }
  return absl::OkStatus();
}

std::shared_ptr<JobRunner::Live> JobRunner::Track(JobRow row) {
  auto job = std::make_shared<Live>(Live{.row = std::move(row)});
  const std::scoped_lock lock(mutex_);
  live_[job->row.id] = job;
  if (job->row.background) queue_.push_back(job);
  changed_.notify_all();
  return job;
}

absl::StatusOr<JobRow> JobRunner::Accept(const std::string& tenant, v1::JobRequest request,
                                         bool background) {
  if (const std::scoped_lock lock(mutex_); live_.size() >= kMaxLiveJobs) {
    return absl::ResourceExhaustedError(
        absl::StrCat(kMaxLiveJobs, " jobs are waiting or running; try again later"));
  }
  const auto hold = catalog_.HoldGraphs();
  FS_ASSIGN_OR_RETURN(const v1::JobRecord record,
                      Admit(tenant, std::move(request), catalog_, workspace_));
  JobRow row{.id = NewId(),
             .scope = {tenant, record.graph().digest()},
             .graph_name = GraphId(record.graph().name()).value_or(""),
             .record = record.SerializeAsString(),
             .background = background,
             .create_time = absl::Now()};
  FS_RETURN_IF_ERROR(store_.AddJob(row));
  return row;
}

absl::StatusOr<v1::JobResult> JobRunner::Run(const std::string& tenant, v1::JobRequest request,
                                             const std::stop_token& stop,
                                             Steps::Clock::time_point time_limit) {
  FS_ASSIGN_OR_RETURN(JobRow row, Accept(tenant, std::move(request), /*background=*/false));
  const std::shared_ptr<Live> job = Track(std::move(row));
  job->time_limit = time_limit;
  return Execute(*job, stop);
}

absl::StatusOr<v1::Job> JobRunner::Submit(const std::string& tenant, v1::JobRequest request) {
  FS_ASSIGN_OR_RETURN(const JobRow row, Accept(tenant, std::move(request), /*background=*/true));
  Track(row);
  return Get(tenant, absl::StrCat(kPrefix, row.id));
}

void JobRunner::Work(const std::stop_token& shutdown) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, shutdown, [&] { return !queue_.empty(); }) &&
         !shutdown.stop_requested()) {
    const std::shared_ptr<Live> job = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    Execute(*job, shutdown).IgnoreError();  // The store has it.
    lock.lock();
  }
}

absl::StatusOr<v1::JobResult> JobRunner::Execute(Live& job, const std::stop_token& interrupt) {
  std::stop_source stop;
  const auto request_stop = [&] { stop.request_stop(); };
  const std::stop_callback on_interrupt(interrupt, request_stop);
  const std::stop_callback on_cancel(job.cancel.get_token(), request_stop);
  absl::StatusOr<v1::JobResult> result = Guarded([&] { return Compute(job, stop.get_token()); });

  if (result.ok()) {
    FS_RETURN_IF_ERROR(End(job.row, JobState::kSucceeded, absl::OkStatus()));
  } else if (!stop.stop_requested()) {
    FS_RETURN_IF_ERROR(End(job.row, JobState::kFailed, result.status()));
  } else if (job.row.background && !job.cancel.stop_requested()) {
    --job.row.attempts;
    FS_RETURN_IF_ERROR(End(job.row, JobState::kQueued, absl::OkStatus()));
  } else {
    FS_RETURN_IF_ERROR(End(job.row, JobState::kCancelled, absl::CancelledError("cancelled")));
  }
  return result;
}

absl::StatusOr<v1::JobResult> JobRunner::Compute(Live& job, const std::stop_token& stop) {
  job.row.state = JobState::kRunning;
  ++job.row.attempts;
  FS_RETURN_IF_ERROR(store_.UpdateJob(job.row));
  v1::JobRecord record;
  if (!record.ParseFromString(job.row.record)) return absl::DataLossError("the job is damaged");
  const auto on_progress = [&](v1::Progress progress) {
    const std::scoped_lock lock(mutex_);
    job.progress = std::move(progress);
    ++job.changes;
    changed_.notify_all();
  };
  FS_ASSIGN_OR_RETURN(v1::JobResult result,
                      Dispatch(record, {workers_, workspace_, store_, job.row.scope, stop,
                                        on_progress, job.time_limit}));
  FS_ASSIGN_OR_RETURN(job.row.result,
                      workspace_.artifacts().Put(job.row.scope, result.SerializeAsString()));
  return result;
}

absl::Status JobRunner::End(JobRow row, JobState state, const absl::Status& error) {
  row.state = state;
  row.error = error;
  absl::Status status = store_.UpdateJob(row);
  // The code alone: a message may hold ids.
  LOG(INFO) << "job " << row.id << ": " << v1::Job::State_Name(static_cast<int>(state)) << " ("
            << (status.ok() ? error : status).code() << ")";
  const std::scoped_lock lock(mutex_);
  live_.erase(row.id);
  changed_.notify_all();
  return status;
}

absl::StatusOr<JobRow> JobRunner::Find(const std::string& tenant, const std::string& name) {
  if (!name.starts_with(kPrefix)) {
    return absl::InvalidArgumentError(absl::StrCat(Quoted(name), " is not of the form jobs/ID"));
  }
  FS_ASSIGN_OR_RETURN(auto row, store_.FindJob(tenant, name.substr(kPrefix.size())));
  if (!row) return absl::NotFoundError(absl::StrCat("there is no job ", Quoted(name)));
  return *std::move(row);
}

absl::StatusOr<v1::Job> JobRunner::Get(const std::string& tenant, const std::string& name) {
  FS_ASSIGN_OR_RETURN(const JobRow row, Find(tenant, name));
  v1::Job job;
  job.set_name(name);
  job.set_state(static_cast<v1::Job::State>(row.state));
  *job.mutable_create_time() = ToProto(row.create_time);
  if (row.state == JobState::kSucceeded) {
    FS_ASSIGN_OR_RETURN(const std::string bytes, workspace_.artifacts().Get(row.scope, row.result));
    if (!job.mutable_result()->ParseFromString(bytes)) {
      return absl::DataLossError("the job's result is damaged");
    }
  } else if (row.ended()) {
    job.mutable_error()->set_code(row.error.raw_code());
    job.mutable_error()->set_message(row.error.message());
  } else if (const std::scoped_lock lock(mutex_); live_.contains(row.id)) {
    *job.mutable_progress() = live_[row.id]->progress;
  }
  return job;
}

absl::Status JobRunner::Watch(const std::string& tenant, const std::string& name,
                              const std::stop_token& stop,
                              const std::function<void(const v1::Job&)>& send) {
  FS_ASSIGN_OR_RETURN(const JobRow row, Find(tenant, name));
  const auto changes = [&] {
    const auto job = live_.find(row.id);
    return job == live_.end() ? std::nullopt : std::optional(job->second->changes);
  };
  while (true) {
    std::unique_lock lock(mutex_);
    const std::optional<uint64_t> seen = changes();
    lock.unlock();
    FS_ASSIGN_OR_RETURN(const v1::Job job, Get(tenant, name));
    send(job);
    if (job.state() >= v1::Job::STATE_SUCCEEDED) return absl::OkStatus();
    if (!seen) return absl::UnavailableError("the job waits for the orchestrator's next start");
    lock.lock();
    if (!changed_.wait(lock, stop, [&] { return changes() != seen; })) {
      return absl::CancelledError("cancelled");
    }
  }
}

absl::StatusOr<v1::Job> JobRunner::Cancel(const std::string& tenant, const std::string& name,
                                          const std::stop_token& stop) {
  FS_ASSIGN_OR_RETURN(const JobRow row, Find(tenant, name));
  std::unique_lock lock(mutex_);
  const std::shared_ptr<Live> job = live_.contains(row.id) ? live_[row.id] : nullptr;
  const bool running = job != nullptr && std::erase(queue_, job) == 0;
  lock.unlock();
  if (running) {
    job->cancel.request_stop();
    FS_RETURN_IF_ERROR(Watch(tenant, name, stop, [](const v1::Job&) {}));
  } else if (!row.ended()) {
    FS_RETURN_IF_ERROR(End(row, JobState::kCancelled, absl::CancelledError("cancelled")));
  }
  return Get(tenant, name);
}

}  // namespace fairseed
