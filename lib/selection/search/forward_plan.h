// Decides whether a pool should go on with forward samples, and for which groups.
#ifndef FAIRSEED_LIB_SELECTION_SEARCH_FORWARD_PLAN_H_
#define FAIRSEED_LIB_SELECTION_SEARCH_FORWARD_PLAN_H_

#include <optional>
#include <span>

#include "lib/selection/search/sample_pool.h"

namespace fairseed {

// False if these many seeds, with this total reach, have such large cascades that no pilot run is
// needed to rule forward samples out.
bool ForwardMayPay(const SamplePool& pool, double reach, size_t seeds);

// `pool` has `per_group` reverse samples, and would need `growth` times as many. Nothing unless a
// pilot run shows that forward samples would cost under half as much. It counts and does not time,
// so that every machine decides alike. The shortlist holds `keep`, the best on the samples so far,
// and the best by shortlist.h.
absl::StatusOr<std::optional<ForwardPlan>> PlanForward(const SamplePool& pool, int64_t per_group,
                                                       double growth, std::span<const NodeId> keep,
                                                       const Control& control);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_SELECTION_SEARCH_FORWARD_PLAN_H_
