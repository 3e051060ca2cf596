// All that the host prepares for training: roles, walks, rows and batches.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "lib/embedding/autoencoder/batch.h"
#include "lib/embedding/autoencoder/roles.h"
#include "lib/embedding/autoencoder/training_data.h"
#include "lib/embedding/autoencoder/walks.h"
#include "tests/embedding/fixtures.h"
#include "tests/support/status.h"

namespace fairseed::embedding {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::FloatEq;
using ::testing::FloatNear;
using ::testing::IsNan;
using ::testing::Pointwise;

// 0 - 2 - 3 - 4    5
// |  /
// 1
Graph Kite() {
  return TestGraph{.nodes = 6, .edges = {{0, 1}, {0, 2}, {1, 2}, {2, 3}, {3, 4}}}.Build();
}

TEST(Roles, MatchValuesWorkedOutByHand) {
  const Roles roles = Must(ComputeRoles(Kite(), {}));
  EXPECT_THAT(roles.degree, ElementsAre(2, 2, 3, 2, 1, 0));
  EXPECT_EQ(roles.weighted_degree, roles.degree);
  EXPECT_THAT(roles.clustering, ElementsAre(1, 1, FloatEq(1.0 / 3), 0, 0, 0));
  EXPECT_THAT(roles.eccentricity, ElementsAre(3, 3, 2, 2, 3, 0));
  EXPECT_THAT(roles.gatekeeper, ElementsAre(0, 0, 2, 1, 0, 0));
  // Node 0: (1/2 + 1/2 x 1/3)^2 + (1/2 + 1/2 x 1/2)^2. Node 2: 2 (1/3 + 1/3 x 1/2)^2 + (1/3)^2.
  EXPECT_THAT(roles.structural_hole,
              Pointwise(FloatEq(), {145.0 / 144, 145.0 / 144, 11.0 / 18, 0.5, 1.0, 0.0}));
}

TEST(Roles, WeighBothEndsOfAnArcAndCountAMutualPairOnce) {
  const Graph plain =
      TestGraph{.nodes = 3, .directed = true, .edges = {{0, 1}, {1, 0}, {1, 2}}}.Build();
  const Roles roles = Must(
      ComputeRoles(Graph({plain.ids(), true, plain.out(), {}, {{"weight", {2, 5, NAN}}}}), {}));
  EXPECT_THAT(roles.degree, ElementsAre(1, 2, 1));
  EXPECT_THAT(roles.weighted_degree, ElementsAre(7, 8, 1));
}

TEST(Roles, AgreeWithTheirDefinitionsOnARandomGraph) {
  Random random(3);
  const Graph graph = TestGraph{.nodes = 40, .edges = RandomEdges(40, 200, random)}.Build();
  const Adjacency& ties = graph.out();
  const auto p = [&](NodeId i, NodeId j) {
    return std::ranges::binary_search(ties[i], j) ? 1.0 / ties.degree(i) : 0;
  };
  const Roles roles = Must(ComputeRoles(graph, {}));
  for (NodeId i = 0; i < 40; ++i) {
    double constraint = 0;
    int open_pairs = 0;
    for (const NodeId j : ties[i]) {
      double investment = p(i, j);
      for (const NodeId q : ties[i]) {
        investment += p(i, q) * p(q, j);
        open_pairs += q < j && p(q, j) == 0;
      }
      constraint += investment * investment;
    }
    EXPECT_FLOAT_EQ(roles.structural_hole[i], constraint);
    EXPECT_EQ(roles.gatekeeper[i], open_pairs);
  }
}

TEST(Roles, ApproximateEccentricityKeepsItsBounds) {
  Random random(3);
  const Graph graph = TestGraph{.nodes = 600, .edges = RandomEdges(600, 900, random)}.Build();
  const std::vector<float> exact = Must(ComputeRoles(graph, {})).eccentricity;
  const std::vector<float> rough = Must(ComputeRoles(graph, {}, /*exact_limit=*/0)).eccentricity;
  int equal = 0;
  for (NodeId node = 0; node < 600; ++node) {
    EXPECT_LE(rough[node], exact[node]);
    EXPECT_GE(rough[node], exact[node] / 2);
    equal += rough[node] == exact[node];
  }
  EXPECT_GT(equal, 480);
}

TEST(Walker, MatchesPowersOfTheTransitionMatrixAndKeepsTheLargest) {
  const Graph graph = Kite();
  std::vector<double> at = {0, 0, 0, 1, 0};
  std::vector<double> expected(5);
  for (int step = 0; step < 3; ++step) {
    std::vector<double> next(5);
    for (NodeId node = 0; node < 5; ++node) {
      for (const NodeId other : graph.out()[node])
        next[other] += at[node] / graph.out().degree(node);
    }
    at = next;
    for (NodeId node = 0; node < 5; ++node) expected[node] += at[node] / 3;
  }
  Walker walker(graph.out(), 50'000, 3, 10);
  EXPECT_TRUE(walker.From(5, 1).empty());
  const std::vector<Visit> visits = walker.From(3, 1);
  ASSERT_EQ(visits.size(), 5);
  for (const Visit& visit : visits) EXPECT_NEAR(visit.share, expected[visit.node], 0.005);
  EXPECT_THAT(Walker(graph.out(), 50'000, 3, 2).From(3, 1),
              ElementsAre(testing::Field(&Visit::node, 2), testing::Field(&Visit::node, 4)));
}

TEST(EdgeTable, TakesABlankForUnknownAndNotForZero) {
  const Graph plain =
      TestGraph{.nodes = 5, .directed = true, .edges = {{0, 1}, {1, 2}, {2, 3}}}.Build();
  const Graph graph({plain.ids(),
                     true,
                     plain.out(),
                     {},
                     {{"empty", {NAN, NAN, NAN}}, {"topic", {2, 6, NAN}}, {"weight", {1, 1, 1}}}});
  const EdgeTable table = MakeEdgeTable(graph, Must(EdgeAttributeColumns(graph, {})));
  EXPECT_THAT(table.values, ElementsAre(0, 1, IsNan()));
  EXPECT_THAT(table.means, ElementsAre(0.5));
  EXPECT_THAT(AggregateByNode(table, 5), ElementsAre(ElementsAre(0, 0.5, 1, IsNan(), IsNan())));
}

TEST(Features, HaveTheColumnsOfEachRowOfTableThree) {
  const Graph graph = Communities();
  const auto features = [&](Ablation row) {
    return Must(PrepareTraining(graph, WithAblation(Small(Preset::kElaine), row), {})).features;
  };
  EXPECT_EQ(features(Ablation::kAe).columns, graph.out().neighbors);
  EXPECT_GT(features(Ablation::kVaeHo).columns.size(), 2 * graph.num_arcs());
  EXPECT_EQ(features(Ablation::kVaeHo).num_columns, 121);
  EXPECT_EQ(features(Ablation::kVaeHoRoles).num_columns, 121 + 6);
  EXPECT_EQ(features(Ablation::kNaElaine).num_columns, 121 + 6 + 2);
  EXPECT_EQ(features(Ablation::kElaine).num_columns, 121 + 6);
  EXPECT_THAT(features(Ablation::kNaElaine).targets, Each(FloatNear(0.5, 0.5)));
}

TEST(BatchPlanner, AnEpochWeighsEveryNodeAlikeAndTakesEveryEdgeOnce) {
  for (const Preset preset : {Preset::kAutoencoder, Preset::kElaine}) {
    TrainOptions options = Small(preset);
    options.batch_size = 50;
    const TrainingData data = Must(PrepareTraining(Communities(), options, {}));
    BatchPlanner planner(data.recipe, data.features, data.edges, data.sensitive);
    const int64_t steps = planner.steps_per_epoch();
    std::vector<float> weights(121);
    std::vector<int> taken(data.edges.edges.size());
    for (int64_t step = steps; step < 2 * steps; ++step) {
      const Batch batch = planner.Plan(step, /*reconstruct=*/true, /*criticize=*/false);
      for (size_t row = 0; row < batch.nodes.size(); ++row) {
        weights[batch.nodes[row]] += batch.weights[row] / steps;
      }
      for (const int64_t edge : batch.edges) ++taken[edge];
    }
    EXPECT_THAT(weights, Each(FloatNear(1.0 / 121, 1e-7)));
    EXPECT_EQ(taken.empty(), preset == Preset::kAutoencoder);
    EXPECT_THAT(taken, Each(1));
  }
}

// Fair Selection takes the people nearest to a center, so the groups must mix there too.
TEST(BatchPlanner, ByDefaultASmallGraphIsSeenWholeByTheDecoderAndTheCritic) {
  const Graph graph = Communities(500);
  const TrainingData data =
      Must(PrepareTraining(graph, {.preset = Preset::kAdversarial, .sensitive = {{"a"}}}, {}));
  const Batch batch = BatchPlanner(data.recipe, data.features, data.edges, data.sensitive)
                          .Plan(0, /*reconstruct=*/true, /*criticize=*/true);
  EXPECT_EQ(batch.zeros.size(), 500U);
  EXPECT_EQ(batch.critics[0].rows.size(), 500U);
}

TEST(BatchPlanner, ACriticComparesEachValueWithTheRestAndSeesNoBlank) {
  const Graph graph = Communities();
  TrainOptions options = Small(Preset::kFairElaine);
  options.sensitive = {{"b"}};
  options.batch_size = 30;  // The critic sees twice as many.
  const TrainingData data = Must(PrepareTraining(graph, options, {}));
  const Batch batch = BatchPlanner(data.recipe, data.features, data.edges, data.sensitive)
                          .Plan(0, /*reconstruct=*/true, /*criticize=*/true);
  const CriticSample& sample = batch.critics[0];
  const auto value = [&](size_t i) {
    return graph.attributes()[1].codes[batch.nodes[sample.rows[i]]];
  };
  ASSERT_EQ(sample.rows.size(), 60);
  EXPECT_NEAR(std::accumulate(sample.shares.begin(), sample.shares.end(), 0.0), 1, 1e-6);
  for (int head = 0; head < 3; ++head) {
    double own = 0;
    double rest = 0;
    for (size_t i = 0; i < 60; ++i) {
      ASSERT_NE(value(i), Attribute::kBlank);
      (value(i) == head ? own : rest) += sample.contrast[3 * i + head];
    }
    EXPECT_NEAR(own, 1, 1e-6);
    EXPECT_NEAR(rest, -1, 1e-6);
  }
  for (size_t point = 0; point < sample.heads.size(); ++point) {
    EXPECT_EQ(value(sample.from[point]), sample.heads[point]);
    EXPECT_NE(value(sample.to[point]), sample.heads[point]);
  }
}

}  // namespace
}  // namespace fairseed::embedding
