// What a cascade is expected to reach, bounded with no sampling.
//
// Let each person v be worth own(v), and give them any z(v) >= 0 and e(v) >= 0 with
//
//   z(v) + e(v) >= own(v) + the sum over the arcs v -> u of p(v, u) z(u).
//
// Everyone in a cascade but the seeds is entered by a live arc. So added up over a cascade, the z
// cancel on average but for the seeds': it is worth at most their z, plus everyone's e. With no e,
// the least z is the sum over a person's walks. Walks go round and round among hubs, so a hub's z
// is better capped, and the rest counted once in e.
#ifndef FAIRSEED_LIB_SAMPLING_WALK_SUMS_H_
#define FAIRSEED_LIB_SAMPLING_WALK_SUMS_H_

#include <functional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/control.h"
#include "lib/sampling/sample_source.h"

namespace fairseed {

// The right side, for z = `onward`. It is 0 for those who had heard already.
std::vector<float> OneArcFurther(const Adjacency& out, const SampledProbabilities& probabilities,
                                 std::span<const float> own, std::span<const float> onward);

struct WalkSums {
  std::vector<float> capped;  // z; empty if walks do not die out within a few passes over the arcs.
  double excess = 0;          // Everyone's e.
};

struct WalkOptions {
  double slack = 0;  // The share by which each step of a walk may be overstated.
  // Caps some of the sums, in place, in each pass.
  std::function<void(std::span<float>)> cap;
  float tilt = 0;  // The right side takes z (1 + tilt z / the largest z) for z.
};

// DEADLINE_EXCEEDED past the time limit.
absl::StatusOr<WalkSums> SumWalks(const Adjacency& out, const SampledProbabilities& probabilities,
                                  std::span<const float> own, const WalkOptions& options,
                                  const Control& control);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_SAMPLING_WALK_SUMS_H_
