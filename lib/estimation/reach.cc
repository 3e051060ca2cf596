#include "lib/estimation/reach.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "lib/sampling/sample_source.h"

namespace fairseed {
namespace {

Estimate ByBetting(const Moments& count, int64_t samples, size_t size, double error,
                   double ceiling) {
  const double mean = static_cast<double>(count.sum) / samples / size;
  if (mean >= ceiling) ceiling = 1;
  Estimate estimate =
      BettingInterval(samples, mean, Variance(count, samples, size), error, ceiling);
  if (ceiling < 1) estimate.high = std::min(estimate.high + kExcessOverCeiling * ceiling, 1.0);
  return estimate;
}

Estimate WeightedMean(const std::vector<Estimate>& estimates, const Groups& groups) {
  Estimate sum{.high = 0};
  for (size_t group = 0; group < groups.size(); ++group) {
    sum.value += groups.share(group) * estimates[group].value;
    sum.low += groups.share(group) * estimates[group].low;
    sum.high += groups.share(group) * estimates[group].high;
  }
  return {std::min(sum.value, 1.0), sum.low, std::min(sum.high, 1.0)};
}

}  // namespace

double Variance(const Moments& count, int64_t samples, size_t size) {
  const absl::uint128 spread = count.squares * samples - absl::uint128(count.sum) * count.sum;
  const double scale = static_cast<double>(samples) * size;
  return static_cast<double>(spread) / scale / scale;
}

Reach Summarize(const Tally& tally, Flow flow, const Groups& groups, double error, double ceiling) {
  Reach reach;
  reach.flow = flow;
  reach.samples = tally.samples;
  const bool forward = flow == Flow::kForward;
  for (size_t g = 0; g < groups.size(); ++g) {
    reach.groups.push_back(ByBetting(tally.groups[g], tally.samples,
                                     forward ? groups[g].weight() : 1, error,
                                     groups[g].measured() ? ceiling : 1));
  }
  reach.total = forward ? ByBetting(tally.total, tally.samples, groups.weight, error, ceiling)
                        : WeightedMean(reach.groups, groups);
  static_cast<Disparity&>(reach) = DisparityOf(reach.groups, groups.Steering());
  return reach;
}

std::vector<float> ChancesOf(const Tally& tally, size_t nodes, std::span<const NodeId> reached) {
  std::vector<float> chances(nodes);
  for (const auto& [node, hits] : tally.person_hits)
    chances.at(node) = static_cast<float>(1.0 * hits / tally.samples);
  for (const NodeId node : reached) chances[node] = 1;
  return chances;
}

std::vector<double> ContributionsOf(const Tally& traced, const Groups& groups, bool in_groups) {
  std::vector<double> shares(traced.sole_hits.size());
  for (size_t i = 0; i < shares.size(); ++i) {
    const double weight = in_groups ? groups[i % groups.size()].weight() : groups.weight;
    shares[i] = traced.sole_hits[i] / weight / traced.samples;
  }
  return shares;
}

std::vector<double> GapPercentiles(const Tally& tally) {
  constexpr std::array kPercents = {5, 50, 95};
  std::vector<double> gaps;
  int64_t so_far = 0;
  for (const auto& [bin, cascades] : std::views::reverse(tally.gaps)) {
    so_far += cascades;
    while (gaps.size() < kPercents.size() &&
           100 * so_far >= kPercents[gaps.size()] * tally.samples) {
      gaps.push_back(GapOfBin(bin));
    }
  }
  return gaps;
}

}  // namespace fairseed
