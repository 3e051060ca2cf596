// The random streams of the evaluations.
#ifndef FAIRSEED_LIB_EVALUATION_KEYS_H_
#define FAIRSEED_LIB_EVALUATION_KEYS_H_

#include <cstdint>

#include "lib/base/random.h"

namespace fairseed::evaluation {

// Changing a number changes results.
enum class Stream : uint64_t {
  kRandomVectors = 1,
  kHiddenEdges = 2,
  kQueries = 3,
  kTieBreaks = 4,
  kSplits = 5,
  kProbes = 6,
  kHiddenAttributes = 7,
  kInference = 8,
};

constexpr uint64_t Key(uint64_t random_seed, Stream stream, uint64_t index = 0) {
  return SubKey(SubKey(StreamKey(random_seed, Purpose::kEvaluation), static_cast<uint64_t>(stream)),
                index);
}

}  // namespace fairseed::evaluation

#endif  // FAIRSEED_LIB_EVALUATION_KEYS_H_
