#include "lib/sampling/kernels.h"

#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "gtest/gtest.h"
#include "hwy/targets.h"
#include "lib/graph/groups.h"
#include "lib/sampling/slots.h"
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

double Exponential(uint32_t state) { return -std::log((NextState(state) >> 1 | 1) * 0x1p-31); }

TEST(Kernels, GapsAreAccurateAndTheSameAtEveryWidth) {
  constexpr uint32_t kCount = 1 << 16;
  constexpr float kInverse = 0x1p24F;  // So that a gap shows all the digits of its exponential.
  const auto advance = [&] {
    const std::array<uint32_t, Cursors::kFields> cursor = {0, 1 << 30,
                                                           std::bit_cast<uint32_t>(kInverse), 0};
    std::array<std::vector<uint32_t>, Cursors::kFields> fields;
    Cursors cursors;
    for (size_t f = 0; f < fields.size(); ++f) {
      fields[f].assign(kCount + kMaxLanes, cursor[f]);
      cursors.fields[f] = fields[f].data();
    }
    for (const int f : {Cursors::kArc, Cursors::kState})
      std::iota(fields[f].begin(), fields[f].end(), 0);
    fields[Cursors::kArc].resize(AdvanceCursors(cursors, kCount));
    return fields[Cursors::kArc];
  };
  const std::vector<uint32_t> first = advance();
  ASSERT_EQ(first.size(), kCount);
  for (uint32_t arc = 0; arc < kCount; ++arc) {
    const double exact = Exponential(arc);
    ASSERT_NEAR((first[arc] - arc - 0.5) / kInverse, exact, 2e-7 * (1 + exact));
  }
  ForEachInstructionSet([&] { EXPECT_TRUE(advance() == first); });
}

TEST(Kernels, CursorsAndOpeningsAreThoseOfThePlainLoopAtEveryWidth) {
  constexpr size_t kCount = 203;
  Random random(3);
  std::array<std::vector<uint32_t>, Cursors::kFields> before;
  std::array<std::vector<uint32_t>, Cursors::kFields> after;
  const uint64_t opening_key = random.Next();
  std::vector<uint32_t> widths(13 * kMaxLanes);
  std::vector<NodeId> drawn;
  for (uint32_t i = 0; i < kCount; ++i) {
    const uint32_t state = random.Next();
    const Network::Pace pace = PaceOf(i % 50 == 0 ? 0 : 0.05 / random.Unit());
    std::array<uint32_t, Cursors::kFields> cursor = {i, static_cast<uint32_t>(i + random.Below(30)),
                                                     pace | i % 64, state};
    for (size_t f = 0; f < cursor.size(); ++f) before[f].push_back(cursor[f]);
    const double gap = std::floor(Exponential(state) * std::bit_cast<float>(pace));
    if (gap < cursor[Cursors::kEnd] - i) {
      cursor[Cursors::kArc] += static_cast<uint32_t>(gap) + 1;
      cursor[Cursors::kState] = NextState(state);
      for (size_t f = 0; f < cursor.size(); ++f) after[f].push_back(cursor[f]);
    }
    widths[i] = random.Below(Network::kCertain);
    if (Draw(opening_key, i) < widths[i]) drawn.push_back(i);
  }
  ForEachInstructionSet([&] {
    auto fields = before;
    Cursors cursors;
    for (size_t f = 0; f < fields.size(); ++f) {
      fields[f].resize(kCount + kMaxLanes);
      cursors.fields[f] = fields[f].data();
    }
    const size_t left = AdvanceCursors(cursors, kCount);
    for (auto& field : fields) field.resize(left);
    EXPECT_EQ(fields, after);

    std::vector<NodeId> out(widths.size());
    out.resize(
        DrawNodes(opening_key, widths, Everyone(widths.size())[0].members.data(), out.data()));
    EXPECT_EQ(out, drawn);
  });
}

