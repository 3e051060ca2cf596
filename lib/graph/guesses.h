// For the people whose attribute is blank: the probability of each of its values. lib/inference
// makes them. They are guesses about single people, and so must never reach a reply, a report or an
// export.
#ifndef FAIRSEED_LIB_GRAPH_GUESSES_H_
#define FAIRSEED_LIB_GRAPH_GUESSES_H_

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/graph/graph.h"

namespace fairseed {

inline constexpr size_t kMaxGuessedValues = 256;

struct Guesses {
  std::string attribute;  // As the graph spells it.
  // Probabilities are whole numbers of 1 / this, rounded at random so that sums are unbiased. Most
  // are then 0, and are left out.
  uint8_t denominator = 1;
  // Node v's are at [offsets[v], offsets[v + 1]). A person with a value has none.
  std::vector<uint32_t> offsets = {0};
  std::vector<uint8_t> values;  // As in Attribute::codes.
  std::vector<uint8_t> numerators;
};

// Calls add(i, part) for each part above 0 of a division of `total` in proportion to `weights`.
// Each is rounded up or down; for `random` uniform in [0, 1), its mean is exact.
template <typename Add>
void DivideAtRandom(uint32_t total, std::span<const double> weights, double random,
                    const Add& add) {
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  double so_far = 0;
  uint32_t given = 0;
  for (size_t i = 0; i < weights.size(); ++i) {
    so_far += weights[i];
    const auto due = std::min(total, static_cast<uint32_t>(so_far / sum * total + random));
    if (due > given) add(i, due - given);
    given = due;
  }
}

// The stored form, version 1: their number (u32), and then the fields of each in order.
std::string EncodeGuesses(std::span<const Guesses> all);
bool IsEncodedGuesses(std::string_view bytes);
// DATA_LOSS unless they are of this graph's blanks.
absl::StatusOr<std::vector<Guesses>> DecodeGuesses(std::string_view bytes, const Graph& graph);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_GRAPH_GUESSES_H_
