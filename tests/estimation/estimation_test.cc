#include <cmath>

#include "gtest/gtest.h"
#include "lib/estimation/contributions.h"
#include "lib/estimation/estimate.h"
#include "lib/estimation/intervals.h"
#include "tests/support/graphs.h"
#include "tests/support/oracles.h"
#include "tests/support/status.h"

namespace fairseed {
namespace {

double BinomialMass(int64_t trials, int64_t from, int64_t to, double p) {
  double log_mass = trials * std::log1p(-p);
  double sum = 0;
  for (int64_t k = 0; k <= to; ++k) {
    if (k >= from) sum += std::exp(log_mass);
    log_mass += std::log((trials - k) * p / ((k + 1) * (1 - p)));
  }
  return sum;
}

TEST(BinomialInterval, LeavesHalfTheErrorInEachTail) {
  for (const auto& [trials, hits] :
       {std::pair{20, 3}, {1024, 1000}, {1 << 21, 700000}, {1 << 24, 6000}}) {
    const Estimate estimate = BinomialInterval(trials, hits, 0.001);
    for (const double tail : {BinomialMass(trials, hits, trials, estimate.low),
                              BinomialMass(trials, 0, hits, estimate.high)}) {
      EXPECT_LE(tail, 0.0005001);
      EXPECT_GT(tail, 0.00049);
    }
  }
  EXPECT_EQ(BinomialInterval(100, 0, 0.05).low, 0);
  EXPECT_NEAR(BinomialInterval(100, 0, 0.05).high, 1 - std::pow(0.025, 0.01), 2e-6);
}

TEST(BettingInterval, HoldsAtEverySampleSizeAtOnce) {
  Random random(1);
  for (const double p : {0.002, 0.3}) {
    int misses = 0;
    for (int run = 0; run < 100; ++run) {
      bool missed = false;
      for (int n = 1, hits = 0; n <= 4000; ++n) {
        hits += random.Unit() < p;
        if (n % 100 != 0) continue;
        const double mean = 1.0 * hits / n;
        const Estimate estimate = BettingInterval(n, mean, mean * (1 - mean), 0.1);
        missed |= p < estimate.low || p > estimate.high;
      }
      misses += missed;
    }
    EXPECT_LE(misses, 10);
  }
}

TEST(BettingInterval, IsNarrowerThanEmpiricalBernstein) {
  const double level = std::log(4 / 0.05);
  EXPECT_LT(BettingInterval(10000, 0.2, 1e-3, 0.05).half_width(),
            std::sqrt(2 * 1e-3 * level / 10000) + 7 * level / (3 * 9999));
  const Estimate constant = BettingInterval(10000, 1, 0, 0.05);
  EXPECT_EQ(constant.high, 1);
  EXPECT_THAT(constant.low, testing::AllOf(testing::Gt(0.999), testing::Lt(0.9997)));
}

TEST(BettingInterval, KeepsNarrowingForRareOutcomes) {
  const Estimate rare = BettingInterval(100'000'000, 5e-4, 5e-4, 0.05);
  EXPECT_LT(rare.margin(), 5 * std::sqrt(5e-4 / 1e8));
}

double WidestHalf(const Reach& reach) {
  return std::max(reach.total.half_width(),
                  std::ranges::max(reach.groups, {}, &Estimate::half_width).half_width());
}

class Experiment {
 public:
  Experiment(const Graph& graph, const Probabilities& probabilities, std::vector<NodeId> seeds,
             const std::string& attribute = "a")
      : source_(graph, probabilities, Must(MakeGroups(graph, {{attribute}}))),
        seeds_(std::move(seeds)) {}

  const Groups& groups() const { return groups_; }
  const SampleSource& source() const { return source_; }

  Reach Run(const EstimateOptions& options, const Control& control = {}) const {
    return Must(EstimateReach(source_, seeds_, options, control));
  }

  // The share of runs in which the total, every group and the gap are all inside their intervals.
  double Coverage(const std::vector<double>& exact, Flow flow) const {
    double total = 0;
    for (size_t g = 0; g < exact.size(); ++g) total += exact[g] * groups_[g].members.size();
    const auto holds = [](const Estimate& estimate, double value) {
      return estimate.low - 1e-9 <= value && value <= estimate.high + 1e-9;
    };
    constexpr int kRuns = 300;
    int covered = 0;
    for (uint64_t seed = 0; seed < kRuns; ++seed) {
      const Reach reach = Run({.random_seed = seed, .half_width = 0.02, .flow = flow});
      EXPECT_LE(WidestHalf(reach), 0.02);
      covered += holds(reach.total, total / groups_.num_nodes()) &&
                 holds(reach.gap, std::ranges::max(exact) - std::ranges::min(exact)) &&
                 holds(reach.least, std::ranges::min(exact)) &&
                 holds(reach.ratio, std::ranges::min(exact) / std::ranges::max(exact)) &&
                 std::ranges::equal(reach.groups, exact, holds);
    }
    return 1.0 * covered / kRuns;
  }

