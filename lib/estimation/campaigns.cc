#include "lib/estimation/campaigns.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace fairseed {

std::pair<double, double> CampaignRange(std::span<const uint32_t> values) {
  // A further value falls below the i-th of n with the probability i / (n + 1).
  const size_t beyond = std::max<size_t>((values.size() + 11) / 20, 1) - 1;
  return {values[beyond], values[values.size() - 1 - beyond]};
}

double PercentileOf(double value, std::span<const uint32_t> values) {
  const auto [first, last] =
      std::ranges::equal_range(values, static_cast<uint32_t>(std::llround(value)));
  return 50.0 * ((first - values.begin()) + (last - values.begin())) / values.size();
}

std::vector<ByThen> CurveOf(const Tally& traced, double deadline) {
  constexpr double kWeek = 7 * 86'400;
  const double all = std::reduce(traced.time_hits.begin(), traced.time_hits.end());
  std::vector<ByThen> curve;
  double so_far = 0;
  for (size_t i = 0; all > 0 && i < kCurveSeconds.size(); ++i) {
    so_far += traced.time_hits[i];
    curve.push_back({std::min(kCurveSeconds[i], deadline), so_far / all});
    if (kCurveSeconds[i] >= deadline || (kCurveSeconds[i] >= kWeek && so_far >= 0.999 * all)) break;
  }
  return curve;
}

double ShareInTime(std::span<const ByThen> curve, const Delays& delays, double deadline) {
  double sum = 0;
  ByThen before{0, 0};
  for (const ByThen& point : curve) {
    const double left = deadline - (before.seconds + point.seconds) / 2;
    sum += (point.share - before.share) * delays.ShareBefore(1e6 * left);
    before = point;
  }
  return sum;
}

}  // namespace fairseed
