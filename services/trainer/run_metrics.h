// The metrics of training runs. A run's series bear its job's id as the label `run`.
#ifndef FAIRSEED_SERVICES_TRAINER_RUN_METRICS_H_
#define FAIRSEED_SERVICES_TRAINER_RUN_METRICS_H_

#include <deque>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "lib/base/mutex.h"
#include "lib/embedding/embedder.h"
#include "lib/learning/learn.h"

namespace fairseed {

// Removes a run's series `linger` after it ends, or once 32 later runs have ended. Thread-safe.
class RunRegistry {
 public:
  explicit RunRegistry(absl::Duration linger);

  // Returns the run's label. A job's later runs get a number after its id.
  std::string Begin(const std::string& job);
  void End(const std::string& run);

 private:
  struct Series {
    std::string run;
    absl::Time end = absl::InfiniteFuture();
  };

  void ExpireEndedRuns();

  const absl::Duration linger_;
  Mutex mutex_;
  std::deque<Series> series_ ABSL_GUARDED_BY(mutex_);
  std::jthread expiry_thread_;
};

class RunMetrics {
 public:
  RunMetrics(RunRegistry& registry, const std::string& job);
  RunMetrics(const RunMetrics&) = delete;
  RunMetrics& operator=(const RunMetrics&) = delete;
  ~RunMetrics();

  void Show(const TrainProgress& progress) const;
  void Show(const LearnProgress& progress) const;
  // Shows how well a fresh probe reads each attribute from `vectors`.
  void Probe(const Graph& graph, const NodeVectors& vectors,
             const std::vector<std::string>& attributes, const std::stop_token& stop) const;
  void Finish(const absl::Status& status);

 private:
  void ShowAdvance() const;

  RunRegistry& registry_;
  const std::string run_;
  const char* outcome_ = "failed";
};

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_TRAINER_RUN_METRICS_H_