 private:
  LocalSource source_;
  const Groups& groups_ = source_.groups();
  std::vector<NodeId> seeds_;
};

TEST(EstimateReach, IntervalsTogetherCoverTheExactValues) {
  Random random(2);
  const Graph graph = TestGraph{
      .nodes = 8,
      .directed = true,
      .edges = RandomEdges(8, 18, random),
      .attributes = {{0, 0, 0, 1, 1, 1, 2,
                      2}}}.Build();
  for (const Model model : {Model::kIndependentCascade, Model::kLinearThreshold}) {
    const Experiment experiment(graph, {{.model = model}}, {0, 3});
    const auto exact = ExactReach(graph, {{.model = model}}).ByGroup({{0, 3}}, experiment.groups());
    EXPECT_GE(experiment.Coverage(exact, Flow::kForward), 0.95);
    EXPECT_GE(experiment.Coverage(exact, Flow::kReverse), 0.95);
  }
}

// 0 -> 1 -(rare)-> 2 -> everyone else. Most runs never see the bridge, and so see no variance.
TEST(EstimateReach, IntervalsCoverARareBridgeToALargeCluster) {
  for (const float bridge : {0.0005F, 0.002F, 0.01F}) {
    TestGraph plan{.nodes = 200, .directed = true, .edges = {{0, 1, 1}, {1, 2, bridge}}};
    for (NodeId node = 3; node < 200; ++node) plan.edges.push_back({2, node, 1});
    plan.attributes = {std::vector<int32_t>(200, 1)};
    plan.attributes[0][0] = plan.attributes[0][1] = 0;
    const Graph graph = plan.Build();
    const Experiment experiment(graph, Must(ResolveProbabilities(graph, {})), {0});
    EXPECT_GE(experiment.Coverage({1, bridge}, Flow::kForward), 0.95);
    EXPECT_GE(experiment.Coverage({1, bridge}, Flow::kReverse), 0.95);
  }
}

TEST(EstimateReach, RunsExactlyTheCascadesAskedFor) {
  const Graph graph =
      TestGraph{.nodes = 4, .edges = {{0, 1}}, .attributes = {{0, 0, 1, 1}}}.Build();
  const Reach reach = Experiment(graph, {}, {0}).Run({.cascades = 3001});
  EXPECT_EQ(reach.samples, 3001);
  EXPECT_EQ(std::tuple(reach.total.value, reach.gap.value, reach.worst), std::tuple(0.5, 1.0, 1U));
  EXPECT_THAT(Validate(EstimateOptions{.cascades = 0}), IsInvalid("cascades"));
}

TEST(EstimateReach, ShowsTheSpreadOfTheGapAcrossCascades) {
  const Graph graph = TestGraph{.nodes = 2, .edges = {{0, 1, 0.7}}, .attributes = {{0, 1}}}.Build();
  const Experiment experiment(graph, Must(ResolveProbabilities(graph, {})), {0});
  EXPECT_THAT(experiment.Run({.cascades = 2000}).cascade_gaps, testing::ElementsAre(0, 0, 1));
}

// Seeds 0 and 1 each try at 2, and 0 at 3 and 4 too. Everyone else stands alone, in two halves.
Graph NearlyEmpty() {
  TestGraph plan{.nodes = 20'000,
                 .directed = true,
                 .edges = {{0, 2, 0.5}, {1, 2, 0.5}, {0, 3, 0.25}, {0, 4, 0.25}},
                 .attributes = {std::vector<int32_t>(20'000)}};
  for (NodeId node = 1; node < plan.nodes; node += 2) plan.attributes[0][node] = 1;
  return plan.Build();
}

TEST(EstimateReach, SmallReachIsMeasuredToATwentiethOfItself) {
  const Graph graph = NearlyEmpty();
  const Reach reach = Experiment(graph, Must(ResolveProbabilities(graph, {})), {0, 1}).Run({});
  EXPECT_TRUE(reach.converged);
  for (const auto& [estimate, exact] : {std::pair{reach.total, 3.25 / 20'000},
                                        {reach.groups[0], 2.0 / 10'000},
                                        {reach.groups[1], 1.25 / 10'000}}) {
    EXPECT_LE(estimate.margin(), 0.05 * estimate.value);
    EXPECT_THAT(exact, testing::AllOf(testing::Ge(estimate.low), testing::Le(estimate.high)));
  }
  EXPECT_NEAR(reach.cascade_gaps[1], 1e-4, 1e-7);
}

TEST(EstimateReach, SoIsAReachOfFarLessThanOnePerson) {
  const Graph graph = TestGraph{.nodes = 3, .directed = true, .edges = {{0, 1, 0.002}}}.Build();
  Groups audience = Everyone(3);
  audience.list[0].members = {1, 2};
  audience.list[0].people = 2;
  audience.partitions[0][0] = Groups::kOutside;
  audience.weight = audience.people = 2;
  const LocalSource source(graph, Must(ResolveProbabilities(graph, {})), audience);
  const Reach reach = Must(EstimateReach(source, {{0}}, {}));
  EXPECT_TRUE(reach.converged);
  EXPECT_NEAR(reach.total.value, 0.001, 0.00005);
  EXPECT_LE(reach.total.margin(), 0.05 * reach.total.value);
}

TEST(EstimateReach, SoIsAGroupFarBehindWhereThatIsCheap) {
  const Graph graph =
      TestGraph{.nodes = 2, .directed = true, .edges = {{0, 1, 0.004}}, .attributes = {{0, 1}}}
          .Build();
  const Estimate behind =
      Experiment(graph, Must(ResolveProbabilities(graph, {})), {0}).Run({}).groups[1];
  EXPECT_LE(behind.margin(), 0.05 * behind.value);
}

// The hub's cascade reaches everyone or no one else, so 0.2 points would take a million cascades.
TEST(EstimateReach, WhereSamplesAreCostlyOnlyTheRelativeMarginBinds) {
  for (const auto& [groups, margin] : {std::pair{1, 0.05}, {20, 0.1}}) {
    TestGraph plan{.nodes = 8000, .directed = true, .edges = {{0, 1, 0.5}}, .attributes = {{0, 0}}};
    for (NodeId node = 2; node < plan.nodes; ++node) {
      plan.edges.push_back({1, node, 1});
      plan.attributes[0].push_back(node % groups);
    }
    const Graph graph = plan.Build();
    const Reach reach =
        Experiment(graph, Must(ResolveProbabilities(graph, {})), {0}).Run({.flow = Flow::kForward});
    EXPECT_TRUE(reach.converged);
    for (const Estimate& group : reach.groups) {
      EXPECT_GT(group.half_width(), 0.002);
      EXPECT_LE(group.margin(), margin * group.value);
      EXPECT_TRUE(group.low <= 0.5 && 0.5 <= group.high);
    }
  }
}

TEST(EstimateContributions, SmallOnesKeepTheirDigits) {
  const Graph graph = NearlyEmpty();
  const Experiment experiment(graph, Must(ResolveProbabilities(graph, {})), {0, 1});
  const std::vector<double> shares =
      Must(EstimateContributions(experiment.source(), {{0, 1}}, 3.25 / 20'000, 1));
  EXPECT_THAT(shares,
              testing::Pointwise(testing::DoubleNear(1e-6), {1.5e-4, 0.25e-4, 0.25e-4, 1e-4}));
}

TEST(EstimateReach, ATimeLimitChangesNothingUntilItCutsAndThenTheIntervalsHold) {
  const Graph graph =
      TestGraph{.nodes = 4, .edges = {{0, 1, 0.5}, {0, 2, 0.3}}, .attributes = {{0, 0, 1, 1}}}
          .Build();
  const Experiment experiment(graph, Must(ResolveProbabilities(graph, {})), {0});
  const auto now = std::chrono::steady_clock::now();
  for (const Flow flow : {Flow::kForward, Flow::kReverse}) {
    const Reach in_time =
        experiment.Run({.flow = flow}, {.time_limit = now + std::chrono::hours(1)});
    EXPECT_FALSE(in_time.time_limited);
    EXPECT_EQ(in_time.groups, experiment.Run({.flow = flow}).groups);

    const Reach late = experiment.Run({.half_width = 1e-5, .flow = flow}, {.time_limit = now});
    EXPECT_TRUE(late.time_limited && !late.converged);
    EXPECT_LT(WidestHalf(late), 0.01);
    EXPECT_TRUE(late.groups[0].low <= 0.75 && 0.75 <= late.groups[0].high);
  }
  EXPECT_TRUE(experiment.Run({.cascades = kMaxCascades}, {.time_limit = now}).time_limited);
  EXPECT_THAT(EstimateContributions(experiment.source(), {{0}}, 0.45, 1, {.time_limit = now}),
              Fails(absl::StatusCode::kDeadlineExceeded, ""));
}

TEST(EstimateReach, TurnsToReverseSamplesWhereCascadesAreLarge) {
  TestGraph star{.nodes = 60000, .directed = true, .attributes = {std::vector<int32_t>(60000)}};
  for (NodeId node = 1; node < star.nodes; ++node) star.edges.push_back({0, node, 0.5});
  const Graph graph = star.Build();
  const Probabilities probabilities = Must(ResolveProbabilities(graph, {}));
  const Reach from_hub = Experiment(graph, probabilities, {0}).Run({});
  EXPECT_EQ(from_hub.flow, Flow::kReverse);
  EXPECT_NEAR(from_hub.total.value, 0.5, 0.002);
  EXPECT_EQ(Experiment(graph, probabilities, {1}).Run({}).flow, Flow::kForward);
}

}  // namespace
}  // namespace fairseed
