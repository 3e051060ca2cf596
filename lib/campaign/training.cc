#include "lib/campaign/training.h"

#include <algorithm>

#include "lib/base/errors.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "lib/campaign/convert.h"
#include "lib/campaign/embedding_options.h"
#include "lib/campaign/enum_names.h"
#include "lib/graph/names.h"

namespace fairseed {

v1::Preset CounterpartPreset(const v1::EmbeddingOptions& options, bool critics) {
  if (!HasCounterpart(options.preset())) return options.preset();
  const bool elaine =
      options.preset() == v1::PRESET_UNSPECIFIED
          ? options.ablation() != v1::EmbeddingOptions::ABLATION_UNSPECIFIED
          : options.preset() == v1::PRESET_ELAINE || options.preset() == v1::PRESET_FAIR_ELAINE;
  if (elaine) return critics ? v1::PRESET_FAIR_ELAINE : v1::PRESET_ELAINE;
  return critics ? v1::PRESET_ADVERSARIAL : v1::PRESET_AUTOENCODER;
}

absl::StatusOr<internal::TrainRequest> TrainingFor(const Graph& graph,
                                                   const v1::EmbeddingOptions& options,
                                                   const AttributeList& attributes,
                                                   uint64_t random_seed, bool fair) {
  internal::TrainRequest training;
  v1::EmbeddingOptions& settings = *training.mutable_options() = options;
  if (!options.stored().empty()) {
    v1::EmbeddingOptions rest = options;
    rest.clear_stored();
    if (rest.ByteSizeLong() == 0) return training;
    return InvalidArgument("a stored embedding is used as it is, and takes no other option");
  }
  training.set_random_seed(random_seed);
  if (options.preset() == v1::PRESET_UNSPECIFIED)
    settings.set_preset(CounterpartPreset(options, fair));
  if (settings.preset() == v1::PRESET_ADVERSARIAL || settings.preset() == v1::PRESET_FAIR_ELAINE) {
    *training.mutable_sensitive_attributes() = attributes;
  } else {
    settings.clear_betas();
  }
  FS_RETURN_IF_ERROR(TrainOptionsFor(graph, training).status());
  return training;
}

absl::StatusOr<internal::TrainRequest> TopicTraining(const Graph& graph,
                                                     const v1::DiffusionOptions& diffusion) {
  v1::EmbeddingOptions options;
  options.set_preset(v1::PRESET_ELAINE);
  *options.mutable_edge_columns() = diffusion.topic_columns();
  return TrainingFor(graph, options, {}, kDefaultRandomSeed, false);
}

absl::Status CheckEmbeddingFits(const internal::TrainRequest& training, const Method& method,
                                const AttributeList& attributes) {
  if (!training.has_options() || !HasCounterpart(training.options().preset()))
    return absl::OkStatus();
  std::vector<std::string> hidden = ToVector(training.sensitive_attributes());
  std::erase_if(hidden, [&](const std::string& attribute) {
    return std::ranges::any_of(training.options().betas(), [&](const auto& beta) {
      return beta.beta() == 0 && SameName(beta.attribute(), attribute);
    });
  });
  if (!method.embeds_fairly()) {
    if (hidden.empty()) return absl::OkStatus();
    return InvalidArgument(EnumName(method.id),
                           " needs a plain embedding, and this one was trained to hide ",
                           QuotedList(hidden));
  }
  if (hidden.empty()) {
    return InvalidArgument(
        EnumName(method.id),
        " needs an embedding that is trained against a critic with a beta above 0");
  }
  for (const std::string& attribute : attributes) {
    if (std::ranges::count(training.sensitive_attributes(), attribute) > 0) continue;
    return InvalidArgument(EnumName(method.id), " needs an embedding that is fair to ",
                           Quoted(attribute), ", and this one had no critic for it");
  }
  return absl::OkStatus();
}

}  // namespace fairseed
