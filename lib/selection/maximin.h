// Searches for the seeds that raise the worst group's reach, then the next worst, and so on.
//
// The minimum over groups is not submodular, and is flat wherever two groups tie. So the search
// climbs a soft minimum, -sum(reach^-q), which is submodular for every q: greedily with a small q,
// then by swaps as q grows. It shakes the result by dropping a few seeds and climbing again, and
// ends with swaps on the objective itself. It is deterministic, and uses only arithmetic that
// IEEE 754 fixes to the last bit.
#ifndef FAIRSEED_LIB_SELECTION_MAXIMIN_H_
#define FAIRSEED_LIB_SELECTION_MAXIMIN_H_

#include <cstddef>
#include <cstdint>

#include "lib/base/control.h"
#include "lib/base/random.h"
#include "lib/graph/groups.h"
#include "lib/selection/coverage.h"

namespace fairseed {

// Sampled values almost never tie, so those within this share of each other count as equal.
inline constexpr double kTieTolerance = 0.002;

// Leaves k seeds in `coverage`, starting from those that it holds. Each of its two stages ends
// soon after `budget` steps of Coverage::work. After a stop request the seeds mean nothing.
void SearchMaximin(Coverage& coverage, const Groups& groups, size_t k, int64_t budget,
                   Random& random, const Control& control);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_SELECTION_MAXIMIN_H_
