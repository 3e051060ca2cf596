#include "lib/estimation/estimate.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "lib/base/status_macros.h"
#include "lib/estimation/precision.h"
#include "lib/estimation/timed_counter.h"

namespace fairseed {
namespace {

constexpr int64_t kFirstCheckpoint = 1 << 10;
// Reverse samples double from one checkpoint to the next.
constexpr int kReverseCheckpoints = 15;
constexpr int64_t kMostReverseSamples = kFirstCheckpoint << (kReverseCheckpoints - 1);
// A reverse estimate runs these too, for the percentiles of the gap: three lie in each 5% tail.
constexpr int64_t kCascadesForTheGap = 64;
// An estimate gets this much, some 20 ms, even if the steps before it have used up its time.
constexpr double kLeastVisits = 1e6;

struct Approach {
  Flow flow = Flow::kForward;
  int64_t first_checkpoint = kFirstCheckpoint;
};

// Compares the nodes that each flow would visit. It counts and does not time, so that every
// machine chooses alike, and it has samples of its own, so that the choice biases nothing.
absl::StatusOr<Approach> CheaperFlow(const Groups& groups, const Precision& precision,
                                     uint64_t random_seed, TimedCounter& pilot) {
  constexpr double kNegligibleVisits = 3e6;  // Some 50 ms, so there is little to save.
  // Walks share fewer cache lines than a cascade's people.
  constexpr double kReverseVisitCost = 1.5;
  const uint64_t stream = StreamKey(random_seed, Purpose::kPilot);
  FS_ASSIGN_OR_RETURN(const Tally forward, pilot.Run({Flow::kForward, stream, 0, 32}));
  const double reached = static_cast<double>(forward.visits) / forward.samples;
  const double total = static_cast<double>(forward.total.sum) / forward.samples / groups.weight;
  double cascades = 0;
  double needed = 0;  // Reverse samples.
  for (size_t group = 0; group < groups.size(); ++group) {
    if (!groups[group].measured()) continue;
    const uint64_t weight = groups[group].weight();
    const double mean = static_cast<double>(forward.groups[group].sum) / forward.samples / weight;
    const auto limits = precision.LimitsFor(groups[group], mean, total, /*costly=*/true);
    // Either interval is about 3.7 standard errors wide on each side, and never below 7 / samples.
    const double width = std::min(limits.half_width, limits.margin);
    const auto samples_for = [&](double variance) { return (14 * variance / width + 7) / width; };
    cascades =
        std::max(cascades, samples_for(Variance(forward.groups[group], forward.samples, weight)));
    needed = std::max(needed, samples_for(mean * (1 - mean)));
  }
  const double forward_cost = cascades * reached;
  // A margin of 5% takes at least 128 cascades.
  const Approach by_cascades{.first_checkpoint = static_cast<int64_t>(std::clamp<double>(
                                 precision.CostlyWork() / (reached + 1), 128, kFirstCheckpoint))};
  if (forward_cost < kNegligibleVisits || needed > kMostReverseSamples) return by_cascades;

  // A few walks show whether they are vast.
  const int64_t walks = std::max<int64_t>(1024 / groups.size(), 64);
  FS_ASSIGN_OR_RETURN(Tally reverse, pilot.Run({Flow::kReverse, stream, 32, 32 + 16}));
  if (needed * reverse.visits / reverse.samples > 64 * forward_cost) return by_cascades;
  FS_ASSIGN_OR_RETURN(reverse, pilot.Run({Flow::kReverse, stream, 48, 48 + walks}));
  const double visits = static_cast<double>(reverse.visits) / reverse.samples +
                        2.0 * groups.size();  // And the walks' starts.
  return needed * visits * kReverseVisitCost < forward_cost ? Approach{Flow::kReverse}
                                                            : by_cascades;
}

// A betting interval holds at every size, so the last rounds of cascades need not double. A width
// falls no faster than 1 / samples, so growing by the excess never overshoots much.
int64_t NextCheckpoint(Flow flow, int64_t samples, double excess) {
  const double factor = flow == Flow::kForward ? std::clamp(1.1 * excess, 1.25, 2.0) : 2;
  return static_cast<int64_t>(samples * factor);
}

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
  const Groups& groups = source.groups();
  const Precision precision(groups, options);
  const Control for_pilot = control.Within(0.25);
  TimedCounter pilot(source, seeds, for_pilot);
  Approach approach;
  if (!options.cascades) {
    FS_ASSIGN_OR_RETURN(approach, options.flow
                                      ? Approach{*options.flow}
                                      : CheaperFlow(groups, precision, options.random_seed, pilot));
  }
  const Flow flow = approach.flow;
  const bool forward = flow == Flow::kForward;
  const uint64_t stream =
      StreamKey(options.random_seed, forward ? Purpose::kCascades : Purpose::kReverseEstimate);
  Tally for_gaps;
  if (!forward && groups.Steering().size() > 1) {
    FS_ASSIGN_OR_RETURN(for_gaps, pilot.Run({Flow::kForward, stream, 0, kCascadesForTheGap}));
  }
  // A binomial interval holds at one checkpoint only, so the checkpoints share the error. One more
  // share is for a run that the time limit cuts short.
  const double error = (1 - kConfidence) / (forward ? 1 : kReverseCheckpoints + 1);
  const int64_t last = options.cascades.value_or(forward ? kMaxCascades : kMostReverseSamples);

  TimedCounter timed(source, seeds, control, options.rough ? 0 : kLeastVisits);
  Tally tally;
  for (int64_t checkpoint = approach.first_checkpoint;;) {
    FS_RETURN_IF_ERROR(control.Check());
    FS_ASSIGN_OR_RETURN(const Tally more,
                        timed.Run({flow, stream, tally.samples, std::min(checkpoint, last)}));
    tally += more;
    Reach reach = Summarize(tally, flow, groups, error, timed.cut_short());
    const double excess = options.cascades ? 2 : precision.Excess(reach, tally);
    reach.converged = options.cascades ? tally.samples == last : excess <= 1;
    if (reach.converged || timed.cut_short() || tally.samples == last ||
        (!options.cascades && precision.Room(tally) <= 1)) {
      reach.time_limited = timed.cut_short() || pilot.cut_short();
      const Tally& cascades = forward ? tally : for_gaps;
      reach.cascade_gaps = GapPercentiles(cascades);
      if (reach.time_limited && cascades.samples < kCascadesForTheGap) reach.cascade_gaps.clear();
      return reach;
    }
    // Beyond the costly work the limits widen, so a smaller step may do.
    const bool widens =
        !options.cascades && !options.half_width && tally.visits > precision.CostlyWork() / 2;
    checkpoint =
        NextCheckpoint(flow, tally.samples, widens ? std::sqrt(std::sqrt(excess)) : excess);
    const double expected = std::min<double>(tally.samples * std::max(excess * excess, 2.0), last);
    control.Report("simulating", tally.samples,
                   options.cascades.value_or(static_cast<int64_t>(expected)));
  }
}

}  // namespace fairseed
