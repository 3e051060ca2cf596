// The one way into the code that needs LibTorch. Loading that library takes longer than most calls
// do, so a program chooses by what it links: fairseed::embedding has the autoencoder built in, and
// fairseed::embedding_on_demand loads it as a module on first use (module/loader.cc).
#ifndef FAIRSEED_LIB_EMBEDDING_NEURAL_EMBEDDER_H_
#define FAIRSEED_LIB_EMBEDDING_NEURAL_EMBEDDER_H_

#include <string>
#include <string_view>

#include "lib/embedding/embedder.h"

namespace fairseed {

class NeuralEmbedder : public Embedder {
 public:
  // As the functions of these names in embedder.h.
  virtual absl::StatusOr<std::string> ResolveDevice(std::string_view device) const = 0;
  virtual absl::Status CheckDevicesInUse() const = 0;
};

// Thread-safe. FAILED_PRECONDITION if the module, or a library that it needs, does not load.
absl::StatusOr<const NeuralEmbedder*> LoadAutoencoder();

// Null if that would take loading it.
const NeuralEmbedder* LoadedAutoencoder();

}  // namespace fairseed

#endif  // FAIRSEED_LIB_EMBEDDING_NEURAL_EMBEDDER_H_
