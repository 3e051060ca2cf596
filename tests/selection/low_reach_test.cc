// What low reach allows: bounds from sums over walks, and selection with no reverse sample.

#include <algorithm>
#include <numeric>
#include <utility>

#include "gtest/gtest.h"
#include "lib/estimation/estimate.h"
#include "lib/selection/certificate/certificate.h"
#include "lib/selection/certificate/verifier.h"
#include "tests/support/graphs.h"
#include "tests/support/oracles.h"
#include "tests/support/status.h"

namespace fairseed {
namespace {

using testing::AllOf;
using testing::Ge;
using testing::Le;

struct WatchedSource : LocalSource {
  explicit WatchedSource(const Graph& graph, const Groups& groups)
      : LocalSource(graph, Must(ResolveProbabilities(graph, {})), groups) {}

  absl::StatusOr<Samples> DrawReverse(const ReverseRequest& request,
                                      const Control& control) const override {
    went_in_reverse = true;
    return LocalSource::DrawReverse(request, control);
  }

  mutable bool went_in_reverse = false;
};

// Everyone sways five others a little, and the first hundred sway up to 400 more. A tenth are in
// the second group.
TestGraph Faint(NodeId people) {
  Random random(5);
  TestGraph plan{.nodes = people, .directed = true, .attributes = {{}}};
  for (NodeId node = 0; node < people; ++node) {
    plan.attributes[0].push_back(node % 10 == 9);
    for (NodeId arcs = 5 + (node < 100 ? 400 - 4 * node : 0); arcs > 0; --arcs)
      plan.edges.push_back({node, static_cast<NodeId>(random.Below(people)), 0.05F});
  }
  return plan;
}

TEST(LowReach, WalksBoundTheBestSeedsOfSmallGraphs) {
  constexpr NodeId kPeople = 8;
  int finite = 0;
  for (int trial = 0; trial < 60; ++trial) {
    Random random(trial);
    TestGraph plan{kPeople, true, RandomEdges(kPeople, 12, random), {{0, 0, 0, 0, 0, 1, 1, 1}}};
    for (TestEdge& edge : plan.edges) edge.probability = 0.5 * random.Unit();
    const Graph graph = plan.Build();
    const Groups groups = Must(MakeGroups(graph, {{"a"}}));
    DiffusionOptions diffusion;
    if (trial % 2 == 0) diffusion.acceptance = 0.6;
    if (trial % 3 == 0) diffusion.max_hops = trial % 4;
    SeedRules rules{.k = 2};
    if (trial % 5 == 0) {
      diffusion.reached = rules.reached = {7};
      rules.excluded.assign(kPeople, false);
      rules.excluded[7] = true;
    }
    if (trial % 7 < 3) {
      for (NodeId node = 0; node < kPeople; ++node) rules.costs.push_back(1 + random.Below(5));
      rules.budget = 6;
    }
    const Probabilities probabilities = Must(ResolveProbabilities(graph, diffusion));
    const LocalSource source(graph, probabilities, groups);
    SamplePool pool(source, rules, 1);
    pool.KeepOnly({0, 1, 2, 3, 4, 5, 6});
    const std::vector<double> weights = {random.Unit(), random.Unit()};
    const double bound = Must(WalkBound(pool, weights, 0.01, {}));
    finite += bound < 2;
    const ExactReach exact(graph, probabilities);
    for (NodeId pair = 0; pair < kPeople * kPeople; ++pair) {
      const std::vector<NodeId> seeds = {pair / kPeople, pair % kPeople};
      if (seeds[0] >= seeds[1] || !rules.Allows(seeds[1]) || rules.Cost(seeds) > rules.budget)
        continue;
      const std::vector<double> reach = exact.ByGroup(seeds, groups);
      ASSERT_GE(bound + 1e-6, weights[0] * reach[0] + weights[1] * reach[1]) << "trial " << trial;
    }
  }
  EXPECT_GE(finite, 55);
}

TEST(LowReach, NoCascadePassesTheCeiling) {
  const Graph graph = Faint(20'000).Build();
  const Groups groups = Must(MakeGroups(graph, {{"a"}}));
  const std::vector<NodeId> seeds = {0, 1, 2, 500};
  const double ceiling = Must(WatchedSource(graph, groups).Ceiling(seeds, {}));
  EXPECT_LT(ceiling, 0.05);
  TextbookSimulator simulator(graph, Must(ResolveProbabilities(graph, {})));
  for (int i = 0; i < 5000; ++i) {
    const std::vector<NodeId>& reached = simulator.Cascade(seeds);
    ASSERT_LE(std::ranges::count_if(reached, [](NodeId node) { return node % 10 == 9; }),
              ceiling * groups[1].size());
  }
  const LocalSource viral(graph, Must(ResolveProbabilities(graph, {.probability = 0.5})), groups);
  EXPECT_EQ(Must(viral.Ceiling(seeds, {})), 1);
}

// One cascade in ten thousand reaches a quarter of all people, which is a part of the mean that the
// first cascades do not show.
TEST(LowReach, AnIntervalAllowsForARareLargeCascade) {
  constexpr NodeId kPeople = 40'000;
  TestGraph plan{.nodes = kPeople, .directed = true, .edges = {{0, 1, 1e-4F}}};
  for (NodeId fan = 2; fan < 2 + kPeople / 4; ++fan) plan.edges.push_back({1, fan, 1});
  const Graph graph = plan.Build();
  const WatchedSource source(graph, Everyone(kPeople));
  const std::vector<NodeId> seeds = {0};
  EXPECT_GE(Must(source.Ceiling(seeds, {})), 0.25);
  const Estimate total = Must(EstimateReach(source, seeds, {.accuracy = {0.3}})).total;
  EXPECT_THAT(2.0001 / kPeople, AllOf(Ge(total.low), Le(total.high)));
}

TEST(LowReach, FewCascadesAreEnoughUnderACeiling) {
  const Graph graph = Faint(100'000).Build();
  const WatchedSource source(graph, Must(MakeGroups(graph, {{"a"}})));
  const std::vector<NodeId> seeds = {0, 1, 2, 3, 4};
  const Reach reach = Must(EstimateReach(source, seeds, {}));
  EXPECT_EQ(reach.flow, Flow::kForward);
  EXPECT_TRUE(reach.converged);
  EXPECT_LT(reach.samples, 1 / reach.total.margin());
  const Reach fine = Must(EstimateReach(source, seeds, {.random_seed = 9, .cascades = 100'000}));
  for (size_t g = 0; g < 2; ++g)
    EXPECT_THAT(fine.groups[g].value, AllOf(Ge(reach.groups[g].low), Le(reach.groups[g].high)));
}

TEST(LowReach, SeedsAreChosenAndCertifiedWithNoReverseSample) {
  const Graph graph = Faint(100'000).Build();
  const WatchedSource source(graph, Must(MakeGroups(graph, {{"a"}})));
  OptimizerOptions options{.rules = {.k = 10}, .accuracy = kQuick};
  Certificate certificate;
  options.beside = [&](const Selection& selection, const SamplePool& samples) {
    certificate = Must(Certify(source, options, selection, {}, &samples));
  };
  const Selection selection = Must(Optimize(source, options));
  EXPECT_FALSE(source.went_in_reverse);
  const Reach reach = Must(EstimateReach(source, selection.seeds, {.cascades = 20'000}));
  EXPECT_THAT(reach.least.value / certificate.bound, AllOf(Ge(0.85), Le(1)));
}

// A thousand decoys score highest, but all by way of one hub.
TEST(LowReach, ScoresAreNotTrustedWhereCascadesMeet) {
  TestGraph plan = Faint(100'000);
  constexpr NodeId kHub = 200;
  for (NodeId fan = 0; fan < 60; ++fan) plan.edges.push_back({kHub, 50'000 + fan, 1});
  for (NodeId decoy = 1000; decoy < 2000; ++decoy) plan.edges.push_back({decoy, kHub, 1});
  const Graph graph = plan.Build();
  const WatchedSource source(graph, Everyone(graph.num_nodes()));
  const Selection selection = Must(Optimize(
      source, {.rules = {.k = 10}, .goal = {.objective = TotalReach}, .accuracy = kQuick}));
  EXPECT_TRUE(source.went_in_reverse);
  EXPECT_GE(std::ranges::count_if(selection.seeds, [](NodeId seed) { return seed < 100; }), 7);
}

// Within three steps, each of 600 stars reaches more than the head of a chain does.
TEST(LowReach, ScoresAreNotTrustedWhereCascadesRunDeep) {
  constexpr NodeId kChains = 107'000;
  TestGraph plan{.nodes = 120'000, .directed = true};
  Random random(5);
  for (NodeId arc = 0; arc < 1'300'000; ++arc)
    plan.edges.push_back({arc / 13, static_cast<NodeId>(random.Below(100'000)), 0.005F});
  for (NodeId fan = 0; fan < 8 * 600; ++fan)
    plan.edges.push_back({100'000 + fan / 8, 101'000 + fan, 0.9F});
  for (NodeId node = kChains; node < kChains + 20 * 40; ++node) {
    if (node % 40 != 39) plan.edges.push_back({node, node + 1, 0.95F});
  }
  const Graph graph = plan.Build();
  const WatchedSource source(graph, Everyone(graph.num_nodes()));
  const Selection selection =
      Must(Optimize(source, {.rules = {.k = 10}, .goal = {.objective = TotalReach}}));
  EXPECT_THAT(selection.seeds, testing::Each(Ge(kChains)));
}

}  // namespace
}  // namespace fairseed
