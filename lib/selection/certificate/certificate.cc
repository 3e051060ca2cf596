#include "lib/selection/certificate/certificate.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/base/portable_math.h"
#include "lib/base/scheduler.h"
#include "lib/base/status_macros.h"
#include "lib/selection/certificate/relaxation.h"

namespace fairseed {
namespace {

class BoundFinder {
 public:
  // The bounds are tightest for a reach near `level`. One of them may be wrong with the probability
  // exp(-log_risk * its samples).
  BoundFinder(const SamplePool& pool, std::span<const NodeId> seeds, double level, double log_risk,
              const Control& control)
      : pool_(pool), seeds_(seeds), control_(control), log_risk_(log_risk) {
    // Chernoff's bound holds for any rate; this one makes it least at `level`.
    const double rate = std::min(std::sqrt(2 * log_risk_ / level), 2.0);
    const double scale = 1 - PortableExp(-rate);
    slope_ = rate / scale;
    offset_ = log_risk_ / scale;
  }

  // A bound on the sum of weights[g] * reach[g].
  double BestSum(const std::vector<double>& weights) const {
    return Descend(weights, [&](std::span<const double> covered) {
      return std::inner_product(weights.begin(), weights.end(), covered.begin(), 0.0);
    });
  }

  // A bound on the least reach[g] / targets[g], over the groups whose target is above 0. The
  // weights move toward the groups that the fractional choice leaves behind.
  // `mean` gets those of the later steps, on average.
  double BestMinimum(const std::vector<double>& targets,
                     std::vector<double>* mean = nullptr) const {
    std::vector<double> weights(targets.size());
    double steps = 0;
    const auto normalize = [&] {
      const double sum = std::inner_product(weights.begin(), weights.end(), targets.begin(), 0.0);
      for (double& weight : weights) weight /= sum;
    };
    for (size_t g = 0; g < targets.size(); ++g) {
      if (targets[g] > 0) weights[g] = std::sqrt(pool_.groups().share(g)) / targets[g];
    }
    normalize();
    std::vector<double> trend = weights;
    if (mean != nullptr) *mean = weights;
    return Descend(weights, [&](std::span<const double> covered) {
      const double level =
          std::inner_product(weights.begin(), weights.end(), covered.begin(), 1e-12);
      double lowest = level;
      for (size_t g = 0; g < targets.size(); ++g) {
        if (targets[g] > 0) lowest = std::min(lowest, covered[g] / targets[g]);
        const double lag = std::clamp(level * targets[g] / (covered[g] + 1e-12), 0.5, 2.0);
        // The choice answers late, so weights that only added up its lags would swing.
        trend[g] *= std::sqrt(std::sqrt(lag));
        weights[g] = trend[g] * lag * lag;
      }
      normalize();
      ++steps;
      for (size_t g = 0; mean != nullptr && g < targets.size(); ++g)
        (*mean)[g] = std::lerp((*mean)[g], weights[g], 3 / (steps + 2));
      return lowest;
    });
  }

  // A bound from below on the best group's reach, which the required seeds alone assure.
  double LeastBestGroup() const {
    const std::vector<Hits> hits = pool_.CountHits(pool_.rules().required);
    double best = 0;
    for (const size_t g : pool_.groups().Steering()) best = std::max(best, hits[g].share());
    return best - std::sqrt(log_risk_ / 2);  // Hoeffding's bound.
  }

 private:
  // assess(covered) returns the fractional choice's objective, and may change `weights`.
  template <typename Assess>
  double Descend(const std::vector<double>& weights, const Assess& assess) const {
    Relaxation relaxation(pool_, seeds_);
    // The steps end once the fractional choice itself comes this near the bound, or after about a
    // third of a second.
    constexpr double kCloseEnough = 0.012;
    const int64_t steps = std::clamp<int64_t>(
        200'000'000 * WorkPerTime(pool_.source().graph()) / relaxation.work(), 16, 150);
    double least = INFINITY;
    double margin = 0;
    for (int64_t step = 0; step < steps; ++step) {
      const double offset = offset_ * std::accumulate(weights.begin(), weights.end(), 0.0);
      const double most = relaxation.Step(weights);
      if (const double bound = slope_ * most + offset; bound < least) {
        least = bound;
        margin = offset;
        relaxation.KeepLastStep();
      }
      YieldCore();
      if (control_.stopped()) return INFINITY;
      if (control_.out_of_time() || assess(relaxation.covered()) >= (1 - kCloseEnough) * most)
        break;
    }
    return slope_ * relaxation.BoundForAll() + margin;
  }

