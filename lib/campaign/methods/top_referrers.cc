// The people with the most recent adoptions after or through them; then those with most followers.

#include "lib/campaign/methods/task.h"
#include "lib/learning/track_record.h"
#include "lib/selection/baselines.h"

namespace fairseed {

absl::StatusOr<SelectionResult> SelectTopReferrers(const SelectionTask& task) {
  if (task.graph.log().empty()) return absl::InvalidArgumentError("the graph has no log");
  return ToResult(HighestDegree(task.graph.out(), task.rules, RecentReferrals(task.graph)));
}

}  // namespace fairseed
