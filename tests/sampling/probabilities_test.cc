#include "lib/influence/probabilities.h"

#include <cmath>

#include "gtest/gtest.h"
#include "lib/graph/generators.h"
#include "lib/influence/topics.h"
#include "tests/support/status.h"

namespace fairseed {
namespace {

// a -> c <- b
Graph Funnel(std::vector<EdgeColumn> columns) {
  Graph::Parts parts{.directed = true,
                     .out = {.offsets = {0, 1, 2, 2}, .neighbors = {2, 2}},
                     .edge_columns = std::move(columns)};
  for (const char* id : {"a", "b", "c"}) parts.ids.Append(id);
  return Graph(std::move(parts));
}

double FirstArc(const Graph& graph, const DiffusionOptions& options = {}) {
  return Must(ResolveProbabilities(graph, options)).Of(graph, 0);
}

TEST(Probabilities, AViralCoefficientIsWhatAnAdopterBringsInOnAverage) {
  const Graph graph = Must(Generate({.nodes = 300}, BlockModel{}));
  for (const double coefficient : {0.0, 0.3, 1.0, 3.5}) {
    const Probabilities scaled =
        Must(ResolveProbabilities(graph, {.viral_coefficient = coefficient}));
    double sum = 0;
    for (ArcId arc = 0; arc < graph.num_arcs(); ++arc) {
      EXPECT_LE(scaled.Of(graph, arc), 1);
      sum += scaled.Of(graph, arc);
    }
    EXPECT_NEAR(ViralCoefficient(graph, sum), coefficient, 1e-9);
  }
  EXPECT_DOUBLE_EQ(FirstArc(Funnel({}), {.viral_coefficient = 0.2}), 0.3);
  for (const double coefficient : {-1.0, 0.7, std::nan("")}) {
    EXPECT_THAT(ResolveProbabilities(Funnel({}), {.viral_coefficient = coefficient}),
                IsInvalid("it must be from 0 to 0.66"));
  }
}

TEST(Probabilities, ComeFromTheRequestThenAColumnThenCountsThenDegrees) {
  const EdgeColumn shares = {"shares", {0, 9.5}};
  const EdgeColumn exposures = {"exposures", {10, 89}};
  const Graph all = Funnel({shares, exposures, {"probability", {0.25, 0.75}}});
  EXPECT_EQ(FirstArc(all, {.probability = 0.125}), 0.125);
  EXPECT_EQ(FirstArc(all), 0.25);
  EXPECT_EQ(FirstArc(all, {.weighted_cascade = true}), 0.5);
  EXPECT_FLOAT_EQ(FirstArc(Funnel({shares, exposures})), 1.0 / (10 + 10));
  EXPECT_EQ(FirstArc(Funnel({{"weight", {0.1, 0.2}}})), 0.5);
}

TEST(Topics, ScaleEachEdgeByItsCosineWithTheMix) {
  const EdgeColumn sport = {"sport", {0.6, 0, 0}};
  const EdgeColumn music = {"music", {0.8, 0.1, 0}};
  const EdgeColumn year = {"year", {2020, 2021, 2022}};
  const std::vector<const EdgeColumn*> topics = {&sport, &music};
  EXPECT_THAT(Must(TopicAffinities(topics, {{{"Sport", 4}, {"music", 3}}})),
              testing::ElementsAre(testing::FloatEq(0.96), testing::FloatEq(0.6), 0));
  EXPECT_THAT(TopicAffinities(topics, {{{"film", 1}}}), IsInvalid("unknown topic \"film\""));
  EXPECT_THAT(TopicAffinities({{&sport, &year}}, {{{"sport", 1}}}),
              IsInvalid("\"year\" has values outside"));
}

TEST(Probabilities, RefusalsNameTheCause) {
  const DiffusionOptions threshold{.model = Model::kLinearThreshold};
  EXPECT_THAT(ResolveProbabilities(Funnel({}), {.probability = 1.5}), IsInvalid("1.5"));
  EXPECT_THAT(ResolveProbabilities(Funnel({}), {.probability = NAN}), IsInvalid("0..1"));
  EXPECT_THAT(ResolveProbabilities(Funnel({{"probability", {0.5, NAN}}}), {}),
              IsInvalid("from \"b\" to \"c\" has no probability"));
  EXPECT_THAT(ResolveProbabilities(Funnel({{"shares", {3, 1}}, {"exposures", {2, 2}}}), {}),
              IsInvalid("3 shares of 2 exposures"));
  EXPECT_THAT(ResolveProbabilities(Funnel({{"probability", {0.5, 0.51}}}), threshold),
              IsInvalid("into \"c\" sum to 1.01"));
  EXPECT_THAT(ResolveProbabilities(Funnel({{"probability", {0.334, 0.667}}}), threshold), IsOk());
}

}  // namespace
}  // namespace fairseed
