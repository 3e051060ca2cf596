#include "lib/selection/optimizer.h"

#include <bit>
#include <numeric>
#include <set>

#include "gtest/gtest.h"
#include "lib/graph/generators.h"
#include "tbb/task_arena.h"
#include "tests/support/graphs.h"
#include "tests/support/oracles.h"
#include "tests/support/status.h"

namespace fairseed {
namespace {

using ::testing::ElementsAre;
using ::testing::UnorderedElementsAre;

Network Reverse(const Graph& graph, const DiffusionOptions& options = {}) {
  return MakeNetwork(graph, Must(ResolveProbabilities(graph, options)), Flow::kReverse);
}

std::vector<NodeId> Fairest(const TestGraph& plan, size_t k) {
  const Graph graph = plan.Build();
  const Groups groups = Must(MakeGroups(graph, {{"a"}}));
  return Must(Optimize(Reverse(graph, {.probability = 1}), groups, {.k = k})).seeds;
}

template <typename Value>
double BestOfAllSets(size_t nodes, int k, const Value& value) {
  double best = 0;
  for (uint32_t mask = 0; mask < 1U << nodes; ++mask) {
    if (std::popcount(mask) != k) continue;
    std::vector<NodeId> seeds;
    for (uint32_t rest = mask; rest != 0; rest &= rest - 1) seeds.push_back(std::countr_zero(rest));
    best = std::max(best, value(seeds));
  }
  return best;
}

TEST(Optimizer, AgreesWithBruteForceOnSmallGraphs) {
  Random random(1);
  for (int trial = 0; trial < 40; ++trial) {
    SCOPED_TRACE(trial);
    constexpr size_t kNodes = 11;
    TestGraph plan{.nodes = kNodes, .directed = true, .edges = RandomEdges(kNodes, 14, random)};
    for (int attribute = 0; attribute <= trial % 2; ++attribute) {
      std::vector<int32_t>& codes = plan.attributes.emplace_back();
      for (NodeId node = 0; node < kNodes; ++node) codes.push_back(node % (2 + trial % 3));
      random.Shuffle<int32_t>(codes);
    }
    const Graph graph = plan.Build();
    const Groups groups =
        Must(MakeGroups(graph, trial % 2 == 0 ? std::vector<std::string>{"a"}
                                              : std::vector<std::string>{"a", "b"}));
    const DiffusionOptions options =
        trial % 5 < 2 ? DiffusionOptions{.model = Model::kLinearThreshold}
                      : DiffusionOptions{.probability = 0.2 + 0.5 * random.Unit()};
    const ExactReach exact(graph, Must(ResolveProbabilities(graph, options)));
    const auto worst = [&](const std::vector<NodeId>& seeds) {
      return std::ranges::min(exact.ByGroup(seeds, groups));
    };
    const auto total = [&](const std::vector<NodeId>& seeds) {
      return exact.ByGroup(seeds, Everyone(kNodes))[0];
    };

    const size_t k = 1 + random.Below(4);
    const Network reverse = Reverse(graph, options);
    EXPECT_GE(worst(Must(Optimize(reverse, groups, {.k = k})).seeds),
              0.99 * BestOfAllSets(kNodes, k, worst));
    const double most = BestOfAllSets(kNodes, k, total);
    EXPECT_GE(total(Must(Optimize(reverse, Everyone(kNodes), {.k = k})).seeds), 0.99 * most);
    EXPECT_GE(total(Must(Greedy(reverse, {.k = k})).seeds), (k == 1 ? 0.99 : 0.75) * most);
  }
}

//   0 -> 2, 3, 4     5 -> 6, 7     1 and 8 stand alone
//   groups: {0, 2, 3, 4}, {5, 6, 7}, {1}, {8}
TEST(Optimizer, RaisesTheNextWorstGroupWhereTheWorstCannotBeHelped) {
  const TestGraph plan{.nodes = 9,
                       .directed = true,
                       .edges = {{0, 2}, {0, 3}, {0, 4}, {5, 6}, {5, 7}},
                       .attributes = {{0, 2, 0, 0, 0, 1, 1, 1, 3}}};
  EXPECT_THAT(Fairest(plan, 2), ElementsAre(0, 5));
  EXPECT_THAT(Fairest(plan, 4), UnorderedElementsAre(0, 5, 1, 8));
  EXPECT_EQ(Fairest(plan, 9).size(), 9U);
}

// Seed 0 reaches both groups in full. Seed 3 adds most people of unknown group.
TEST(Optimizer, SpendsWhatFairnessDoesNotNeedOnTotalReach) {
  const TestGraph plan{.nodes = 6,
                       .directed = true,
                       .edges = {{0, 1}, {3, 4}, {3, 5}},
                       .attributes = {{0, 1, -1, -1, -1, -1}}};
  EXPECT_THAT(Fairest(plan, 2), UnorderedElementsAre(0, 3));
}

// Everyone in the long chain is in more samples than anyone else, and one of them is enough.
TEST(Optimizer, LooksBeyondManyPeopleWhoReachTheSameAudience) {
  TestGraph plan{.nodes = 1500};
  for (NodeId node = 1; node < 1400; ++node) {
    if (node != 800 && node != 1200) plan.edges.push_back({node - 1, node});
  }
  const Graph graph = plan.Build();
  const auto seeds = Must(Greedy(Reverse(graph, {.probability = 1}), {.k = 3})).seeds;
  EXPECT_THAT(seeds, ElementsAre(0, 800, 1200));
}

TEST(Optimizer, ThreadsChangeNothing) {
  const Graph graph = Must(Generate({.nodes = 3000, .shares = {1, 2, 7}}, PowerLawModel{}));
  const Groups groups = Must(MakeGroups(graph, {{"group"}}));
  const Network reverse = Reverse(graph);
  const auto run = [&](int threads) {
    return tbb::task_arena(threads).execute(
        [&] { return Must(Optimize(reverse, groups, {.k = 20})); });
  };
  const Selection selection = run(1);
  EXPECT_TRUE(selection.confirmed);
  EXPECT_EQ(std::set(selection.seeds.begin(), selection.seeds.end()).size(), 20U);
  EXPECT_EQ(run(2).seeds, selection.seeds);
}

TEST(Optimizer, StopsWhenAsked) {
  const Graph graph = Must(Generate({}, PowerLawModel{}));
  std::stop_source stop;
  const Control control{stop.get_token(), [&](const Progress&) { stop.request_stop(); }};
  EXPECT_THAT(Optimize(Reverse(graph), Everyone(graph.num_nodes()), {.k = 5}, control),
              Fails(absl::StatusCode::kCancelled, ""));
}

}  // namespace
}  // namespace fairseed
