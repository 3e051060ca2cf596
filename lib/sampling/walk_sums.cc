#include "lib/sampling/walk_sums.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "lib/base/huge_pages.h"
#include "lib/base/parallel.h"
#include "lib/base/status_macros.h"
#include "lib/base/top_scores.h"

namespace fairseed {

std::vector<float> OneArcFurther(const Adjacency& out, const SampledProbabilities& probabilities,
                                 std::span<const float> own, std::span<const float> onward) {
  std::vector<float> sums = HugeVector<float>(own.size());
  ParallelRanges(sums.size(), [&](size_t begin, size_t end) {
    for (NodeId node = begin; node < end; ++node) {
      double sum = 0;
      if (probabilities.by_arc.empty()) {
        for (const NodeId target : out[node]) sum += onward[target];
        sum *= probabilities.uniform;
      } else {
        const uint32_t* width = probabilities.by_arc.data() + out.offsets[node];
        for (const NodeId target : out[node]) sum += static_cast<float>(*width++) * onward[target];
        sum *= SampledProbabilities::kUnit;
      }
      sums[node] = static_cast<float>(own[node] + sum);
    }
  });
  for (const NodeId node : probabilities.options.reached) sums[node] = 0;
  return sums;
}

// Iterates from below, and overshoots by the slack so that the inequality comes to hold. Under a
// hop limit each pass serves those who are that many hops from the limit, and e covers all the
// passes.
absl::StatusOr<WalkSums> SumWalks(const Adjacency& out, const SampledProbabilities& probabilities,
                                  std::span<const float> own, const WalkOptions& options,
                                  const Control& control) {
  constexpr uint32_t kMostPasses = 32;
  // Without this, someone who is worth nothing would never get ahead.
  const double least = options.slack * std::accumulate(own.begin(), own.end(), 0.0) / own.size();
  std::vector<float> sums(own.begin(), own.end());
  std::vector<float> onward = HugeVector<float>(own.size());
  std::vector<float> excess(own.size());
  WalkSums found;
  double last_rise = INFINITY;
  for (uint32_t pass = 0;; ++pass) {
    found.capped = sums;
    options.cap(found.capped);
    float largest = 0;
    for (size_t node = 0; node < sums.size(); ++node) {
      largest = std::max(largest, found.capped[node]);
      excess[node] = std::max(excess[node], sums[node] - found.capped[node]);
    }
    if (pass == probabilities.options.hop_limit()) break;
    FS_RETURN_IF_ERROR(control.Check());
    if (control.out_of_time()) return absl::DeadlineExceededError("out of time");
    const float steep = largest > 0 ? options.tilt / largest : 0;
    std::ranges::transform(found.capped, onward.begin(),
                           [&](float z) { return z * (1 + steep * z); });
    const std::vector<float> next = OneArcFurther(out, probabilities, own, onward);
    if (std::ranges::equal(next, sums, std::less_equal())) break;
    double sum = 0;
    double rise = 0;
    for (size_t node = 0; node < next.size(); ++node) {
      const auto ahead = static_cast<float>(next[node] * (1 + options.slack) + least);
      rise += ahead - std::exchange(sums[node], ahead);
      sum += ahead;
    }
    // The first passes tell little, as a walk's later steps are more often from hubs.
    double left = rise;
    for (uint32_t later = pass; later < kMostPasses; ++later) left *= rise / last_rise;
    if (pass == kMostPasses || (pass > 1 && !(left <= options.slack * sum))) return WalkSums();
    last_rise = std::max(rise, least);
  }
  found.excess = std::accumulate(excess.begin(), excess.end(), 0.0);
  return found;
}

// Let X be what a cascade is worth, and t = 1 / the largest z. A branching process, in which every
// live arc brings a new person, reaches no less. As exp(t z) - 1 <= t z (1 + 0.72 t z), that tilt
// gives E exp(t X) <= exp(t Y), with Y the bound on the mean. So X exceeds Y + 7 / t by at most
// exp(-8) / t on average.
absl::StatusOr<double> LocalSource::Ceiling(std::span<const NodeId> seeds,
                                            const Control& control) const {
  constexpr double kSlack = 0.1;  // The ceiling need not be tight.
  static_assert(3.36e-4 / 7 < kExcessOverCeiling);
  FS_ASSIGN_OR_RETURN(const SampledProbabilities sampled, probabilities());
  if (sampled.options.model != Model::kIndependentCascade) return 1;
  std::vector<float> own(graph().num_nodes());
  ParallelFor(own.size(), [&](NodeId node) {
    groups().ForEachShare(node, [&](GroupId g, uint32_t weight) {
      const double share = groups()[g].measured() ? 1.0 * weight / groups()[g].weight() : 0;
      own[node] = std::max<float>(
          {own[node], static_cast<float>(share), 1.0F * groups().WeightOf(node) / groups().weight});
    });
  });
  const auto cap = [&](std::span<float> sums) {
    TopScores top(seeds.size() + 7);
    for (NodeId node = 0; node < sums.size(); ++node) top.Offer(sums[node], node);
    const auto most = static_cast<float>(top.threshold());
    for (const NodeId node : most > 0 ? top.items() : std::vector<NodeId>()) sums[node] = most;
  };
  FS_ASSIGN_OR_RETURN(const WalkSums sums,
                      SumWalks(graph().out(), sampled, own, {kSlack, cap, 0.72F}, control));
  if (sums.capped.empty()) return 1;
  double ceiling = sums.excess + 7 * std::ranges::max(sums.capped);
  for (const NodeId node : seeds) ceiling += sums.capped[node];
  for (const NodeId node : sampled.options.reached) ceiling += own[node];
  return std::min(ceiling, 1.0);
}

}  // namespace fairseed
