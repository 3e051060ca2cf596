// A simulated log whose true probabilities are known, to try learning on.
//
// It is not drawn from the learner's own model: the factors are log-normal, the cascades are
// independent cascades with delays, and shared taste comes from each item's home in the graph.
#ifndef FAIRSEED_LIB_LEARNING_PLANTED_H_
#define FAIRSEED_LIB_LEARNING_PLANTED_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/control.h"
#include "lib/base/random.h"
#include "lib/graph/graph.h"

namespace fairseed {

inline constexpr int64_t kMaxPlantedEvents = 250'000'000;

struct PlantOptions {
  int64_t items = 0;  // They start at random times in the year 2025, at whose end the log stops.
  // The further adoptions that the source of a random arc brings about directly; 0 for none. Those
  // whom word of mouth reaches are such well-connected people, so cascades die out below about 1.
  double spread = 0.6;
  double unprompted = 10;     // The mean number of such adoptions of an item, over its first weeks.
  double shared_taste = 0.5;  // The share of those that lie within three steps of its home.
  double delay_hours = 12;    // The median.
  double virality =
      0;  // The standard deviation of the logarithm of each item's factor on all arcs.
  uint64_t random_seed = kDefaultRandomSeed;

  bool operator==(const PlantOptions&) const = default;
};

struct PlantedLog {
  std::vector<float> probabilities;  // Over Graph::out(), for an item of average virality.
  EventLog log;
  int64_t influenced = 0;  // Of its events.
};

// Arcs within a group of the graph's first attribute, if it has one, are three times as strong.
absl::StatusOr<PlantedLog> PlantLog(const Graph& graph, const PlantOptions& options,
                                    const Control& control = {});

}  // namespace fairseed

#endif  // FAIRSEED_LIB_LEARNING_PLANTED_H_
