#include "lib/selection/soft_score.h"

#include <algorithm>
#include <cmath>

#include "lib/selection/lazy_greedy.h"

namespace fairseed {

SoftScore::SoftScore(const Coverage& coverage, const Judge& judge, Counts around, int sharpness)
    : judge_(judge),
      units_(coverage.group_units()),
      total_units_(coverage.total_units()),
      sharpness_(sharpness),
      plain_maximin_(judge.goal().kind == Goal::Kind::kMaximin && !judge.goal().has_targets()),
      reach_(around.size()) {
  for (size_t g = 0; g < around.size(); ++g) reach_[g] = Reach(g, around[g]);
  for (const size_t g : judge.steering()) worst_ = std::min(worst_, reach_[g]);
  penalty_ = (1 << (2 * sharpness)) / judge.Total(reach_);
  StartFrom(around);
}

void SoftScore::StartFrom(Counts from) {
  from_.assign(from.begin(), from.end());
  if (!plain_maximin_) from_value_ = Value(std::vector<int32_t>(from.size()));
}

double SoftScore::Power(double reach) const {
  double power = worst_ / reach;
  for (int i = 0; i < sharpness_; ++i) power *= power;
  return power;
}

double SoftScore::Value(Counts change) const {
  for (size_t g = 0; g < from_.size(); ++g) reach_[g] = (from_[g] + change[g]) * units_[g];
  const double misses = penalty_ * judge_.Missed(reach_).squares;
  for (size_t g = 0; g < from_.size(); ++g) reach_[g] += units_[g];
  if (judge_.goal().kind != Goal::Kind::kMaximin) return judge_.Value(reach_) - misses;
  double root = 0;  // The mean of order -q, which is a reach again.
  for (const size_t g : judge_.steering()) root += Power(reach_[g]) / judge_.steering().size();
  for (int i = 0; i < sharpness_; ++i) root = std::sqrt(std::max(root, 1e-300));
  return worst_ / root - misses;
}

double SoftScore::Rise(Counts change) const {
  // Once no group that steers can gain, the total decides.
  double rise = 1e-200 * Weighted(total_units_, change);
  if (!plain_maximin_) return Value(change) - from_value_ + rise;
  // Group by group, so that one far behind that does not move drowns out nothing.
  for (const size_t g : judge_.steering()) {
    if (change[g] != 0) rise += Power(Reach(g, from_[g])) - Power(Reach(g, from_[g] + change[g]));
  }
  return rise;
}

std::vector<double> SoftScore::Slopes() const {
  std::vector<double> slopes(from_.size());
  std::vector<int32_t> step(from_.size());
  for (size_t g = 0; g < step.size(); ++g) {
    step[g] = 1;
    slopes[g] = Rise(step);
    step[g] = 0;
  }
  return slopes;
}

int64_t SoftScore::cost_of_rise() const {
  return std::ssize(from_) * (judge_.goal().kind == Goal::Kind::kWelfare ? 64 : 16);
}

}  // namespace fairseed
