// Inference on generated graphs whose hidden labels are known.

#include "lib/inference/infer.h"

#include <array>
#include <numeric>

#include "gtest/gtest.h"
#include "lib/embedding/embedder.h"
#include "lib/graph/generators.h"
#include "tbb/global_control.h"
#include "tests/support/graphs.h"
#include "tests/support/status.h"

namespace fairseed {
namespace {

// Three groups, of which every fifth person keeps their label.
struct Trial {
  explicit Trial(const BlockModel& model)
      : graph(Must(Generate({.nodes = 3000, .shares = {0.15, 0.25, 0.6}}, model))),
        vectors(Must(TrainEmbedding(graph, {.preset = Preset::kSpectral, .dimensions = 16}))
                    .model.vectors) {
    for (NodeId node = 0; node < graph.num_nodes(); ++node) {
      if (node % 5 != 0) known.codes[node] = Attribute::kBlank;
    }
  }

  Inference Run() const { return Must(Infer(graph, vectors, known)); }

  // Calls visit(value, probability, whether it is the true one) for each blank and each value.
  template <typename Visit>
  void ForEachGuess(const Guesses& guesses, const Visit& visit) const {
    for (NodeId node = 0; node < graph.num_nodes(); ++node) {
      if (known.codes[node] != Attribute::kBlank) continue;
      std::array<double, 3> own = {};
      for (uint32_t i = guesses.offsets[node]; i < guesses.offsets[node + 1]; ++i)
        own[guesses.values[i]] = 1.0 * guesses.numerators[i] / guesses.denominator;
      EXPECT_NEAR(std::accumulate(own.begin(), own.end(), 0.0), 1, 1e-9);
      for (int value = 0; value < 3; ++value)
        visit(value, own[value], graph.attributes()[0].codes[node] == value);
    }
  }

  const Graph graph;
  const NodeVectors vectors;
  Attribute known = graph.attributes()[0];
};

constexpr BlockModel kWeakCommunities{.within = 0.005, .between = 0.0012};

TEST(Infer, ProbabilitiesAreCalibratedAndTheStatedAccuracyIsTheTrueOne) {
  const Trial trial(kWeakCommunities);
  const Inference inference = trial.Run();
  struct Bin {
    double cases = 0, promised = 0, right = 0;
  };
  std::array<Bin, 4> bins;
  double best = 0;
  bool best_is_right = false;
  double accuracy = 0;
  trial.ForEachGuess(inference.guesses, [&](int value, double probability, bool right) {
    Bin& bin = bins[std::min<size_t>(3, 4 * probability)];
    bin = {bin.cases + 1, bin.promised + probability, bin.right + right};
    if (value == 0 || probability > best) std::tie(best, best_is_right) = {probability, right};
    if (value == 2) accuracy += best_is_right / 2400.0;
  });
  for (const Bin& bin : bins) {
    ASSERT_GT(bin.cases, 200);
    EXPECT_NEAR(bin.promised / bin.cases, bin.right / bin.cases, 0.07);
  }
  const InferenceQuality& quality = inference.quality;
  EXPECT_EQ(quality.labelled, 600U);
  EXPECT_NEAR(quality.accuracy, accuracy, 0.05);
  EXPECT_GT(quality.accuracy, quality.baseline_accuracy + 0.05);
  for (const InferenceQuality::Value& value : quality.values) EXPECT_GT(value.auc, 0.65);
}

TEST(Infer, AGraphThatTellsNothingLeavesTheShares) {
  const Trial trial({.within = 0.003, .between = 0.003});
  const Inference inference = trial.Run();
  EXPECT_LT(inference.quality.explained, 0.01);
  double error = 0;
  trial.ForEachGuess(inference.guesses, [&](int value, double probability, bool /*right*/) {
    error += std::abs(probability - std::array{0.15, 0.25, 0.6}[value]) / 7200;
  });
  EXPECT_LT(error, 0.04);
}

TEST(Infer, OneThreadGivesTheSameGuesses) {
  const Trial trial(kWeakCommunities);
  const std::string on_all = EncodeGuesses({{trial.Run().guesses}});
  const tbb::global_control one(tbb::global_control::max_allowed_parallelism, 1);
  EXPECT_EQ(EncodeGuesses({{trial.Run().guesses}}), on_all);
}

TEST(Infer, OneLabelForEachValueAndNoEdgeAreEnough) {
  constexpr int32_t kBlank = Attribute::kBlank;
  const Graph graph = TestGraph{.nodes = 4, .attributes = {{0, kBlank, 1, kBlank}}}.Build();
  const Inference inference =
      Must(Infer(graph, {.dimensions = 1, .values = {0, 0, 0, 0}}, graph.attributes()[0]));
  EXPECT_THAT(inference.guesses.offsets, testing::ElementsAre(0, 0, 2, 2, 4));
  EXPECT_THAT(inference.guesses.numerators,
              testing::Each(testing::AllOf(testing::Gt(110), testing::Lt(145))));
  EXPECT_THAT(CheckInferable({.name = "a", .values = {"x"}}), IsInvalid("2 to 256 values"));
}

}  // namespace
}  // namespace fairseed
