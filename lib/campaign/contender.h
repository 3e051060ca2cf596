// One method in a campaign, with all that it is to train and to aim for.
#ifndef FAIRSEED_LIB_CAMPAIGN_CONTENDER_H_
#define FAIRSEED_LIB_CAMPAIGN_CONTENDER_H_

#include <optional>
#include <span>

#include "lib/campaign/campaign.h"
#include "lib/campaign/method_table.h"
#include "lib/selection/objective/goal.h"

namespace fairseed {

// What may differ between the contenders of one campaign.
struct ContenderOptions {
  v1::Method method;
  int k = 0;  // With a budget, 0 is as many as it pays for.
  v1::Objective objective =
      v1::OBJECTIVE_UNSPECIFIED;  // By default, the one that the targets imply.
  v1::Targets targets;
  int frontier = 0;
};

struct Contender {
  // `options` is the request that `campaign` was resolved from.
  static absl::StatusOr<Contender> Resolve(ContenderOptions own,
                                           const v1::FindFairSeedsRequest& options,
                                           const Campaign& campaign, const Graph& graph);

  const Method* method = nullptr;
  Goal goal;
  bool has_target_reach = false;
  bool is_default = false;  // A baseline that the request did not name.
  bool own_floors = false;  // As in ObjectiveRow. The selector adds them to the goal.
  std::optional<internal::TrainRequest> training;  // If the method embeds.
  // With only what the method respects, so that more steps are reused. It lacks what other steps
  // make: the vectors and the completed graph.
  internal::SelectRequest selection;
};

// Refuses the options for embedding methods that none of the contenders would use as they are
// given.
absl::Status CheckEmbeddingOptionsUsed(const v1::FindFairSeedsRequest& options,
                                       std::span<const Contender> contenders);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_CAMPAIGN_CONTENDER_H_
