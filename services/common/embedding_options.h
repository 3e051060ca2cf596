// From the contracts' EmbeddingOptions to the trainer's.
#ifndef FAIRSEED_SERVICES_COMMON_EMBEDDING_OPTIONS_H_
#define FAIRSEED_SERVICES_COMMON_EMBEDDING_OPTIONS_H_

#include "absl/status/statusor.h"
#include "fairseed/v1/trainer_service.pb.h"
#include "lib/embedding/options.h"

namespace fairseed {

// Options that are valid for `graph`, or INVALID_ARGUMENT.
absl::StatusOr<TrainOptions> TrainOptionsFor(const Graph& graph, const v1::TrainRequest& request);

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_COMMON_EMBEDDING_OPTIONS_H_
