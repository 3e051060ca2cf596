// What a request asks of the trainer.
#ifndef FAIRSEED_LIB_CAMPAIGN_TRAINING_H_
#define FAIRSEED_LIB_CAMPAIGN_TRAINING_H_

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "fairseed/internal/trainer_service.pb.h"
#include "lib/campaign/method_table.h"
#include "lib/graph/graph.h"

namespace fairseed {

using AttributeList = google::protobuf::RepeatedPtrField<std::string>;

inline constexpr char kBetaWithoutCritic[] = "there is a beta, and the preset has no critic";

// Whether the preset is one of a pair, with critics and without. The others serve every method.
inline bool HasCounterpart(v1::Preset preset) { return preset <= v1::PRESET_FAIR_ELAINE; }

// The preset of the same model as `options`, with critics or without; its own if it has no pair.
v1::Preset CounterpartPreset(const v1::EmbeddingOptions& options, bool critics);

// Checked against `graph`. `fair` says whether the default preset has critics.
absl::StatusOr<internal::TrainRequest> TrainingFor(const Graph& graph,
                                                   const v1::EmbeddingOptions& options,
                                                   const AttributeList& attributes,
                                                   uint64_t random_seed, bool fair);

// The training that fills in blank topics. It follows from the graph and the columns alone, so that
// every call on them has the same probabilities.
absl::StatusOr<internal::TrainRequest> TopicTraining(const Graph& graph,
                                                     const v1::DiffusionOptions& diffusion);

// Refuses an embedding that is not of the kind that `method` embeds, for these group attributes.
// An uploaded one, whose `training` has no options, fits any.
absl::Status CheckEmbeddingFits(const internal::TrainRequest& training, const Method& method,
                                const AttributeList& attributes);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_CAMPAIGN_TRAINING_H_
