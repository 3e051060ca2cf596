#include "lib/estimation/estimate.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/strings/str_cat.h"
#include "lib/base/status_macros.h"

namespace fairseed {
namespace {

// Three of these lie in each 5% tail of a distribution, and they show what the rest will cost. The
// pace of any samples is trusted for this many times as many.
constexpr int64_t kFewSamples = 64;
// Traced cascades are as many as half the first work pays for, up to this.
constexpr double kMostTraced = 2048;
// A half-width that the caller asks for gets this many samples, whatever they cost.
constexpr double kSamplesOnRequest = 1 << 21;

class Estimator {
 public:
  Estimator(const SampleSource& source, std::span<const NodeId> seeds,
            const EstimateOptions& options, const Control& control)
      : source_(source),
        seeds_(seeds.begin(), seeds.end()),
        options_(options),
        // An estimate gets a little time even if the steps before it have used up theirs.
        budget_(Budget::For(source.graph(), options.accuracy,
                            control.AtLeast(std::chrono::milliseconds(20)))),
        // Each flow has an interval for each group and for the total, and either may be shown.
        error_(options.accuracy.delta / 2 / (groups_.size() + 1)) {
    std::ranges::sort(seeds_);
  }

  absl::StatusOr<Reach> Run() {
    if (!options_.cascades) {  // First, so that a time limit takes the details before the reach.
      FS_RETURN_IF_ERROR(Extend(forward_, kFewSamples));
      FS_RETURN_IF_ERROR(Extend(forward_, budget_.first / WorkEach(forward_)));
    }
    Way traced{Flow::kForward, Purpose::kUncertainty, options_.detail};
    const bool apart = options_.campaigns && traced.detail.by_draw;
    traced.detail.singly = options_.campaigns && !apart;
    if (traced.detail.any()) FS_RETURN_IF_ERROR(Trace(traced, options_.finely_traced));
    FS_ASSIGN_OR_RETURN(Reach reach, options_.cascades ? CountAll() : Narrow());
    Way campaigns{Flow::kForward, Purpose::kCampaigns, {.singly = true, .own_draws = true}};
    if (apart) FS_RETURN_IF_ERROR(Trace(campaigns, /*finely=*/false));
    const Tally& single = apart ? campaigns.tally : traced.tally;
    if (single.samples >= kFewSamples)
      reach.campaigns = {.samples = single.samples, .single = single.single};
    reach.time_limited = cut_short_;
    if (forward_.tally.samples >= kFewSamples || !cut_short_)
      reach.cascade_gaps = GapPercentiles(forward_.tally);
    reach.traced = std::move(traced.tally);
    return reach;
  }

 private:
  struct Way {
    Flow flow;
    Purpose purpose;
    Detail detail;
    Tally tally;
    double ceiling = 1;
  };

  // Brings the tally to this many samples, or as near as the time allows.
  absl::Status Extend(Way& way, double samples) {
    const SampleRange range{way.flow, StreamKey(options_.random_seed, way.purpose),
                            way.tally.samples, static_cast<int64_t>(samples), way.detail};
    if (range.begin >= range.end || (cut_short_ && range.begin > 0)) return absl::OkStatus();
    budget_.control.Report("simulating", range.begin, options_.cascades.value_or(range.end));
    // A credible interval needs every draw, whatever the time.
    const bool timed = !way.detail.by_draw || range.begin > 0;
    FS_ASSIGN_OR_RETURN(
        const Tally more,
        source_.Count(seeds_, range, timed ? budget_.control : Control{budget_.control.stop}));
    way.tally += more;
    cut_short_ |= budget_.control.NoteCut(way.tally.samples < range.end);
    return absl::OkStatus();
  }

  // A reverse sample is a walk for each group, and until one is drawn is taken to be short.
  double WorkEach(const Way& way) const {
    const double visits = 1.0 * way.tally.visits / std::max<int64_t>(way.tally.samples, 1);
    return way.flow == Flow::kForward ? WorkOf(visits + groups_.size(), 1)
                                      : WorkOf(visits, groups_.size());
  }

  absl::Status Trace(Way& way, bool finely) {
    FS_RETURN_IF_ERROR(Extend(way, kFewSamples));
    const double each = WorkEach(way);
    const Budget standard = Budget::For(source_.graph(), kStandard, {});
    double cascades =
        std::clamp<double>(standard.first / 2 / each, kCascadesForChances, kMostTraced);
    if (finely) {
      cascades = std::clamp<double>(standard.usual / each, kCascadesForChances,
                                    kMostTraced * kPosteriorDraws / 2);
    } else if (each > kLargeCascade) {
      cascades = 0;  // Those vary little.
    }
    return Extend(way, std::floor(cascades / kPosteriorDraws) * kPosteriorDraws);
  }

  absl::StatusOr<Reach> CountAll() {
    const Tally& tally = forward_.tally;
    do {  // In rounds, to report progress.
      const int64_t next = std::max(2 * tally.samples, kFewSamples * kFewSamples);
      FS_RETURN_IF_ERROR(Extend(forward_, std::min(next, *options_.cascades)));
    } while (!cut_short_ && tally.samples < *options_.cascades);
    Reach reach = Summarize(tally, Flow::kForward, groups_, error_);
    reach.converged = tally.samples == *options_.cascades;
    return reach;
  }

  // The margin that a figure may have, at these estimates of it and of the total.
  double Allowed(double own, double total) const {
    // Seeds who reach no one in the audience are measured to a part of one person.
    const double level = total > 0 ? std::max(own, total) : 1.0 / groups_.people;
    return options_.half_width.value_or(options_.accuracy.epsilon * level);
  }

