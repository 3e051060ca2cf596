#include "services/orchestrator/flights.h"

#include "lib/base/guarded.h"

namespace fairseed {

absl::Status Flights::Share(const std::string& key, const std::stop_token& stop,
                            const OnProgress& on_progress,
                            std::chrono::steady_clock::time_point patience, const Work& work) {
  std::unique_lock lock(mutex_);
  std::shared_ptr<Flight>& slot = flights_[key];
  const bool leads = slot == nullptr || slot->callers.empty();
  if (leads) slot = std::make_shared<Flight>();
  const std::shared_ptr<Flight> flight = slot;
  flight->callers.push_back(&on_progress);
  const auto leave = [&] {
    std::unique_lock leaving(mutex_);
    flight->callers.remove(&on_progress);
    if (!flight->callers.empty()) return;
    leaving.unlock();
    flight->abandoned.request_stop();
  };

  if (!leads) {
    landed_.wait_until(lock, stop, patience, [&] { return flight->outcome.has_value(); });
    const std::optional<absl::Status> outcome = flight->outcome;
    lock.unlock();
    leave();
    if (stop.stop_requested()) return absl::CancelledError("cancelled");
    return outcome.value_or(
        absl::DeadlineExceededError("the same step takes too long for another caller"));
  }

  lock.unlock();
  const auto tell_all = [&](const v1::Progress& progress) {
    const std::scoped_lock telling(mutex_);
    for (const OnProgress* caller : flight->callers) (*caller)(progress);
  };
  const std::stop_callback on_stop(stop, leave);
  absl::Status status = Guarded([&] { return work(flight->abandoned.get_token(), tell_all); });
  const std::scoped_lock landing(mutex_);
  flight->outcome = status;
  if (const auto entry = flights_.find(key); entry != flights_.end() && entry->second == flight)
    flights_.erase(entry);
  landed_.notify_all();
  return status;
}

}  // namespace fairseed