  const SamplePool& pool_;
  std::span<const NodeId> seeds_;
  const Control& control_;
  const double log_risk_;
  // For fixed seeds, every group's reach is at most slope_ * its covered share + offset_.
  double slope_ = 1;
  double offset_ = 0;
};

// Any seeds cover no more than they and the sentinels would, if those came free.
SeedRules WithSentinels(SeedRules rules, std::span<const NodeId> sentinels) {
  rules.k += sentinels.size();
  rules.budget += rules.Cost(sentinels);
  rules.required.insert(rules.required.end(), sentinels.begin(), sentinels.end());
  std::ranges::sort(rules.required);
  return rules;
}

// The samples of the main bound, over all groups. With 32,000 hits, Chernoff's margin,
// sqrt(2 ln(100) / hits), is 1.7%. The relaxation also fits the noise of each seed's and each
// group's own hits. It never takes much more work than the selection did.
double SamplesForBound(const SamplePool& pilot, const Selection& selection, double level,
                       double times) {
  const double groups = pilot.groups().Steering().size();
  const double hits =
      std::max({32'000.0, 200.0 * selection.seeds.size(), 4000 * std::min(groups, 32.0)});
  const double costly = CostlyWork(pilot.source().graph()) * pilot.samples() / pilot.work();
  return std::min({times * hits / level, costly, times * 2 * selection.per_group * groups});
}

}  // namespace

absl::StatusOr<Certificate> Certify(const SampleSource& source, const OptimizerOptions& options,
                                    const Selection& selection, const Control& control) {
  const Groups& groups = source.groups();
  const Goal& goal = options.goal;
  const Judge judge(groups, goal);
  const SeedRules rules = WithSentinels(options.rules, selection.sentinels);
  const uint64_t stream = StreamKey(options.random_seed, Purpose::kCertificate);
  const double level = std::max(judge.Value(selection.reach), 1e-4);
  const double risk = 1 - kCertificateConfidence;
  std::vector<double> ones(groups.size());
  for (const size_t g : judge.steering()) ones[g] = 1;

  // A pilot with equally many samples for each group fixes the size and the weights of the sample.
  const Control for_pilot = control.Within(0.4);
  SamplePool pool(source, rules, SubKey(stream, kMaxGroups), std::vector<double>(groups.size(), 1));
  FS_RETURN_IF_ERROR(pool.Grow(std::min<int64_t>(selection.per_group, 64), for_pilot));
  double samples = SamplesForBound(pool, selection, level, 1);
  const auto by_group = [&](double at, const Control& within) {
    // Half of the error is for LeastBestGroup.
    return BoundFinder(pool, selection.seeds, at,
                       PortableLog(2 * groups.size() / risk) / pool.count(0), within);
  };
  std::vector<double> weights = ones;
  if (goal.kind != Goal::Kind::kMaximin) {
    std::vector<double> point = selection.reach;
    for (double& reach : point) reach += 1 / samples;
    weights = judge.Tangent(point);
  } else if (judge.steering().size() > 1) {
    FS_RETURN_IF_ERROR(pool.Grow(samples / 4 / groups.size(), for_pilot));
    // A loose bound is worth more samples.
    if (level < 0.88 * by_group(level, for_pilot).BestMinimum(ones, &weights))
      samples = SamplesForBound(pool, selection, level, 3);
  }

  // With samples in proportion to the weights, the weighted reach is one share of all samples.
  Certificate certificate;
  {
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    const int64_t for_each_unit = std::ceil(samples / sum);
    SamplePool weighted(source, rules, stream, weights);
    FS_RETURN_IF_ERROR(weighted.Grow(for_each_unit, control.Within(0.5)));
    for (size_t g = 0; g < groups.size(); ++g) weights[g] = 1.0 * weighted.count(g) / for_each_unit;
    const BoundFinder bounds(weighted, selection.seeds, level / sum,
                             -PortableLog(risk) / weighted.samples(), control);
    certificate.bound = std::min(bounds.BestSum(weights), 1.0);
  }
  // Only a target that the selection misses, or nearly, is worth the attempt.
  const auto in_doubt = [&](const Goal& part) {
    std::vector<double> low = selection.reach;
    for (double& reach : low) reach *= 0.99;
    return Judge(groups, part).Missed(low).largest > 0;
  };
  const bool floors_in_doubt = in_doubt({.floors = goal.floors});
  const bool bands_in_doubt = in_doubt({.bands = goal.bands}) && !options.rules.required.empty();
  if (floors_in_doubt || bands_in_doubt)
    FS_RETURN_IF_ERROR(
        pool.Grow(samples / std::max<size_t>(groups.size(), 2), control.Within(0.5)));
  if (floors_in_doubt) {
    certificate.floors_out_of_reach =
        by_group(std::ranges::max(goal.floors), control).BestMinimum(goal.floors) < 1;
  }
  if (bands_in_doubt) {
    const BoundFinder bounds = by_group(Judge(groups, {}).Value(selection.reach) + 1e-4, control);
    const double worst = bounds.BestMinimum(ones);
    const double best = bounds.LeastBestGroup();
    certificate.bands_out_of_reach = std::ranges::any_of(
        goal.bands, [&](const Band& band) { return worst < band.ratio * best - band.gap; });
  }
  FS_RETURN_IF_ERROR(control.Check());
  return certificate;
}

}  // namespace fairseed