  // How many times wider than allowed the widest interval is.
  double Excess(const Reach& reach) const {
    const auto excess = [&](const Estimate& figure) {
      return (options_.half_width ? figure.half_width() : figure.margin()) /
             Allowed(figure.value, reach.total.value);
    };
    double most = excess(reach.total);
    for (size_t g = 0; g < groups_.size(); ++g) {
      if (groups_[g].measured()) most = std::max(most, excess(reach.groups[g]));
    }
    return most;
  }

  // In all, for this excess, going by what is `known`.
  double SamplesNeeded(const Way& way, const Reach& known, double excess) const {
    double needed = 1.25 * way.tally.samples;  // A smaller step is not worth a round.
    for (size_t g = 0; g < groups_.size(); ++g) {
      if (!groups_[g].measured()) continue;
      const double mean = known.groups[g].value;
      const double variance =
          way.flow == Flow::kReverse
              ? mean * (1 - mean)
              : Variance(way.tally.groups[g], way.tally.samples, groups_[g].weight());
      const double margin = excess * Allowed(mean, known.total.value);
      needed = std::max(needed, SamplesForMargin(variance, margin, error_, way.ceiling));
    }
    return needed;
  }

  double WorkLeft(const Way& way, const Reach& known, double excess) const {
    return (SamplesNeeded(way, known, excess) - way.tally.samples) * WorkEach(way);
  }

  // Where reach is low, most cascades would only serve to rule out a rare large one. A ceiling does
  // that in a few passes over the arcs, about as it takes to prepare them for reverse samples.
  absl::Status SeekCeiling() {
    const Reach known = Summarize(forward_.tally, Flow::kForward, groups_, error_);
    Way hoped = forward_;
    hoped.ceiling = 0;
    for (const Estimate& group : known.groups) hoped.ceiling += 2 * group.value;
    if (cut_short_ || options_.flow == Flow::kReverse ||
        WorkLeft(hoped, known, 1) >
            std::min(WorkLeft(forward_, known, 1) - preparing_, WorkLeft(reverse_, known, 1)))
      return absl::OkStatus();
    const absl::StatusOr<double> ceiling = source_.Ceiling(seeds_, budget_.control);
    cut_short_ = budget_.control.NoteCut(absl::IsDeadlineExceeded(ceiling.status()));
    forward_.ceiling = ceiling.value_or(1);
    return cut_short_ ? absl::OkStatus() : ceiling.status();
  }

  absl::StatusOr<Reach> Narrow() {
    if (options_.flow == Flow::kReverse) FS_RETURN_IF_ERROR(Extend(reverse_, kFewSamples));
    FS_RETURN_IF_ERROR(SeekCeiling());
    for (double enough = 1;;) {
      Reach reach = Summarize(forward_.tally, Flow::kForward, groups_, error_, forward_.ceiling);
      if (reverse_.tally.samples > 0) {
        Reach other = Summarize(reverse_.tally, Flow::kReverse, groups_, error_);
        if (options_.flow || Excess(other) < Excess(reach)) reach = std::move(other);
      }
      const auto work_left = [&](const Way& way) {
        const bool needless = way.tally.samples == 0 && forward_.ceiling < 1;
        return WorkLeft(way, reach, enough) + (needless ? preparing_ : 0);
      };
      if (!options_.half_width &&
          std::min(work_left(forward_), work_left(reverse_)) > budget_.usual)
        enough = 2;
      const bool reverse = options_.flow ? options_.flow == Flow::kReverse
                                         : work_left(reverse_) < work_left(forward_);
      Way& way = reverse ? reverse_ : forward_;
      const double most = std::clamp<double>(
          budget_.most / WorkEach(way), options_.half_width ? kSamplesOnRequest : 1, kMaxCascades);
      reach.converged = Excess(reach) <= enough;
      if (reach.converged || cut_short_ || way.tally.samples + 1 > most) return reach;
      const double trusted = kFewSamples * std::max<int64_t>(way.tally.samples, 1);
      FS_RETURN_IF_ERROR(
          Extend(way, std::min({SamplesNeeded(way, reach, enough) + 1, trusted, most})));
    }
  }

  const SampleSource& source_;
  const Groups& groups_ = source_.groups();
  std::vector<NodeId> seeds_;  // Ascending.
  const EstimateOptions& options_;
  const Budget budget_;
  const double error_;
  const double preparing_ = WorkOfPreparing(source_.graph());
  Way forward_{Flow::kForward, Purpose::kCascades};
  Way reverse_{Flow::kReverse, Purpose::kReverseEstimate};
  bool cut_short_ = false;
};

}  // namespace

absl::Status Validate(const EstimateOptions& options) {
  if (options.cascades && (*options.cascades < 1 || *options.cascades > kMaxCascades)) {
    return absl::InvalidArgumentError(absl::StrCat("the number of cascades is ", *options.cascades,
                                                   "; it must be 1 to ", kMaxCascades));
  }
  if (options.half_width && !(*options.half_width >= 1e-8 && *options.half_width <= 0.5)) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the intervals' half-width is ", *options.half_width, "; it must be 1e-8 to 0.5"));
  }
  return absl::OkStatus();
}

absl::StatusOr<Reach> EstimateReach(const SampleSource& source, std::span<const NodeId> seeds,
                                    const EstimateOptions& options, const Control& control) {
  FS_RETURN_IF_ERROR(Validate(options));
  return Estimator(source, seeds, options, control).Run();
}

}  // namespace fairseed
