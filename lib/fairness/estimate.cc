#include "lib/fairness/estimate.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "lib/base/status_macros.h"

namespace fairseed {
namespace {

constexpr int64_t kFirstCheckpoint = 1 << 10;
constexpr int kCheckpoints = 12;
constexpr int64_t kLastCheckpoint = kFirstCheckpoint << (kCheckpoints - 1);

constexpr uint64_t kManyVisits = 40'000'000;
constexpr uint64_t kEnoughVisits = 400'000'000;

// Where sampling is costly, a small group is not measured to a small part of one person.
double CostlyHalfWidth(const Group& group, double wanted) {
  return std::max(wanted, 0.25 / group.members.size());
}

// Compares the nodes that each flow would visit. It counts and does not time, so that every
// machine chooses alike, and it has samples of its own, so that the choice biases nothing.
absl::StatusOr<Flow> CheaperFlow(const Groups& groups, const EstimateOptions& options,
                                 const Sampler& sampler) {
  constexpr double kNegligibleVisits = 3e6;
  constexpr double kReverseVisitCost =
      1.5;  // Walks share fewer cache lines than a cascade's people.
  const uint64_t stream = StreamKey(options.random_seed, Purpose::kPilot);
  FS_ASSIGN_OR_RETURN(const Tally forward, sampler({Flow::kForward, stream, 0, 32}));
  const double reached = static_cast<double>(forward.visits) / forward.samples;
  const double width = WantedHalfWidth(
      options, static_cast<double>(forward.total.sum) / forward.samples / groups.weight);
  double cascades = 0;
  double needed = 0;  // Reverse samples.
  for (size_t group = 0; group < groups.size(); ++group) {
    if (!groups[group].measured()) continue;
    // Either interval is about 3.7 standard errors wide on each side, and never below 7 / samples.
    const double own = options.half_width ? width : CostlyHalfWidth(groups[group], width);
    const auto samples_for = [&](double variance) { return (14 * variance / own + 7) / own; };
    const uint64_t weight = groups[group].weight();
    const double mean = static_cast<double>(forward.groups[group].sum) / forward.samples / weight;
    cascades =
        std::max(cascades, samples_for(Variance(forward.groups[group], forward.samples, weight)));
    needed = std::max(needed, samples_for(mean * (1 - mean)));
  }
  const double forward_cost = cascades * reached;
  if (forward_cost < kNegligibleVisits) return Flow::kForward;

  FS_ASSIGN_OR_RETURN(const Tally reverse, sampler({Flow::kReverse, stream, 32, 32 + 512}));
  const double visits = static_cast<double>(reverse.visits) / reverse.samples +
                        2.0 * groups.size();  // And the walks' starts.
  return needed <= kLastCheckpoint && needed * visits * kReverseVisitCost < forward_cost
             ? Flow::kReverse
             : Flow::kForward;
}

// How many times wider than wanted the widest interval is.
double Excess(const Reach& reach, const Groups& groups, const EstimateOptions& options,
              uint64_t visits) {
  const double wanted = WantedHalfWidth(options, reach.total.value);
  if (options.half_width || visits < kManyVisits) return reach.half_width / wanted;
  double excess = reach.total.half_width() / wanted;
  for (size_t g = 0; g < groups.size(); ++g) {
    if (!groups[g].measured()) continue;
    excess = std::max(excess, reach.groups[g].half_width() / CostlyHalfWidth(groups[g], wanted));
  }
  return excess;
}

}  // namespace

absl::Status Validate(const EstimateOptions& options) {
  if (options.cascades && (*options.cascades < 1 || *options.cascades > kMaxCascades)) {
    return absl::InvalidArgumentError(absl::StrCat("the number of cascades is ", *options.cascades,
                                                   "; it must be 1 to ", kMaxCascades));
  }
  if (options.half_width && !(*options.half_width >= 1e-4 && *options.half_width <= 0.5)) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the intervals' half-width is ", *options.half_width, "; it must be 0.0001 to 0.5"));
  }
  return absl::OkStatus();
}

double WantedHalfWidth(const EstimateOptions& options, double total) {
  return options.half_width.value_or(std::clamp(0.02 * total, 0.0005, 0.002));
}

absl::StatusOr<Reach> EstimateReach(const Groups& groups, const EstimateOptions& options,
                                    const Sampler& sampler, const Control& control) {
  FS_RETURN_IF_ERROR(Validate(options));
  Flow flow = Flow::kForward;
  if (!options.cascades) {
    FS_ASSIGN_OR_RETURN(flow, options.flow ? *options.flow : CheaperFlow(groups, options, sampler));
  }
  const bool forward = flow == Flow::kForward;
  const uint64_t stream =
      StreamKey(options.random_seed, forward ? Purpose::kCascades : Purpose::kReverseEstimate);
  // A binomial interval holds at one checkpoint only, so the checkpoints share the error.
  const double error = (1 - kConfidence) / (forward ? 1 : kCheckpoints);
  const int64_t last = options.cascades.value_or(kLastCheckpoint);

  Tally tally;
  const auto start = std::chrono::steady_clock::now();
  for (int64_t checkpoint = kFirstCheckpoint;; checkpoint *= 2) {
    FS_RETURN_IF_ERROR(control.Check());
    FS_ASSIGN_OR_RETURN(const Tally more,
                        sampler({flow, stream, tally.samples, std::min(checkpoint, last)}));
    tally += more;
    Reach reach = Summarize(tally, flow, groups, error);
    const double excess = Excess(reach, groups, options, tally.visits);
    reach.converged = options.cascades || excess <= 1;
    const bool done = tally.samples == last || (!options.cascades && excess <= 1) ||
                      (!options.cascades && !options.half_width && tally.visits > kEnoughVisits);
    const auto now =
        std::chrono::steady_clock::now();  // The next round takes as long as all so far.
    reach.time_limited = !done && !options.cascades && now + (now - start) > control.time_limit;
    if (done || reach.time_limited) {
      if (!forward && groups.Steering().size() > 1) {
        FS_ASSIGN_OR_RETURN(const Tally cascades,
                            sampler({Flow::kForward, stream, last, last + 64}));
        reach.cascade_gaps = GapPercentiles(cascades);
      }
      return reach;
    }
    const double expected = std::min<double>(tally.samples * std::max(excess * excess, 2.0), last);
    control.Report("simulating", tally.samples,
                   options.cascades.value_or(static_cast<int64_t>(expected)));
  }
}

absl::StatusOr<std::vector<double>> EstimateContributions(uint64_t random_seed,
                                                          const Sampler& sampler) {
  constexpr int64_t kPilot = 64;
  const uint64_t stream = StreamKey(random_seed, Purpose::kContributions);
  FS_ASSIGN_OR_RETURN(const Tally pilot, sampler({Flow::kReverse, stream, 0, kPilot, true}));
  const int64_t samples = std::clamp<int64_t>(4'000'000 * kPilot / pilot.visits, 1 << 10, 1 << 18);
  FS_ASSIGN_OR_RETURN(const Tally tally,
                      sampler({Flow::kReverse, stream, kPilot, kPilot + samples, true}));
  std::vector<double> shares(tally.sole_hits.begin(), tally.sole_hits.end());
  for (double& share : shares) share /= samples;
  return shares;
}

}  // namespace fairseed
