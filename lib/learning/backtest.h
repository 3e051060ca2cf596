// How well a model predicts items that it has not seen.
//
// Each item's earlier half of events is shown. Everyone else whom one of those adopters influences
// is a case, and the outcome is whether they adopt later.
#ifndef FAIRSEED_LIB_LEARNING_BACKTEST_H_
#define FAIRSEED_LIB_LEARNING_BACKTEST_H_

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/control.h"
#include "lib/graph/groups.h"
#include "lib/learning/evidence.h"

namespace fairseed {

// A fitted model, as far as a forecast needs it. Arcs are positions in Graph::in().
struct Forecaster {
  std::vector<float> probabilities;  // By arc.
  std::vector<float> tastes;         // By arc: the same for shared taste, over an item's life.
  std::vector<float> activities;     // By person.
  LagDistribution delay;
  double unprompted_share;    // Of all adoptions.
  double attention_left = 0;  // At an item's middle adoption; see items.h.
};

enum Predictor {
  kLearned,  // All three parts of the hazard.
  kCounts,   // Each arc's share of exposures after which the target adopted, smoothed.
  kUniform,  // That share over all arcs.
  kWeightedCascade,
  kPredictors,
};

struct BacktestScores {
  struct Score {
    std::optional<double> auc;  // Not set if all cases have the same outcome.
    double predicted = 0;       // Adoptions.
  };

  int64_t cases = 0;
  int64_t adoptions = 0;
  std::array<Score, kPredictors> scores;
};

struct Backtest {
  // The cases with about the same prediction by kLearned.
  struct Bin {
    int64_t cases = 0;
    int64_t adoptions = 0;
    double predicted = 0;
  };

  int64_t items = 0;  // That were used.
  BacktestScores total;
  std::vector<BacktestScores> groups;
  std::vector<Bin> calibration;  // Ascending; up to ten, with about equal predicted adoptions.
};

// `training` is what the model learned from. Items are taken in a fixed random order until there
// are a million cases, or 50 million arcs have been read.
absl::StatusOr<Backtest> RunBacktest(const Graph& graph, const Groups& groups, const LagBins& bins,
                                     const LogEvidence& training, const Forecaster& model,
                                     const EventLog& held_out, const Control& control);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_LEARNING_BACKTEST_H_
