// Estimates the reach of some seeds, and decides how to sample and when to stop.
//
// Reach is counted by cascades or by reverse samples, whichever has less work left to do. Where
// cascades are small, a ceiling on their size makes few of them enough. Sampling
// stops when no margin exceeds epsilon times its own estimate, or times the total reach if that is
// more. Past the usual budget, twice that will do. One pass of traced cascades gives all other
// figures. It adds nothing to the count, so the same seeds get the same reach whatever else is
// asked.
#ifndef FAIRSEED_LIB_ESTIMATION_ESTIMATE_H_
#define FAIRSEED_LIB_ESTIMATION_ESTIMATE_H_

#include <cstdint>
#include <optional>
#include <span>

#include "absl/status/statusor.h"
#include "lib/base/random.h"
#include "lib/estimation/budget.h"
#include "lib/estimation/reach.h"
#include "lib/sampling/sample_source.h"

namespace fairseed {

inline constexpr int64_t kMaxCascades = 1'000'000'000;
// This many tell a chance of 0.3% from one of 3% nine times in ten. So many are traced, unless each
// reaches over kLargeCascade people.
inline constexpr int64_t kCascadesForChances = 256;
inline constexpr double kLargeCascade = 20'000;

struct EstimateOptions {
  uint64_t random_seed = kDefaultRandomSeed;
  Accuracy accuracy;
  // Either replaces the rule for stopping.
  std::optional<int64_t> cascades;   // Run exactly this many.
  std::optional<double> half_width;  // Go on until no interval is wider than twice this.
  Detail detail;                     // Of Reach::traced.
  bool finely_traced = false;        // Trace enough cascades to show each person's chance.
  // Also fill Reach::campaigns. With Detail::by_draw, that takes a further pass.
  bool campaigns = false;
  std::optional<Flow> flow;  // If not set, the cheaper.
};

absl::Status Validate(const EstimateOptions& options);

// All the intervals hold together with probability 1 - delta, also where the cap on work or the
// time limit ends the sampling.
absl::StatusOr<Reach> EstimateReach(const SampleSource& source, std::span<const NodeId> seeds,
                                    const EstimateOptions& options, const Control& control = {});

}  // namespace fairseed

#endif  // FAIRSEED_LIB_ESTIMATION_ESTIMATE_H_
