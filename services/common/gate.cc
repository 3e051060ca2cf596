#include "services/common/gate.h"

#include <algorithm>

namespace fairseed {

Gate::Ticket Gate::Take(size_t amount, const std::string& holder, size_t limit) {
  amount = std::min(amount, capacity_);
  const std::scoped_lock lock(mutex_);
  if (used_ + amount > capacity_ || held_[holder] + amount > limit) return nullptr;
  used_ += amount;
  held_[holder] += amount;
  return {this, [this, amount, holder](void*) {
            const std::scoped_lock returning(mutex_);
            used_ -= amount;
            held_[holder] -= amount;
            returned_.notify_all();
          }};
}

bool Gate::HasRoom() {
  const std::scoped_lock lock(mutex_);
  return used_ < capacity_;
}

void Gate::AwaitIdle(std::chrono::steady_clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  returned_.wait_until(lock, deadline, [&] { return used_ == 0; });
}

}  // namespace fairseed
