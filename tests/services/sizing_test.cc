// How many seeds a target takes, and what each budget buys, against exact answers.

#include <algorithm>
#include <bit>

#include "absl/strings/str_cat.h"
#include "lib/io/export.h"
#include "tests/services/fixture.h"
#include "tests/support/graphs.h"
#include "tests/support/oracles.h"

namespace fairseed {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

// Nine people in two groups, with fees of 1 to 4.
class Sizing : public ServiceTest {
 protected:
  static constexpr NodeId kPeople = 9;
  static constexpr char kSubject[] = "graph: 'graphs/g' group_attributes: 'a' ";

  struct Choice {
    int seeds = 0;
    int cost = 0;
    double least = 0;
  };

  void Draw(int trial) {
    Random random(trial);
    TestGraph plan{kPeople, true, RandomEdges(kPeople, 14, random), {{0, 0, 0, 0, 0, 1, 1, 1, 1}}};
    for (TestEdge& edge : plan.edges) edge.probability = 0.1 * (1 + random.Below(8));
    const Graph graph = plan.Build();
    std::string nodes = "id,a,fee\n";
    std::vector<int> fees;
    for (NodeId node = 0; node < kPeople; ++node)
      absl::StrAppend(&nodes, node, ",g", plan.attributes[0][node], ",",
                      fees.emplace_back(1 + random.Below(4)), "\n");
    CHECK_OK(Upload("graphs/g", ProbabilitiesCsv(graph, graph.edge_columns()[0].values), nodes));
    const ExactReach exact(graph, Must(ResolveProbabilities(graph, {})));
    const Groups groups = Must(MakeGroups(graph, {{"a"}}));
    choices.assign(1 << kPeople, {});
    for (uint32_t set = 1; set < choices.size(); ++set) {
      std::vector<NodeId> seeds;
      for (NodeId node = 0; node < kPeople; ++node) {
        if ((set >> node & 1) == 0) continue;
        seeds.push_back(node);
        choices[set].cost += fees[node];
      }
      choices[set].seeds = std::popcount(set);
      choices[set].least = std::ranges::min(exact.ByGroup(seeds, groups));
    }
  }

  template <typename Result>
  const Choice& ChoiceOf(const Result& result) const {
    uint32_t set = 0;
    for (const std::string& id : Ids(result)) set |= 1U << std::stoi(id);
    return choices[set];
  }

  int Least(int Choice::* size, double target) const {
    int least = INT_MAX;
    for (const Choice& choice : choices) {
      if (choice.least >= target) least = std::min(least, choice.*size);
    }
    return least;
  }

  auto Find(const std::string& fields) { return Call(&Stub::FindFairSeeds, kSubject + fields); }

  std::vector<Choice> choices;  // By the bits of the seeds.
};

TEST_F(Sizing, ATargetTakesTheFewestSeedsOrTheLeastCost) {
  for (int trial = 0; trial < 8; ++trial) {
    Draw(trial);
    const double target = 0.33 + 0.07 * trial;
    for (const auto size : {&Choice::seeds, &Choice::cost}) {
      SCOPED_TRACE(trial);
      const auto plan = Must(Find(
          absl::StrCat("target_reach: ", target,
                       size == &Choice::cost ? " constraints { cost_attribute: 'fee' }" : "")));
      EXPECT_GE(plan.reach().worst_group().fraction(), target);
      EXPECT_GE(ChoiceOf(plan).least, 0.98 * target);
      EXPECT_LE(ChoiceOf(plan).*size, Least(size, 1.02 * target));
      EXPECT_EQ(plan.request().k(), 0);
    }
  }
}

TEST_F(Sizing, ATargetOutOfReachNamesTheGroupAndWhatItGets) {
  ASSERT_THAT(Upload("graphs/stars"), IsOk());
  const auto find = [&](const std::string& fields) {
    return Call(
        &Stub::FindFairSeeds,
        "graph: 'graphs/stars' group_attributes: 'team' diffusion { probability: 1 } " + fields);
  };
  const absl::Status refusal = find("target_reach: 0.8 constraints { exclude: 'small' }").status();
  EXPECT_THAT(refusal, HasReason(kTargetOutOfReach));
  EXPECT_THAT(refusal.message(), AllOf(HasSubstr("y"), HasSubstr("gets 50")));
  EXPECT_THAT(find("target_reach: 0.8 k: 2"), HasReason(kTargetOutOfReach));
  EXPECT_THAT(Ids(Must(find("target_reach: 0.8"))),
              testing::UnorderedElementsAre("big", "lone", "small"));
  EXPECT_THAT(find("target_reach: 0.1 audience { reached: ['big', 'x1', 'small'] }"),
              IsInvalid("takes no further seeds"));
  for (const char* bad : {"target_reach: 1.5", "target_reach: 0.5 frontier: 3",
                          "target_reach: 0.5 method: METHOD_DEGREE"})
    EXPECT_THAT(find(bad), IsInvalid("target_reach")) << bad;
}

TEST_F(Sizing, EachBudgetOfASweepGetsNearlyItsBestPlan) {
  for (int trial = 0; trial < 4; ++trial) {
    Draw(trial);
    const auto reply =
        Must(Call(&Stub::CompareMethods,
                  absl::StrCat("campaign { ", kSubject,
                               "constraints { cost_attribute: 'fee' } } budgets: [10, 4, 6, 8]")));
    const auto& curve = reply.curves(0);
    ASSERT_EQ(curve.returns_size(), 4);
    double before = 0;
    for (int i = 0; i < 4; ++i) {
      const auto& bought = curve.returns(i);
      const Choice& own = ChoiceOf(curve.points(i));
      EXPECT_EQ(bought.budget(), 4 + 2 * i);
      EXPECT_LE(own.cost, bought.budget());
      EXPECT_GT(Least(&Choice::cost, own.least / 0.95 + 1e-9), bought.budget())
          << trial << " " << i;
      EXPECT_NEAR(bought.people(), kPeople * curve.points(i).reach().total().fraction(), 1e-9);
      EXPECT_NEAR(bought.added_people(), bought.people() - std::exchange(before, bought.people()),
                  1e-9);
      EXPECT_NEAR(bought.cost_per_person(), own.cost / bought.people(), 1e-9);
    }
  }
}

}  // namespace
}  // namespace fairseed
