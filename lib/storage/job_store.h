// The orchestrator's records, in SQLite: graph names and their versions, finished steps, and jobs.
// Every call is one transaction, and is on disk when it returns. Thread-safe.
#ifndef FAIRSEED_LIB_STORAGE_JOB_STORE_H_
#define FAIRSEED_LIB_STORAGE_JOB_STORE_H_

#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "lib/storage/artifact_store.h"

namespace SQLite {  // NOLINT(readability-identifier-naming)
class Database;
}

namespace fairseed {

struct GraphRow {
  std::string name;
  int version = 0;
  std::string digest;
  std::string description;  // Opaque to the store.
  absl::Time create_time;
};

// The numbers are stored.
enum class JobState { kQueued = 1, kRunning = 2, kSucceeded = 3, kFailed = 4, kCancelled = 5 };

struct JobRow {
  std::string id;
  Scope scope;
  std::string graph_name;  // Empty for an inline graph.
  std::string record;      // Opaque to the store.
  bool background = false;
  absl::Time create_time;

  JobState state = JobState::kQueued;
  int attempts = 0;
  std::string result;  // The digest of an artifact, once the job has succeeded.
  absl::Status error;

  bool ended() const { return state >= JobState::kSucceeded; }
};

class JobStore {
 public:
  // Creates or upgrades the database. FAILED_PRECONDITION if a newer program wrote it, or if
  // another JobStore has it open.
  static absl::StatusOr<std::unique_ptr<JobStore>> Open(const std::filesystem::path& file);
  ~JobStore();

  // Makes `graph` the name's next version, unless the current one has its digest and description.
  absl::StatusOr<GraphRow> AddGraphVersion(const std::string& tenant, GraphRow graph);
  // Version 0 is the current one.
  absl::StatusOr<std::optional<GraphRow>> FindGraph(const std::string& tenant,
                                                    const std::string& name, int version);
  // Current versions, for the first `limit` names above `after`.
  absl::StatusOr<std::vector<GraphRow>> ListGraphs(const std::string& tenant,
                                                   const std::string& after, int limit);
  // Removes a name with its versions and jobs, and the steps of each digest that nothing else
  // uses; returns those digests. FAILED_PRECONDITION if a job has not ended, or if there are jobs
  // and `force` is false.
  absl::StatusOr<std::vector<std::string>> DeleteGraph(const std::string& tenant,
                                                       const std::string& name, bool force);

  // The digest of the step's output.
  absl::StatusOr<std::optional<std::string>> FindStep(const Scope& scope, const std::string& key);
  // The first write wins; returns its digest.
  absl::StatusOr<std::string> RecordStep(const Scope& scope, const std::string& key,
                                         const std::string& digest);
  absl::Status ForgetStep(const Scope& scope, const std::string& key);

  absl::Status AddJob(const JobRow& job);
  // Writes the state, attempts, result and error, unless the stored job has ended.
  absl::Status UpdateJob(const JobRow& job);
  absl::StatusOr<std::optional<JobRow>> FindJob(const std::string& tenant, const std::string& id);
  // Of all tenants, the oldest first.
  absl::StatusOr<std::vector<JobRow>> UnfinishedJobs();

 private:
  JobStore();

  // Runs `body` in a transaction, and turns SQLite's exceptions into statuses.
  template <typename Body>
  auto Transact(const Body& body) -> decltype(body());

  std::mutex mutex_;
  std::unique_ptr<SQLite::Database> database_;  // Guarded by mutex_.
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_STORAGE_JOB_STORE_H_
