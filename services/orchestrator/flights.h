// The steps that this orchestrator is computing, so that identical ones share the work.
// Thread-safe.
#ifndef FAIRSEED_SERVICES_ORCHESTRATOR_FLIGHTS_H_
#define FAIRSEED_SERVICES_ORCHESTRATOR_FLIGHTS_H_

#include <chrono>
#include <condition_variable>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>

#include "absl/status/status.h"
#include "fairseed/v1/embedding.pb.h"

namespace fairseed {

using OnProgress = std::function<void(v1::Progress)>;

class Flights {
 public:
  // Its token stops once every caller has left, and its progress goes to them all.
  using Work = std::function<absl::Status(const std::stop_token&, const OnProgress&)>;

  // If no one is working on `key`, runs `work` on this thread; it may then return long after
  // `stop`, as others may need the result. Otherwise waits for that work, and returns its error, or
  // OK if the caller should look for its result or try again. DEADLINE_EXCEEDED after `patience`.
  absl::Status Share(const std::string& key, const std::stop_token& stop,
                     const OnProgress& on_progress, std::chrono::steady_clock::time_point patience,
                     const Work& work);

 private:
  // All is guarded by mutex_.
  struct Flight {
    std::stop_source abandoned;
    std::list<const OnProgress*> callers;
    std::optional<absl::Status> outcome;
  };

  std::mutex mutex_;
  std::condition_variable_any landed_;
  std::map<std::string, std::shared_ptr<Flight>> flights_;  // Guarded by mutex_.
};

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_ORCHESTRATOR_FLIGHTS_H_
