// What a campaign that infers groups asks of the trainer, and what it may then show.
#ifndef FAIRSEED_LIB_CAMPAIGN_INFERENCE_H_
#define FAIRSEED_LIB_CAMPAIGN_INFERENCE_H_

#include <optional>
#include <span>

#include "absl/status/statusor.h"
#include "fairseed/internal/trainer_service.pb.h"
#include "lib/embedding/options.h"
#include "lib/graph/groups.h"

namespace fairseed {

// The embedding that inference reads. Twice the dimensions give no better guesses.
inline TrainOptions InferenceTraining() { return {.preset = Preset::kSpectral, .dimensions = 64}; }

// Nothing unless the grouping infers groups, and five people of its audience lack an attribute.
// `groups` are its own, as yet without guesses.
absl::StatusOr<std::optional<internal::InferRequest>> InferenceFor(
    const Graph& graph, const internal::Grouping& grouping, const Groups& groups);

// INVALID_ARGUMENT if the reach by group of these seeds would tell the guesses about a few people.
// `passed_on` is the share of the audience that hears from them by word of mouth.
absl::Status CheckHidesGuesses(const Groups& groups, std::span<const NodeId> seeds,
                               double passed_on);

// Whether it is safe to count `people` by the groups of this partition: among them, and among all
// the others, either no one is guessed at or five people are.
bool SplitHidesGuesses(std::span<const GroupId> partition, std::span<const NodeId> people);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_CAMPAIGN_INFERENCE_H_
