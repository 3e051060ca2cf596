#include "lib/fairness/reach.h"

#include <algorithm>

namespace fairseed {
namespace {

Estimate FromCascades(const Moments& count, int64_t samples, size_t size, double error) {
  const double mean = static_cast<double>(count.sum) / samples / size;
  return BettingInterval(samples, mean, Variance(count, samples, size), error);
}

// Each partition's groups add up to the total; this is the mean over the partitions.
Estimate WeightedMean(const std::vector<Estimate>& estimates, const Groups& groups) {
  Estimate sum{.high = 0};
  for (size_t group = 0; group < groups.size(); ++group) {
    const auto size = static_cast<double>(groups[group].members.size());
    sum.value += size * estimates[group].value;
    sum.low += size * estimates[group].low;
    sum.high += size * estimates[group].high;
  }
  const auto people = static_cast<double>(groups.num_nodes() * groups.partitions.size());
  return {sum.value / people, sum.low / people, sum.high / people};
}

// The gap is the largest difference between two groups, so its interval follows from theirs.
void AddDisparity(const Groups& groups, Reach& reach) {
  std::vector<size_t> steering;
  for (size_t group = 0; group < groups.size(); ++group) {
    if (groups[group].steers) steering.push_back(group);
  }
  const auto value = [&](size_t group) { return reach.groups[group].value; };
  reach.worst = std::ranges::min(steering, {}, value);
  reach.best = std::ranges::max(steering, {}, value);
  reach.gap = {.value = value(reach.best) - value(reach.worst), .low = 0, .high = 0};
  reach.half_width = reach.total.half_width();
  for (const size_t a : steering) {
    reach.half_width = std::max(reach.half_width, reach.groups[a].half_width());
    for (const size_t b : steering) {
      if (a == b) continue;
      reach.gap.low = std::max(reach.gap.low, reach.groups[a].low - reach.groups[b].high);
      reach.gap.high = std::max(reach.gap.high, reach.groups[a].high - reach.groups[b].low);
    }
  }
}

}  // namespace

double Variance(const Moments& count, int64_t samples, size_t size) {
  const absl::uint128 spread = count.squares * samples - absl::uint128(count.sum) * count.sum;
  const double scale = static_cast<double>(samples) * size;
  return static_cast<double>(spread) / scale / scale;
}

Reach Summarize(const Tally& tally, Flow flow, const Groups& groups, double error) {
  Reach reach{.flow = flow, .samples = tally.samples};
  const bool own_total = flow == Flow::kForward && groups.size() > 1;
  const double share = error / (groups.size() + own_total);
  for (size_t group = 0; group < groups.size(); ++group) {
    const Moments& count = tally.groups[group];
    reach.groups.push_back(
        flow == Flow::kForward
            ? FromCascades(count, tally.samples, groups[group].members.size(), share)
            : BinomialInterval(tally.samples, count.sum, share));
  }
  reach.total = own_total ? FromCascades(tally.visits, tally.samples, groups.num_nodes(), share)
                          : WeightedMean(reach.groups, groups);
  AddDisparity(groups, reach);
  return reach;
}

}  // namespace fairseed
