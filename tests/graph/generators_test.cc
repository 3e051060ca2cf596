#include "lib/graph/generators.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "gtest/gtest.h"
#include "lib/graph/codec.h"
#include "tests/support/status.h"

namespace fairseed {
namespace {

// Edges within A, between the two groups, and within B.
std::array<double, 3> CountEdges(const Graph& graph) {
  const std::vector<int32_t>& group = graph.FindAttribute("group")->codes;
  std::array<double, 3> edges{};
  for (NodeId node = 0; node < graph.num_nodes(); ++node) {
    for (const NodeId other : graph.out()[node]) edges[group[node] + group[other]] += 0.5;
  }
  return edges;
}

TEST(Generators, BlockModelHasItsDensities) {
  const auto edges = CountEdges(Must(Generate({.nodes = 2000}, BlockModel{})));
  const std::array expected = {600 * 599 * 0.0125, 600 * 1400 * 0.001, 1400 * 1399 * 0.0125};
  for (int i = 0; i < 3; ++i) EXPECT_NEAR(edges[i], expected[i], 4 * std::sqrt(expected[i]));
  EXPECT_THAT(CountEdges(Must(Generate({.nodes = 10}, BlockModel{.within = 1, .between = 0}))),
              testing::ElementsAre(3, 0, 21));
}

TEST(Generators, PowerLawHasHubsAndHomophily) {
  const Population people{.nodes = 20000, .shares = {1, 1}};
  const Graph graph = Must(Generate(people, PowerLawModel{.edges_per_node = 5, .homophily = 0.6}));
  EXPECT_NEAR(graph.num_edges(), 100000, 50);
  EXPECT_NEAR(CountEdges(graph)[1] / graph.num_edges(), 0.2, 0.01);
  uint32_t largest = 0;
  for (NodeId node = 0; node < 100; ++node) largest = std::max(largest, graph.out().degree(node));
  EXPECT_GT(largest, 200U);
}

TEST(Generators, TheRandomSeedDecides) {
  const auto bytes = [](uint64_t seed) {
    return EncodeGraph(Must(Generate({.random_seed = seed}, PowerLawModel{})));
  };
  EXPECT_EQ(bytes(4), bytes(4));
  EXPECT_NE(bytes(4), bytes(5));
}

TEST(Generators, RefusalsNameTheCause) {
  EXPECT_THAT(Generate({.nodes = 1'000'000}, BlockModel{}), IsInvalid("the limit is"));
  EXPECT_THAT(Generate({}, BlockModel{.within = 2}), IsInvalid("within groups is 2"));
  EXPECT_THAT(Generate({.shares = {1, 0}}, BlockModel{}), IsInvalid("positive"));
  EXPECT_THAT(Generate({.nodes = 5}, PowerLawModel{}), IsInvalid("1 to 4"));
}

}  // namespace
}  // namespace fairseed
