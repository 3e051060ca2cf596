#include <algorithm>

#include "gtest/gtest.h"
#include "lib/diffusion/tally.h"
#include "lib/graph/generators.h"
#include "lib/selection/certificate.h"
#include "lib/selection/greedy.h"
#include "tests/support/status.h"

namespace fairseed {
namespace {

// A sample that catches fire holds half of this graph.
class Wildfire : public testing::Test {
 protected:
  Network Along(Flow flow) const {
    return MakeNetwork(graph, Must(ResolveProbabilities(graph, {.probability = 0.2})), flow);
  }

  double Worst(std::vector<NodeId> seeds) const {
    constexpr int kCascades = 2000;
    std::ranges::sort(seeds);
    const Tally tally = Must(RunSamples(Along(Flow::kForward), groups, seeds, {.end = kCascades}));
    const auto reach = [&](size_t g) {
      return 1.0 * tally.groups[g].sum / kCascades / groups[g].weight();
    };
    return std::min(reach(0), reach(1));
  }

  const Graph graph = Must(Generate({.nodes = 600}, PowerLawModel{.edges_per_node = 4}));
  const Groups groups = Must(MakeGroups(graph, {{"group"}}));
  const Network reverse = Along(Flow::kReverse);
};

TEST_F(Wildfire, ASentinelCostsLittleReachAndTheBoundHoldsForSeedsWithoutIt) {
  OptimizerOptions options{.rules = {.k = 8}};
  const Selection with = Must(Optimize(reverse, groups, options));
  ASSERT_EQ(with.sentinels.size(), 1U);
  EXPECT_TRUE(with.confirmed);
  const double bound = Must(Certify(reverse, groups, options, with)).bound;

  options.goal.bands = {{.ratio = 0}};  // It limits nothing, and rules out sentinels.
  const Selection without = Must(Optimize(reverse, groups, options));
  ASSERT_THAT(without.sentinels, testing::IsEmpty());
  EXPECT_GT(Worst(with.seeds), 0.99 * Worst(without.seeds));
  EXPECT_GT(bound, Worst(without.seeds));
  EXPECT_LT(bound, 1.1 * Worst(with.seeds));
}

TEST_F(Wildfire, SentinelsKeepToTheRules) {
  const auto greedy = [&](const SeedRules& rules) {
    return Must(Greedy(reverse, Everyone(graph.num_nodes()), rules, 1, {}, Effort::kQuick));
  };
  EXPECT_THAT(greedy({.k = 3}).sentinels, testing::IsEmpty());
  const NodeId hub = greedy({.k = 8}).sentinels.at(0);
  SeedRules rules{.k = 8, .required = {599}, .excluded = std::vector<bool>(graph.num_nodes())};
  rules.excluded[hub] = true;
  const Selection selection = greedy(rules);
  EXPECT_THAT(selection.seeds,
              testing::AllOf(testing::SizeIs(8), testing::Not(testing::Contains(hub))));
  EXPECT_EQ(selection.seeds[0], 599U);

  SeedRules priced{.k = 8, .costs = std::vector<int64_t>(graph.num_nodes(), 1), .budget = 8};
  priced.costs[hub] = 8;
  EXPECT_THAT(greedy(priced).seeds, testing::Not(testing::Contains(hub)));
  priced.costs[hub] = 2;  // Within a quarter, and dearer than others who do as well.
  EXPECT_THAT(greedy(priced).sentinels, testing::Not(testing::Contains(hub)));
}

}  // namespace
}  // namespace fairseed
