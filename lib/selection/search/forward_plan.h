// Decides whether a pool should start or go on with forward samples, and for which groups.
#ifndef FAIRSEED_LIB_SELECTION_SEARCH_FORWARD_PLAN_H_
#define FAIRSEED_LIB_SELECTION_SEARCH_FORWARD_PLAN_H_

#include <span>
#include <vector>

#include "lib/selection/search/sample_pool.h"

namespace fairseed {

// `pool` has `per_group` reverse samples, on which `seeds` were chosen. A few of their cascades
// show what forward samples would cost, and the pool turns to those if that is under half as much.
// The shortlist holds `keep`, the best on the samples so far, and the best by shortlist.h.
absl::Status TurnForwardIfCheaper(SamplePool& pool, int64_t per_group, std::vector<NodeId> seeds,
                                  std::span<const NodeId> keep, const Control& control);

// The same for an empty pool, which then never needs the arcs in reverse. With no sample to show
// whom the scores miss, it turns only if the shortlist's cascades seldom meet, so that scores tell
// what seeds add. A pilot may cost `work`. Returns the pool's `per_group`, or 0 if it stays empty.
absl::StatusOr<int64_t> StartForwardIfCheaper(SamplePool& pool, double work,
                                              std::span<const NodeId> keep, const Control& control);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_SELECTION_SEARCH_FORWARD_PLAN_H_
