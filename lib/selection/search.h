// Local search for the seeds that best meet a goal on one sample.
//
// It climbs the goal's SoftScore: greedily while that is blunt, then by swaps as it sharpens. It
// shakes the result by replacing a few seeds and climbing again, and ends with swaps on the goal
// itself. Unless it runs out of time it is deterministic, on any machine.
#ifndef FAIRSEED_LIB_SELECTION_SEARCH_H_
#define FAIRSEED_LIB_SELECTION_SEARCH_H_

#include <cstdint>

#include "lib/base/control.h"
#include "lib/base/random.h"
#include "lib/selection/coverage.h"
#include "lib/selection/goal.h"

namespace fairseed {

// Sampled values almost never tie, so those within this share of each other count as equal.
inline constexpr double kTieTolerance = 0.002;

struct SearchOptions {
  int64_t work = 0;  // Each of its two stages ends soon after this much Coverage::work.
  double slack = 0;  // A target that is missed by no more than this counts as met.
};

// Fills `coverage` with seeds, starting from those that it holds. If it cannot meet the targets, it
// misses them by as little as it can. After a stop request the seeds mean nothing.
void Search(Coverage& coverage, const Judge& judge, const SearchOptions& options, Random& random,
            const Control& control);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_SELECTION_SEARCH_H_
