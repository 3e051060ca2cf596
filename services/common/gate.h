// Bounds what is under way at once, in calls or in bytes. Nothing waits at it. Thread-safe.
#ifndef FAIRSEED_SERVICES_COMMON_GATE_H_
#define FAIRSEED_SERVICES_COMMON_GATE_H_

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace fairseed {

class Gate {
 public:
  // Gives its amount back when it is destroyed. Null if there was no room.
  using Ticket = std::shared_ptr<void>;

  explicit Gate(size_t capacity) : capacity_(capacity) {}

  // An amount above the capacity counts as all of it.
  Ticket Take(size_t amount = 1) { return Take(amount, "", capacity_); }
  // `holder` may have no more than `limit` in all.
  Ticket Take(size_t amount, const std::string& holder, size_t limit);

  bool HasRoom();
  // Returns once no ticket is out, or at the deadline.
  void AwaitIdle(std::chrono::steady_clock::time_point deadline);

  size_t capacity() const { return capacity_; }

 private:
  const size_t capacity_;
  std::mutex mutex_;
  std::condition_variable returned_;
  size_t used_ = 0;                     // Guarded by mutex_.
  std::map<std::string, size_t> held_;  // Guarded by mutex_.
};

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_COMMON_GATE_H_
