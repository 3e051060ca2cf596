// The one symbol that the autoencoder's module exports. loader.cc looks it up.

#include "lib/embedding/neural_embedder.h"

extern "C" const fairseed::NeuralEmbedder* FairseedAutoencoder() {
  return fairseed::LoadedAutoencoder();
}
