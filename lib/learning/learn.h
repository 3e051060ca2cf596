// Learns from a log how likely each arc is to pass the word on. sampler.h has the model, and
// docs/learning.md the method in words.
#ifndef FAIRSEED_LIB_LEARNING_LEARN_H_
#define FAIRSEED_LIB_LEARNING_LEARN_H_

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/random.h"
#include "lib/learning/backtest.h"

namespace fairseed {

struct LearnOptions {
  uint64_t random_seed = kDefaultRandomSeed;
  std::vector<const EdgeColumn*> edge_columns;  // Tried as covariates.
};

struct LearnProgress {
  int sweep = 0;
  int sweeps = 0;
  double log_likelihood = 0;  // For each adoption, with hazards by the day.
  double influenced_share = 0;
  const Backtest* backtest = nullptr;  // Once it has run.
};

struct LearnControl {
  std::stop_token stop;
  std::function<void(const LearnProgress&)> on_progress;
  OnMemory on_memory;  // For what only the log's content decides, beyond LearningBytes.
  // Is given each draw from the posterior of the probabilities, over Graph::out().
  std::function<absl::Status(const std::vector<float>&)> on_draw;
};

struct LearnedInfluence {
  // What is known of a share: its posterior mean, and a 95% interval.
  struct Share {
    double mean = 0;
    double low = 0;
    double high = 0;
  };

  std::vector<float>
      probabilities;    // Over Graph::out(): the posterior means, for an item of average virality.
  Share influenced;     // Of the log's adoptions.
  double by_taste = 0;  // Another share of them. The rest were unprompted.
  std::vector<float> influenced_by_person;  // Adoptions.
  std::array<double, 3> delay_seconds;      // The 10th, 50th and 90th percentile.
  std::vector<std::string> edge_columns;    // Those that were kept.
  // Over one-way arcs: how often the source adopted an item before the target, and the reverse.
  int64_t along_direction = 0;
  int64_t against_direction = 0;
  double virality_spread = 0;  // The standard deviation of the items' factor on influence.
  bool coarse_times = false;   // Whether so many are tied that the intervals were made much wider.
  Backtest backtest;           // Of no items if the log has fewer than five.
};

// The backtest is on the graph's backtest log. Without one, a fifth of the items are held out for
// it, and learned from afterwards. The graph must have a log, and everyone must be in the audience
// of `groups`. The result depends on neither the threads nor the processor.
//
// Gathering the evidence is linear in the exposures, and each of 32 to 800 sweeps in the arcs,
// the events, and the pairs of neighbors who adopted the same item.
absl::StatusOr<LearnedInfluence> LearnInfluence(const Graph& graph, const Groups& groups,
                                                const LearnOptions& options,
                                                const LearnControl& control = {});

// Beside the graph's own.
size_t LearningBytes(const Graph& graph, size_t threads);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_LEARNING_LEARN_H_
