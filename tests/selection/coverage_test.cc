#include "lib/selection/search/coverage.h"

#include "gtest/gtest.h"
#include "lib/graph/generators.h"
#include "lib/selection/baselines.h"
#include "lib/selection/search/candidates.h"
#include "lib/selection/search/lazy_greedy.h"
#include "lib/selection/search/replacements.h"
#include "tests/support/graphs.h"
#include "tests/support/status.h"

namespace fairseed {
namespace {

class CoverageTest : public testing::Test {
 protected:
  explicit CoverageTest(int64_t nodes = 120)
      : graph(Must(Generate({.nodes = nodes}, PowerLawModel{.edges_per_node = 3}))) {
    CHECK_OK(pool.Grow(20 * nodes, {}));
  }

  int64_t Covered(const std::vector<NodeId>& seeds, size_t group) const {
    return pool.CountHits(seeds)[group].hits;
  }

  const Graph graph;
  const Groups groups = Must(MakeGroups(graph, {{"group"}}));
  const LocalSource source{graph, {}, groups};
  const SeedRules rules{.k = graph.num_nodes() < 1000 ? 12U : 40U};
  SamplePool pool{source, rules, 7};
  const std::vector<NodeId> everyone = Everyone(graph.num_nodes())[0].members;
};

// With 200 samples a person, equal ones are listed once.
class Recount : public CoverageTest, public testing::WithParamInterface<int> {};
INSTANTIATE_TEST_SUITE_P(SamplesPerPerson, Recount, testing::Values(20, 200));

TEST_P(Recount, MatchesGainsAndLossesAfterAnyChange) {
  ASSERT_THAT(pool.Grow(GetParam() * std::ssize(everyone), {}), IsOk());
  Coverage coverage(pool, everyone);
  Random random(1);
  for (int step = 0; step < 150; ++step) {
    const Candidate changed = random.Below(25);
    coverage.is_seed(changed) ? coverage.Remove(changed) : coverage.Add(changed);
    const Candidate probe = random.Below(40);
    std::vector<NodeId> without = coverage.seeds();
    std::erase(without, probe);
    std::vector<NodeId> with = without;
    with.push_back(probe);
    for (size_t group = 0; group < 2; ++group) {
      ASSERT_EQ(coverage.covered()[group], Covered(coverage.seeds(), group));
      ASSERT_EQ(coverage.gains(probe)[group], Covered(with, group) - Covered(without, group));
    }
  }
}

TEST_F(CoverageTest, LazyGreedyPicksWhatPlainGreedyPicks) {
  std::vector<NodeId> plain;
  while (plain.size() < 12) {
    plain.push_back(std::ranges::max(everyone, {}, [&](NodeId node) {
      std::vector<NodeId> seeds = plain;
      seeds.push_back(node);
      return Covered(seeds, 0);
    }));
  }
  Coverage coverage(pool, everyone);
  AddGreedily(coverage, [&](Candidate c) { return coverage.gains(c)[0]; }, 0, {});
  EXPECT_EQ(coverage.seeds(), plain);
}

TEST_F(CoverageTest, EveryMemberIsARootEquallyOftenWhateverTheStepsOfGrowth) {
  SamplePool stepwise(source, rules, 7);
  for (const int per_group : {5, 100, 2400}) ASSERT_THAT(stepwise.Grow(per_group, {}), IsOk());
  EXPECT_EQ(stepwise.entries(), pool.entries());
  std::vector<int64_t> roots(graph.num_nodes());
  for (const SampleBlock& block : stepwise.blocks()) {
    for (size_t i = 0; i < block.size(); ++i) ++roots[block[i][0]];
  }
  for (const NodeId node : everyone) {
    const GroupId group = groups.partitions[0][node];
    EXPECT_EQ(roots[node] * std::ssize(groups[group].members), pool.count(group));
  }
}

TEST_F(CoverageTest, KeepingOnlySomePeopleChangesNoneOfTheirCounts) {
  const std::vector<NodeId> kept = {1, 4, 5, 30, 77};
  SamplePool narrow(source, rules, 7);
  narrow.KeepOnly(kept);
  ASSERT_THAT(narrow.Grow(2400, {}), IsOk());
  EXPECT_LT(narrow.entries(), pool.entries() / 4);
  EXPECT_EQ(ChooseCandidates(narrow, {}), kept);
  const std::vector<NodeId> seeds = {4, 30};
  for (size_t group = 0; group < 2; ++group) {
    EXPECT_EQ(narrow.count(group), pool.count(group));
    EXPECT_EQ(narrow.CountHits(seeds)[group].hits, Covered(seeds, group));
  }
}

TEST_F(CoverageTest, ABudgetAllowsAsManySeedsAsItsCheapestPeople) {
  SeedRules priced{.k = 120, .required = {119}, .budget = 130};
  for (NodeId node = 0; node < 120; ++node) priced.costs.push_back(node);
  // 119 + 0 + 1 + 2 + 3 + 4 = 129.
  EXPECT_EQ(SamplePool(source, priced, 7).rules().k, 6U);
}

class LargeCoverageTest : public CoverageTest {
 protected:
  LargeCoverageTest() : CoverageTest(8000) {}
};

TEST_F(LargeCoverageTest, NarrowingTheCandidatesCostsGreedyNothing) {
  const auto greedy = [&](const std::vector<NodeId>& nodes) {
    Coverage coverage(pool, nodes);
    AddGreedily(coverage, [&](Candidate c) { return TotalGain(coverage, c); }, 0, {});
    return Weighted(coverage.total_units(), coverage.covered());
  };
  const std::vector<NodeId> candidates = ChooseCandidates(pool, {});
  EXPECT_LT(candidates.size(), 2000U);
  EXPECT_DOUBLE_EQ(greedy(candidates), greedy(everyone));
}

TEST_F(LargeCoverageTest, TheReplacementsOfASeedHoldThePlainBest) {
  for (const bool priced : {false, true}) {
    SeedRules many{.k = 300, .budget = priced ? 1 << 20 : 0};
    for (NodeId node = 0; priced && node < 8000; ++node) many.costs.push_back(1 + Mix64(node) % 50);
    SamplePool samples(source, many, 7);
    ASSERT_THAT(samples.Grow(50'000, {}), IsOk());
    Coverage coverage(samples, everyone);
    const auto gain = [&](Candidate c) { return TotalGain(coverage, c); };
    AddGreedily(coverage, gain, 0, {});
    Replacements replacements(coverage);
    replacements.Reset();
    replacements.Refresh(coverage.total_units());
    for (const Candidate seed : std::vector(coverage.seeds())) {
      coverage.Remove(seed);
      const auto if_open = [&](Candidate c) {
        return c == seed || coverage.is_seed(c) || coverage.cost(c) > coverage.cost(seed) ? 0
                                                                                          : gain(c);
      };
      const std::span<const Candidate> listed = replacements.For(seed);
      ASSERT_LT(listed.size(), everyone.size() / 2);
      ASSERT_EQ(if_open(std::ranges::max(listed, {}, if_open)),
                if_open(std::ranges::max(everyone, {}, if_open)));
      coverage.Add(seed);
    }
  }
}

TEST(Baselines, DegreeCountsThoseInfluencedAndRandomIsDistinct) {
  const Graph graph =
      TestGraph{.nodes = 4, .directed = true, .edges = {{2, 0}, {2, 1}, {1, 0}, {3, 0}}}.Build();
  EXPECT_THAT(HighestDegree(graph.out(), {.k = 3}), testing::ElementsAre(2, 1, 3));
  EXPECT_THAT(RandomSeeds(4, {.k = 4}, 1), testing::UnorderedElementsAre(0, 1, 2, 3));
  EXPECT_NE(RandomSeeds(1000, {.k = 4}, 1), RandomSeeds(1000, {.k = 4}, 2));
}

}  // namespace
}  // namespace fairseed
