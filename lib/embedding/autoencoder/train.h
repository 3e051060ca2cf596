// Algorithm 1 of "Adversarial Graph Embeddings for Fair Influence Maximization over Social
// Networks" (in this folder, "the adversarial paper") and Algorithm 1 of "Capturing Edge Attributes
// via Network Embedding" (ELAINE), as one autoencoder whose loss terms the options choose.
#ifndef FAIRSEED_LIB_EMBEDDING_AUTOENCODER_TRAIN_H_
#define FAIRSEED_LIB_EMBEDDING_AUTOENCODER_TRAIN_H_

#include "lib/embedding/neural_embedder.h"

namespace fairseed::embedding {

class AutoencoderEmbedder final : public NeuralEmbedder {
 public:
  absl::StatusOr<TrainedEmbedding> Train(const Graph& graph, const TrainOptions& options,
                                         const TrainControl& control) const override;
  absl::StatusOr<std::string> ResolveDevice(std::string_view device) const override;
  absl::Status CheckDevicesInUse() const override;
};

}  // namespace fairseed::embedding

#endif  // FAIRSEED_LIB_EMBEDDING_AUTOENCODER_TRAIN_H_
