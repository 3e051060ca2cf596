// All that a run reads, prepared from a graph.
#ifndef FAIRSEED_LIB_EMBEDDING_AUTOENCODER_TRAINING_DATA_H_
#define FAIRSEED_LIB_EMBEDDING_AUTOENCODER_TRAINING_DATA_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/control.h"
#include "lib/embedding/autoencoder/batch.h"
#include "lib/embedding/autoencoder/edge_table.h"
#include "lib/embedding/autoencoder/features.h"
#include "lib/embedding/recipe.h"

namespace fairseed::embedding {

struct TrainingData {
  Recipe recipe;
  EdgeTable edges;  // Has no edges unless the recipe uses them.
  Features features;
  // For each of recipe.sensitive. Tiny values are pooled as in MakeGroups; blanks are left out.
  std::vector<Members> sensitive;

  // A hash of all the above and of the model's version, which ties a checkpoint to its run.
  uint64_t Fingerprint() const;
};

// `options` must be valid for `graph`.
absl::StatusOr<TrainingData> PrepareTraining(const Graph& graph, const TrainOptions& options,
                                             const Control& control);

}  // namespace fairseed::embedding

#endif  // FAIRSEED_LIB_EMBEDDING_AUTOENCODER_TRAINING_DATA_H_
