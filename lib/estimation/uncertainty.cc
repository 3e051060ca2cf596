#include "lib/estimation/uncertainty.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "lib/base/portable_math.h"

namespace fairseed {
namespace {

// Student's 97.5th percentile for that many draws, times the root of 1 + 1 / draws.
constexpr double kPredictionQuantile = 2.07;
static_assert(kPosteriorDraws == 32);

// Turns the means of each draw's cascades into what that draw would give without their noise, as
// an analysis of variance tells it. They give only the spread around the estimate, which is finer.
void Denoise(std::vector<double>& means, double variance_of_cascades, double cascades_each,
             double estimate) {
  double mean = 0;
  double variance = 0;
  for (const double one : means) mean += one / means.size();
  for (const double one : means) variance += (one - mean) * (one - mean) / (means.size() - 1);
  const double noise = std::max(variance_of_cascades - variance, 0.0) / (cascades_each - 1);
  // Where noise is most of it, the difference is too unsure to go by.
  const double kept = variance > 0 ? std::sqrt(std::max(1 - noise / variance, 0.25)) : 0;
  for (double& one : means) one = estimate * (mean > 0 ? 1 + kept * (one / mean - 1) : 1);
}

}  // namespace

Reach WidenByDraws(const Reach& reach, const Groups& groups) {
  const Tally& traced = reach.traced;
  std::vector<Reach> draws(kPosteriorDraws);
  // By group, and then for the total.
  std::vector<std::vector<double>> means(groups.size() + 1);
  for (size_t first = 0; first < traced.draw_hits.size(); first += groups.size() + 1) {
    const double cascades = traced.draw_hits[first + groups.size()];
    double total = 0;
    for (size_t g = 0; g < groups.size(); ++g)
      total += groups.share(g) *
               means[g].emplace_back(traced.draw_hits[first + g] / cascades / groups[g].weight());
    means.back().push_back(total);
  }
  const double each = 1.0 * traced.samples / draws.size();
  for (size_t g = 0; g < groups.size(); ++g) {
    Denoise(means[g], Variance(traced.groups[g], traced.samples, groups[g].weight()), each,
            reach.groups[g].value);
  }
  Denoise(means.back(), Variance(traced.total, traced.samples, groups.weight), each,
          reach.total.value);
  for (size_t d = 0; d < draws.size(); ++d) {
    for (size_t g = 0; g < groups.size(); ++g) draws[d].groups.push_back({means[g][d]});
    draws[d].total.value = means.back()[d];
    static_cast<Disparity&>(draws[d]) = DisparityOf(draws[d].groups, groups.Steering());
  }

  Reach wide = reach;
  // `offset` keeps a value of 0 finite.
  const auto widen = [&](const auto& of, double offset) {
    Estimate& estimate = std::invoke(of, wide);
    double mean = 0;
    double squares = 0;
    for (Reach& draw : draws) {
      const double value = PortableLog(std::invoke(of, draw).value + offset);
      mean += value / draws.size();
      squares += value * value;
    }
    const double variance =
        std::max(squares - mean * mean * draws.size(), 0.0) / (draws.size() - 1);
    const double margin = kPredictionQuantile * std::sqrt(variance);
    estimate.low = std::clamp(PortableExp(mean - margin) - offset, 0.0, estimate.low);
    estimate.high = std::clamp(PortableExp(mean + margin) - offset, estimate.high, 1.0);
  };
  const double person = 1.0 / groups.people;
  widen(&Reach::total, person);
  for (size_t g = 0; g < groups.size(); ++g)
    widen([g](Reach& of) -> Estimate& { return of.groups[g]; }, person);
  widen(&Reach::least, person);
  for (const size_t g : groups.Steering())  // The least is no more than any one.
    wide.least.high = std::min(wide.least.high, std::max(wide.groups[g].high, reach.least.high));
  // A gap can lie on either side of a tie, so its scale is set by the reach.
  widen(&Reach::gap, person + reach.total.value);
  widen(&Reach::ratio, 1);
  return wide;
}

}  // namespace fairseed
