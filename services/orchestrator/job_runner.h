// Runs jobs and records them in the job store: a blocking call on its caller's thread, and a
// submitted one on a thread of the runner's. Thread-safe.
#ifndef FAIRSEED_SERVICES_ORCHESTRATOR_JOB_RUNNER_H_
#define FAIRSEED_SERVICES_ORCHESTRATOR_JOB_RUNNER_H_

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "fairseed/v1/job.pb.h"
#include "lib/storage/job_store.h"
#include "services/orchestrator/catalog.h"
#include "services/orchestrator/steps.h"

namespace fairseed {

class JobRunner {
 public:
  // The references must outlive the runner. When it ends, it interrupts the submitted jobs, and
  // leaves them queued in the store.
  JobRunner(Workers workers, Workspace& workspace, JobStore& store, Catalog& catalog);

  // Queues the submitted jobs that an earlier run left unfinished. Its blocking calls, and its
  // jobs on temporary graphs, have lost their callers, and fail.
  absl::Status Resume();

  absl::StatusOr<v1::JobResult> Run(const std::string& tenant, v1::JobRequest request,
                                    const std::stop_token& stop,
                                    Steps::Clock::time_point time_limit);
  absl::StatusOr<v1::Job> Submit(const std::string& tenant, v1::JobRequest request);

  // `name` is "jobs/ID".
  absl::StatusOr<v1::Job> Get(const std::string& tenant, const std::string& name);
  // Calls `send` now, after changes, and last with the ended job.
  absl::Status Watch(const std::string& tenant, const std::string& name,
                     const std::stop_token& stop, const std::function<void(const v1::Job&)>& send);
  absl::StatusOr<v1::Job> Cancel(const std::string& tenant, const std::string& name,
                                 const std::stop_token& stop);

 private:
  // A job that has not ended. Only the thread that runs it uses `row` and `time_limit`.
  struct Live {
    JobRow row;
    Steps::Clock::time_point time_limit = Steps::Clock::time_point::max();
    std::stop_source cancel;
    v1::Progress progress;  // Guarded by mutex_.
    uint64_t changes = 0;   // Guarded by mutex_.
  };

  absl::StatusOr<JobRow> Accept(const std::string& tenant, v1::JobRequest request, bool background);
  std::shared_ptr<Live> Track(JobRow row);
  void Work(const std::stop_token& shutdown);
  // A stop of `interrupt` cancels a blocking call, and puts a submitted job back.
  absl::StatusOr<v1::JobResult> Execute(Live& job, const std::stop_token& interrupt);
  absl::StatusOr<v1::JobResult> Compute(Live& job, const std::stop_token& stop);
  absl::Status End(JobRow row, JobState state, const absl::Status& error);
  absl::StatusOr<JobRow> Find(const std::string& tenant, const std::string& name);

  const Workers workers_;
  Workspace& workspace_;
  JobStore& store_;
  Catalog& catalog_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<std::string, std::shared_ptr<Live>> live_;  // By id. Guarded by mutex_.
  std::deque<std::shared_ptr<Live>> queue_;            // Guarded by mutex_.
  std::vector<std::jthread> threads_;                  // Last, so that they end first.
};

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_ORCHESTRATOR_JOB_RUNNER_H_
