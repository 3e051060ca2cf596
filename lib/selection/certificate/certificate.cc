#include "lib/selection/certificate/certificate.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/base/scheduler.h"
#include "lib/base/status_macros.h"
#include "lib/estimation/estimate.h"
#include "lib/selection/certificate/relaxation.h"
#include "lib/selection/search/coverage.h"

namespace fairseed {
namespace {

constexpr double kRisk = 1 - kCertificateConfidence;
constexpr int64_t kPilotPart = 4;  // A pilot has this part of the samples, as has a second try.

double Dot(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

// By group, the sum of what each seed reaches alone, which is the least that walks count for them.
std::vector<double> ReachApart(const SamplePool& pool, std::span<const NodeId> seeds) {
  std::vector<bool> is_seed(pool.groups().num_nodes());
  for (const NodeId seed : seeds) is_seed[seed] = true;
  std::vector<double> reach = pool.reached_before();
  for (const SampleBlock& block : pool.blocks()) {
    double hits = std::ranges::count_if(block.nodes, [&](NodeId node) { return is_seed[node]; });
    for (const auto& [node, count] : block.singles) hits += is_seed[node] ? count : 0;
    reach[block.group] += hits / pool.count(block.group);
  }
  return reach;
}

class Certifier {
 public:
  Certifier(const SampleSource& source, const OptimizerOptions& options, const Selection& selection,
            const Control& control, const SamplePool* chosen_on)
      : source_(source),
        options_(options),
        selection_(selection),
        forward_(chosen_on != nullptr && chosen_on->all_forward() ? chosen_on : nullptr),
        budget_(Budget::For(source.graph(), options.accuracy,
                            {control.stop, {}, control.time_limit, control.latch})),
        rules_(WithFreeSeeds(options.rules, selection.sentinels)),
        pilot_(NewPool(std::vector<double>(groups_.size(), 1))) {}

  absl::StatusOr<Certificate> Run() {
    const Judge judge(groups_, options_.goal);
    if (forward_ == nullptr) FS_RETURN_IF_ERROR(SizeSamples());
    std::vector<double> ones(groups_.size());
    for (const size_t g : judge.steering()) ones[g] = 1;
    std::vector<double> point = selection_.reach;
    for (double& reach : point)
      reach += 1 / (forward_ != nullptr ? selection_.per_group : samples_);
    std::vector<double> weights = judge.objective().Supergradient(point);
    if (judge.objective().IsWorstGroup() && judge.steering().size() > 1) {
      FS_ASSIGN_OR_RETURN(weights, Balance(ones));
    }
    Certificate certificate;
    FS_ASSIGN_OR_RETURN(certificate.bound, BoundOn(weights));
    certificate.bound = std::min(certificate.bound, 1.0);
    FS_RETURN_IF_ERROR(Forgive(JudgeTargets(ones, certificate)));
    FS_RETURN_IF_ERROR(control_.Check());
    return certificate;
  }

 private:
  // Each has samples of its own, so that their number does not depend on them.
  SamplePool NewPool(std::vector<double> portions) {
    const uint64_t stream = StreamKey(options_.random_seed, Purpose::kCertificate);
    return {source_, rules_, SubKey(stream, pools_++), std::move(portions)};
  }

  // The selection has found how many samples it takes for seeds to fit little of their noise. In a
  // sum over the groups their errors partly cancel.
  absl::Status SizeSamples() {
    FS_RETURN_IF_ERROR(pilot_.Grow(std::min(selection_.per_group, kFirstSamples), control_));
    samples_ =
        std::min(selection_.per_group * std::sqrt(groups_.Steering().size()),
                 pilot_.samples() * std::min(budget_.usual / 2 / pilot_.work(), pilot_.Headroom()));
    return absl::OkStatus();
  }

  // The certificate can do without samples that are too late or too large.
  absl::Status Forgive(const absl::Status& status) const {
    const bool late = control_.NoteCut(absl::IsDeadlineExceeded(status));
    return late || absl::IsResourceExhausted(status) ? absl::OkStatus() : status;
  }

  // Steps until the fractional choice comes near the least bound, or half the budget is
  // spent. assess(covered) returns that choice's objective, and may change `weights`.
  template <typename Assess>
  Witness Descend(const SamplePool& pool, const std::vector<double>& weights,
                  const Assess& assess) const {
    Relaxation relaxation(pool, selection_.seeds);
    const double steps = kStepsOfAVisit * budget_.usual / 2 / relaxation.work();
    double least = INFINITY;
    for (int step = 0; step < std::max<double>(steps, kFirstSamples); ++step) {
      const double most = relaxation.Step(weights);
      if (most < least) relaxation.KeepLastStep();
      least = std::min(least, most);
      YieldCore();
      if (control_.stopped() || control_.out_of_time() ||
          assess(relaxation.covered()) >= (1 - options_.accuracy.epsilon / 4) * least)
        break;
    }
    return relaxation.KeptWitness();
  }

  // Weights with w . targets = 1, for a bound on the least reach[g] / targets[g]. They move toward
  // the groups that the fractional choice leaves behind.
  absl::StatusOr<std::vector<double>> Balance(const std::vector<double>& targets) {
    if (forward_ == nullptr) {
      FS_RETURN_IF_ERROR(
          Forgive(pilot_.Grow(samples_ / kPilotPart / groups_.size(), control_.Within(0.5))));
    }
    std::vector<double> weights(targets.size());
    const auto normalize = [&] {
      const double sum = Dot(weights, targets);
      for (double& weight : weights) weight /= sum;
    };
    for (size_t g = 0; g < targets.size(); ++g) {
      if (targets[g] > 0) weights[g] = std::sqrt(groups_.share(g)) / targets[g];
    }
    normalize();
    std::vector<double> trend = weights;
    std::vector<double> mean = weights;  // Of the later steps.
    double steps = 0;
    const double one = 1.0 / (forward_ != nullptr ? selection_.per_group : pilot_.samples());
    Descend(forward_ != nullptr ? *forward_ : pilot_, weights,
            [&](std::span<const double> covered) {
              const double level = Dot(weights, covered) + one;
              double lowest = level;
              for (size_t g = 0; g < targets.size(); ++g) {
                if (targets[g] > 0) lowest = std::min(lowest, covered[g] / targets[g]);
                const double lag = std::clamp(level * targets[g] / (covered[g] + one), 0.5, 2.0);
                // The choice answers late, so weights that only added up its lags would swing.
                trend[g] *= std::sqrt(std::sqrt(lag));
                weights[g] = trend[g] * lag * lag;
              }
              normalize();
              ++steps;
              for (size_t g = 0; g < targets.size(); ++g)
                mean[g] = std::lerp(mean[g], weights[g], 3 / (steps + 2));
              return lowest;
            });
    return mean;
  }

  // On weights . reach. Walks cost far less than samples, and will do unless they are loose.
  absl::StatusOr<double> BoundOn(const std::vector<double>& weights, double risk = kRisk) {
    if (forward_ == nullptr) return BoundBySamples(weights, risk);
    const double epsilon = options_.accuracy.epsilon;
    const double tight = (1 + 3 * epsilon) * Dot(weights, selection_.reach);
    double by_walks = INFINITY;
    if (Dot(weights, ReachApart(*forward_, selection_.seeds)) <= tight) {
      FS_ASSIGN_OR_RETURN(by_walks, WalkBound(*forward_, weights, epsilon / 4, control_));
    }
    if (by_walks <= tight) return by_walks;
    FS_RETURN_IF_ERROR(SizeSamples());
    FS_ASSIGN_OR_RETURN(const double by_samples, BoundBySamples(weights, risk));
    return std::min(by_walks, by_samples);
  }

  // If its samples cannot be had, it tries fewer.
  absl::StatusOr<double> BoundBySamples(const std::vector<double>& weights, double risk) {
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double samples = samples_;; samples /= kPilotPart) {
      const int64_t for_each_unit = std::ceil(samples / sum);
      SamplePool pool = NewPool(weights);
      if (const absl::Status status = pool.Grow(for_each_unit, control_.Within(0.5));
          !status.ok()) {
        FS_RETURN_IF_ERROR(samples > samples_ / kFirstSamples / kPilotPart ? Forgive(status)
                                                                           : status);
        continue;
      }
      std::vector<double> counts(groups_.size());
      for (size_t g = 0; g < counts.size(); ++g) counts[g] = pool.count(g);
      const Witness witness = Descend(pool, counts, std::bind_front(Dot, counts));
      return VerifiedBound(pool, witness, Dot(counts, selection_.reach) + 1, risk) / for_each_unit;
    }
  }

  // Only a target that the selection misses, or nearly, is worth the attempt.
  absl::Status JudgeTargets(const std::vector<double>& ones, Certificate& certificate) {
    const Goal& goal = options_.goal;
    std::vector<double> low = selection_.reach;
    for (double& reach : low) reach *= 1 - kRisk;
    if (Judge(groups_, {.floors = goal.floors}).Missed(low).largest > 0) {
      FS_ASSIGN_OR_RETURN(const std::vector<double> weights, Balance(goal.floors));
      FS_ASSIGN_OR_RETURN(const double bound, BoundOn(weights));
      certificate.floors_out_of_reach = bound < 1;
    }
    const std::vector<NodeId>& required = options_.rules.required;
    if (required.empty() || Judge(groups_, {.bands = goal.bands}).Missed(low).largest == 0)
      return absl::OkStatus();
    // The best group has at least what the required seeds give it. The two bounds share the risk.
    FS_ASSIGN_OR_RETURN(const std::vector<double> weights, Balance(ones));
    FS_ASSIGN_OR_RETURN(const double worst, BoundOn(weights, kRisk / 2));
    const EstimateOptions options{~options_.random_seed, {options_.accuracy.epsilon, kRisk / 2}};
    FS_ASSIGN_OR_RETURN(const Reach assured, EstimateReach(source_, required, options, control_));
    certificate.bands_out_of_reach = std::ranges::any_of(goal.bands, [&](const Band& band) {
      return worst < band.ratio * assured.groups[assured.best].low - band.gap;
    });
    return absl::OkStatus();
  }

  const SampleSource& source_;
  const Groups& groups_ = source_.groups();
  const OptimizerOptions& options_;
  const Selection& selection_;
  const SamplePool* const forward_;  // The selection's samples, if they are all forward.
  const Budget budget_;
  const Control& control_ = budget_.control;
  const SeedRules rules_;  // Any seeds cover no more than they and the sentinels would.
  int pools_ = 0;
  SamplePool pilot_;    // With equally many samples for each group.
  double samples_ = 0;  // Of a bound, over all groups.
};

}  // namespace

absl::StatusOr<Certificate> Certify(const SampleSource& source, const OptimizerOptions& options,
                                    const Selection& selection, const Control& control,
                                    const SamplePool* chosen_on) {
  return Certifier(source, options, selection, control, chosen_on).Run();
}

}  // namespace fairseed
