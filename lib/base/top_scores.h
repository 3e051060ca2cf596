// The few items of highest score in a stream.
#ifndef FAIRSEED_LIB_BASE_TOP_SCORES_H_
#define FAIRSEED_LIB_BASE_TOP_SCORES_H_

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

namespace fairseed {

class TopScores {
 public:
  explicit TopScores(size_t capacity) : capacity_(capacity) {}

  // An item must score more than this to be taken.
  double threshold() const { return heap_.size() < capacity_ ? -INFINITY : heap_.front().first; }

  // Says whether the item is among the best so far. It must beat the last of them to displace it.
  bool Offer(double score, uint32_t item) {
    if (heap_.size() == capacity_) {
      if (score <= heap_.front().first) return false;
      std::ranges::pop_heap(heap_, std::greater());
      heap_.pop_back();
    }
    heap_.emplace_back(score, item);
    std::ranges::push_heap(heap_, std::greater());
    return true;
  }

  // Ascending.
  std::vector<uint32_t> items() const {
    std::vector<uint32_t> items(heap_.size());
    std::ranges::transform(heap_, items.begin(), &std::pair<double, uint32_t>::second);
    std::ranges::sort(items);
    return items;
  }

 private:
  size_t capacity_;                                // At least 1.
  std::vector<std::pair<double, uint32_t>> heap_;  // The lowest score on top.
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_BASE_TOP_SCORES_H_