TEST(Kernels, LiveArcsAreThoseOfThePlainLoopAtEveryWidth) {
  Random random(2);
  const Graph graph = TestGraph{.nodes = 90, .edges = RandomEdges(90, 900, random)}.Build();
  const std::vector<NodeId> nodes = Everyone(90)[0].members;
  for (const Model model : {Model::kIndependentCascade, Model::kLinearThreshold}) {
    DiffusionOptions options{.model = model};
    if (model == Model::kIndependentCascade) options.probability = 0.6;
    const Network network = MakeNetwork(graph, {options}, Flow::kForward);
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

// A weak hash would show as dependence between arcs or nodes whose numbers differ in few bits.
TEST(Kernels, DrawsOfOneSampleAreIndependent) {
  constexpr int kSamples = 1 << 18;
  const auto expect_independent = [](uint64_t stream, const auto& first, const auto& second) {
    std::array<int, 256> cells{};
    for (int i = 0; i < kSamples; ++i)
      ++cells[(first(SubKey(stream, i)) >> 27) * 16 + (second(SubKey(stream, i)) >> 27)];
    double chi_square = 0;
    for (const int count : cells) chi_square += (count - 1024.0) * (count - 1024.0) / 1024;
    EXPECT_LT(chi_square, 255 + 5 * 22.6) << stream;
  };
  const auto of_arc = [](ArcId arc) { return [arc](uint64_t key) { return Draw(key, arc); }; };
  const auto of_node = [](NodeId node, int steps) {
    return [node, steps](uint64_t key) {
      uint32_t state = FirstState(key, node);
      for (int i = 0; i < steps; ++i) state = NextState(state);
      return state >> 1;
    };
  };
  for (uint32_t step = 1; step < 1U << 30; step *= 2) {
    expect_independent(step, of_arc(0), of_arc(step));
    expect_independent(step, of_node(0, 1), of_node(step, 1));
    expect_independent(step, of_node(step, 1), of_node(step + 1, 1));
    expect_independent(step, of_node(step, 1), of_node(step, 2));
  }
}

// The chance that an arc is live follows from the slots by arithmetic alone.
TEST(Slots, GiveEachArcItsProbabilityHoweverSkewed) {
  Random random(5);
  const Graph graph =
      TestGraph{.nodes = 60, .directed = true, .edges = RandomEdges(60, 1500, random)}.Build();
  Probabilities probabilities;
  for (ArcId arc = 0; arc < graph.num_arcs(); ++arc) {
    const double u = random.Unit();
    probabilities.by_arc.push_back(u < 0.05 ? 0 : u > 0.97 ? 1 : std::pow(random.Unit(), 12));
  }
  const Network network = MakeNetwork(graph, probabilities, Flow::kReverse);
  ASSERT_EQ(network.kernel, Network::Kernel::kSkipSlots);
  for (NodeId node = 0; node < graph.num_nodes(); ++node) {
    const auto [begin, end, pace, certain] = network.slots_of[node];
    std::vector<double> misses(graph.num_nodes(), 1);
    for (ArcId i = begin; i < end + certain; ++i) {
      const auto [first, second, first_below, second_from] = network.slots[i];
      const double live = i < end ? 1 - std::exp(-1.0 / std::bit_cast<float>(pace)) : 1;
      const double one = live * first_below / Network::Slot::kChoices;
      const double other = live - live * second_from / Network::Slot::kChoices;
      const double both = std::max(one + other - live, 0.0);
      EXPECT_NEAR(both, one * other, 1e-4 * live);  // The two are independent.
      misses[first] *= 1 - one;
      misses[second] *= 1 - other;
    }
    for (const NodeId source : graph.in()[node]) {
      const float wanted = probabilities.by_arc[graph.out().Find(source, node)];
      const bool exact = wanted == 0 || wanted == 1;
      EXPECT_NEAR(1 - misses[source], wanted, exact ? 0 : 2e-5);
    }
  }
}

}  // namespace
}  // namespace fairseed
