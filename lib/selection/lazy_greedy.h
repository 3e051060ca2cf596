// Greedy for a submodular score, with lazy evaluation (Minoux 1978).
#ifndef FAIRSEED_LIB_SELECTION_LAZY_GREEDY_H_
#define FAIRSEED_LIB_SELECTION_LAZY_GREEDY_H_

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "lib/base/control.h"
#include "lib/selection/coverage.h"

namespace fairseed {

// Adds the candidate of highest score(candidate) until there are k seeds, or a stop is requested.
// No score may rise as seeds are added. Ties go to the earlier node.
template <typename Score>
void AddGreedily(Coverage& coverage, size_t k, const Score& score, const Control& control) {
  std::vector<std::pair<double, Candidate>> heap;  // The candidate's bits are inverted.
  for (Candidate c = 0; c < coverage.num_candidates(); ++c) {
    if (!coverage.is_seed(c)) heap.emplace_back(score(c), ~c);
  }
  std::ranges::make_heap(heap);
  size_t evaluations = heap.size();
  while (coverage.seeds().size() < k && !control.stopped()) {
    std::ranges::pop_heap(heap);
    auto& [known, inverted] = heap.back();
    const double stale = std::exchange(known, score(~inverted));
    ++evaluations;
    if (known >= stale) {
      coverage.Add(~inverted);
      heap.pop_back();
    } else {
      std::ranges::push_heap(heap);
    }
  }
  coverage.AddWork(evaluations * (16 + 8 * coverage.num_groups()));
}

// The sum of weights[group] * counts[group].
inline double Weighted(std::span<const double> weights, std::span<const int32_t> counts) {
  double sum = 0;
  for (size_t group = 0; group < weights.size(); ++group) sum += weights[group] * counts[group];
  return sum;
}

}  // namespace fairseed

#endif  // FAIRSEED_LIB_SELECTION_LAZY_GREEDY_H_
