#include "lib/embedding/embedder.h"

#include "lib/base/status_macros.h"
#include "lib/embedding/neural_embedder.h"

namespace fairseed {
namespace {

// The only place that names the implementations. So far, every preset is an autoencoder.
absl::StatusOr<const Embedder*> EmbedderFor(Preset /*preset*/) { return LoadAutoencoder(); }

}  // namespace

absl::StatusOr<TrainedEmbedding> TrainEmbedding(const Graph& graph, const TrainOptions& options,
                                                const TrainControl& control) {
  FS_RETURN_IF_ERROR(ValidateTrainOptions(options, graph));
  FS_ASSIGN_OR_RETURN(const Embedder* embedder, EmbedderFor(options.preset));
  return embedder->Train(graph, options, control);
}

absl::StatusOr<std::string> ResolveDevice(std::string_view device) {
  FS_ASSIGN_OR_RETURN(const NeuralEmbedder* autoencoder, LoadAutoencoder());
  return autoencoder->ResolveDevice(device);
}

absl::Status CheckDevicesInUse() {
  const NeuralEmbedder* autoencoder = LoadedAutoencoder();
  return autoencoder == nullptr ? absl::OkStatus() : autoencoder->CheckDevicesInUse();
}

}  // namespace fairseed
