#include "lib/diffusion/kernels.h"

#include <array>
#include <cmath>

#include "gtest/gtest.h"
#include "hwy/targets.h"
#include "lib/graph/groups.h"
#include "tests/support/graphs.h"
#include "tests/support/status.h"

namespace fairseed {
namespace {

template <typename Check>
void ForEachInstructionSet(const Check& check) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Kernels, ExponentialsAreAccurateAndTheSameAtEveryWidth) {
  const uint64_t key = Mix64(5);
  std::vector<float> first(1 << 16);
  DrawExponentials(key, 48, first);
  for (uint32_t i = 0; i < first.size(); ++i) {
    const double exact = -std::log((Draw(key, 48 + i) | 1) * 0x1p-31);
    ASSERT_NEAR(first[i], exact, 2e-7 * (1 + exact));
  }
  ForEachInstructionSet([&] {
    std::vector<float> again(first.size());
    DrawExponentials(key, 48, again);
    EXPECT_TRUE(again == first);
  });
}

TEST(Kernels, LiveArcsAreThoseOfThePlainLoopAtEveryWidth) {
  Random random(2);
  const Graph graph = TestGraph{.nodes = 90, .edges = RandomEdges(90, 900, random)}.Build();
  const std::vector<NodeId> nodes = Everyone(90)[0].members;
  for (const Model model : {Model::kIndependentCascade, Model::kLinearThreshold}) {
    const Network network = MakeNetwork(graph, {.model = model}, Flow::kForward);
    const uint64_t key = random.Next();
    std::vector<ArcId> expected;
    for (ArcId arc = 0; arc < graph.num_arcs(); ++arc) {
      const uint32_t draw = model == Model::kIndependentCascade
                                ? Draw(key, arc)
                                : Draw(key, graph.out().neighbors[arc]) - network.starts[arc];
      if (draw < network.widths[arc]) expected.push_back(arc);
    }
    ForEachInstructionSet([&] {
      std::vector<ArcId> live(kLiveBatch + network.max_degree + kMaxLanes);
      live.resize(FindLiveArcs(network, key, nodes, live.data()).live_arcs);
      EXPECT_EQ(live, expected);
    });
  }
}

// A weak hash would show as dependence between arcs whose numbers differ in few bits.
TEST(Kernels, DrawsOfOneSampleAreIndependent) {
  constexpr int kSamples = 1 << 18;
  for (uint32_t step = 1; step < 1U << 31; step *= 2) {
    std::array<int, 256> cells{};
    for (int i = 0; i < kSamples; ++i) {
      const uint64_t key = SubKey(step, i);
      ++cells[(Draw(key, 0) >> 27) * 16 + (Draw(key, step) >> 27)];
    }
    double chi_square = 0;
    for (const int count : cells) chi_square += (count - 1024.0) * (count - 1024.0) / 1024;
    EXPECT_LT(chi_square, 255 + 5 * 22.6) << step;
  }
}

}  // namespace
}  // namespace fairseed
