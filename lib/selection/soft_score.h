// A smooth stand-in for a goal, which a local search can climb.
//
// The minimum over groups is flat wherever two groups tie, so maximin becomes -sum(reach^-q), which
// is submodular. Targets become a penalty on the squares of their misses. As `sharpness` goes from
// 0 to kSharpest, q doubles and the penalty quadruples, and the stand-in nears the goal itself.
#ifndef FAIRSEED_LIB_SELECTION_SOFT_SCORE_H_
#define FAIRSEED_LIB_SELECTION_SOFT_SCORE_H_

#include <cstdint>
#include <span>
#include <vector>

#include "lib/selection/coverage.h"
#include "lib/selection/goal.h"

namespace fairseed {

using Counts = std::span<const int32_t>;  // Samples, by group.

// Not thread-safe.
class SoftScore {
 public:
  static constexpr int kSharpest = 7;

  // It is scaled to the reach in `around`. `coverage` and `judge` must outlive it.
  SoftScore(const Coverage& coverage, const Judge& judge, Counts around, int sharpness);

  // Sets the counts that Rise starts from; at first they are `around`.
  void StartFrom(Counts from);
  double Rise(Counts change) const;

  // Rise(gains) <= Weighted(Slopes(), gains), as the score is concave.
  std::vector<double> Slopes() const;

  // For Coverage::AddWork.
  int64_t cost_of_rise() const;

 private:
  double Reach(size_t group, int32_t count) const { return (count + 1) * units_[group]; }
  double Power(double reach) const;
  double Value(Counts change) const;

  const Judge& judge_;
  std::span<const double> units_;
  std::span<const double> total_units_;
  int sharpness_;
  bool plain_maximin_;
  double worst_ = 2;  // Keeps the powers in range.
  double penalty_ = 0;
  std::vector<int32_t> from_;
  double from_value_ = 0;
  mutable std::vector<double> reach_;
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_SELECTION_SOFT_SCORE_H_
