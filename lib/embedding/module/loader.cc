// Loads the autoencoder's module, and LibTorch with it. The program's RPATH leads to the file.

#include <dlfcn.h>

#include <atomic>

#include "absl/strings/str_cat.h"
#include "lib/embedding/neural_embedder.h"

namespace fairseed {
namespace {

std::atomic<const NeuralEmbedder*> loaded = nullptr;

}  // namespace

absl::StatusOr<const NeuralEmbedder*> LoadAutoencoder() {
  // It is never unloaded, as LibTorch's threads outlive any call.
  void* module = dlopen(FAIRSEED_AUTOENCODER_MODULE, RTLD_LAZY);
  void* entry = module == nullptr ? nullptr : dlsym(module, "FairseedAutoencoder");
  if (entry == nullptr) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps the message for each thread.
    return absl::FailedPreconditionError(absl::StrCat("cannot load the trainer: ", dlerror()));
  }
  return loaded = reinterpret_cast<const NeuralEmbedder* (*)()>(entry)();
}

const NeuralEmbedder* LoadedAutoencoder() { return loaded; }

}  // namespace fairseed
