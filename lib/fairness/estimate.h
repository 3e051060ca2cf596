// Decides how to sample and when to stop.
#ifndef FAIRSEED_LIB_FAIRNESS_ESTIMATE_H_
#define FAIRSEED_LIB_FAIRNESS_ESTIMATE_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/control.h"
#include "lib/base/random.h"
#include "lib/diffusion/tally.h"
#include "lib/fairness/reach.h"

namespace fairseed {

inline constexpr double kConfidence = 0.95;
inline constexpr int64_t kMaxCascades = 1'000'000'000;

struct EstimateOptions {
  uint64_t random_seed = kDefaultRandomSeed;
  std::optional<int64_t> cascades;  // Run exactly this many forward cascades.
  // Otherwise stop once no interval is wider than twice this. If not set: 2% of the total reach,
  // kept between 0.0005 and 0.002. Then, once the samples have visited 40 million nodes, a group
  // needs no better than a quarter of a person, and at 400 million sampling ends.
  std::optional<double> half_width;
  std::optional<Flow> flow;  // If not set, the one that a pilot run finds cheaper.
};

absl::Status Validate(const EstimateOptions& options);

// The half-width that `options` ask for, given the total reach.
double WantedHalfWidth(const EstimateOptions& options, double total);

// Runs the samples of a range, wherever it likes.
using Sampler = std::function<absl::StatusOr<Tally>(const SampleRange&)>;

// Doubles the samples from 2^10 until the intervals are narrow enough, to a cap of 2^21, or until
// the next round would pass the time limit.
// All the intervals hold together with probability kConfidence, this stopping rule included.
absl::StatusOr<Reach> EstimateReach(const Groups& groups, const EstimateOptions& options,
                                    const Sampler& sampler, const Control& control = {});

// [seed][group]: the share of the group that would go unreached without that seed. It takes as many
// reverse samples, from 2^10 to 2^18, as visit about four million nodes.
absl::StatusOr<std::vector<double>> EstimateContributions(uint64_t random_seed,
                                                          const Sampler& sampler);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_FAIRNESS_ESTIMATE_H_
