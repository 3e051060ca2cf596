// The trainer's random streams. A draw depends on its step's number and on no earlier draw, so a
// checkpoint holds no generator.
#ifndef FAIRSEED_LIB_EMBEDDING_KEYS_H_
#define FAIRSEED_LIB_EMBEDDING_KEYS_H_

#include <cstdint>

#include "lib/base/random.h"

namespace fairseed::embedding {

// Changing a number changes results.
enum class Stream : uint64_t {
  kWalks = 1,
  kWeights = 2,
  kCriticWeights = 3,
  kEpochOrder = 4,
  kBatch = 5,
  kNoise = 6,
  kNegativeDraws = 7,
};

constexpr uint64_t Key(uint64_t random_seed, Stream stream, uint64_t index = 0) {
  return SubKey(SubKey(StreamKey(random_seed, Purpose::kTraining), static_cast<uint64_t>(stream)),
                index);
}

}  // namespace fairseed::embedding

#endif  // FAIRSEED_LIB_EMBEDDING_KEYS_H_
