// The default method against greedy and degree.

#include "absl/strings/str_join.h"
#include "services/orchestrator/calls/verdicts.h"
#include "tests/services/fixture.h"
#include "tests/support/sweep.h"

namespace fairseed {
namespace {

class Sweep : public ServiceTest, public testing::WithParamInterface<int> {};
INSTANTIATE_TEST_SUITE_P(Parts, Sweep, testing::Range(0, 3));

TEST_P(Sweep, TheDefaultLosesToNoBaseline) {
  constexpr int kCampaigns = 14;
  for (int index = GetParam() * kCampaigns; index < (GetParam() + 1) * kCampaigns; ++index) {
    const SweepResult result = RunSweepCase(*this, 600, index);
    EXPECT_FALSE(result.lost) << result.ratio << " in " << result.description;
  }
}

TEST(Verdicts, OnlyNoiseExcusesALossHoweverSmall) {
  const auto beats = [](const std::string& own_low) {
    const auto reach = [](const std::string& value, const std::string& low) {
      return FromText<v1::Reach>(
          absl::StrCat("total { fraction: ", value, " interval { low: ", low, " high: 1 } }"));
    };
    return ClearlyBetter({.objective = TotalReach}, Everyone(10'000), {}, reach("0.5001", "0.5"),
                         reach("0.5", own_low));
  };
  EXPECT_TRUE(beats("0.49999"));
  EXPECT_FALSE(beats("0.498"));
}

// With no time at all the optimizer has one sample, and the hub is all but certain to be missed.
TEST_F(ServiceTest, WithNoTimeAtAllTheHighestDegreesAreReturned) {
  std::string edges = "source,target\n";
  std::string nodes = "id,team\nhub,x\n";
  for (int i = 0; i < 3000; ++i) {
    absl::StrAppend(&nodes, i, ",x\n");
    if (i < 30) absl::StrAppend(&edges, "hub,", i, "\n");
  }
  ASSERT_THAT(Upload("graphs/g", edges, nodes), IsOk());
  const auto reply = Must(Call(&Stub::FindFairSeeds, R"(graph: "graphs/g" k: 1
      diffusion { probability: 1 } simulation { cascades: 4 } time_limit { nanos: 1 })"));
  EXPECT_THAT(Ids(reply), testing::ElementsAre("hub"));
  EXPECT_DOUBLE_EQ(reply.reach().total().fraction(), 31.0 / 3001);
  EXPECT_TRUE(reply.time_limited());
}

// Whichever plan a trial picks, its figures are those that it would have without any choice.
TEST_F(ServiceTest, APlanThatWasPickedAmongOthersIsReportedOnSamplesThatDidNotPickIt) {
  ASSERT_THAT(UploadTown(), IsOk());
  const std::string subject =
      "graph: 'graphs/town' group_attributes: 'age' simulation { cascades: 5 } ";
  const auto fresh = Must(Call(&Stub::FindFairSeeds, subject + "k: 8"));
  std::string previous;
  for (const std::string& id : Ids(fresh.comparisons(0)))
    absl::StrAppend(&previous, "seeds: '", id, "' ");
  // Five cascades are mostly noise. Were they to pick the plan, it would follow their random seed.
  const auto kept = Must(Call(&Stub::FindFairSeeds, subject + "k: 8 previous { " + previous + "}"));
  const auto finely =
      Must(Call(&Stub::FindFairSeeds,
                "graph: 'graphs/town' group_attributes: 'age' k: 8 previous { " + previous + "}"));
  EXPECT_EQ(Ids(kept), Ids(finely));
  std::string seeds;
  for (const std::string& id : Ids(kept)) absl::StrAppend(&seeds, "seeds { id: '", id, "' } ");
  EXPECT_EQ(kept.reach().total().fraction(),
            Must(Call(&Stub::EvaluateSeeds, subject + seeds)).reach().total().fraction());
}

TEST_F(ServiceTest, AsAComparisonTheOptimizerIsHeldToItsBaselinesToo) {
  ASSERT_THAT(UploadTown(), IsOk());
  const auto reply = Must(Call(&Stub::FindFairSeeds, R"(graph: "graphs/town" k: 60
      method: METHOD_DEGREE compare_with: METHOD_OPTIMIZE time_limit { nanos: 1 })"));
  EXPECT_GE(reply.comparisons(1).reach().total().fraction(),
            0.99 * reply.reach().total().fraction());
}

TEST_F(ServiceTest, OutOfTimeTheSeedsAndTheFrontierAreMeasuredAndBehindNoBaseline) {
  ASSERT_THAT(UploadTown(), IsOk());
  const auto reply = Must(Call(&Stub::FindFairSeeds, R"(graph: "graphs/town" k: 60 frontier: 3
      group_attributes: "age" compare_with: METHOD_DEGREE time_limit { nanos: 1 })"));
  // How many cascades fit depends on the machine, so the seeds are judged without a limit.
  const auto worst_of = [&](const auto& plan) {
    return Must(Call(&Stub::EvaluateSeeds,
                     "graph: 'graphs/town' group_attributes: 'age' seeds { id: '" +
                         absl::StrJoin(Ids(plan), "' } seeds { id: '") + "' }"))
        .reach()
        .worst_group()
        .fraction();
  };
  const double worst = worst_of(reply);
  EXPECT_NEAR(reply.reach().worst_group().fraction() / worst, 1, 0.15);
  for (const v1::MethodResult& other : reply.comparisons())
    EXPECT_GE(worst, 0.99 * worst_of(other));
  // The same seeds may get fewer cascades in one place than in another.
  EXPECT_GE(reply.frontier(0).reach().total().interval().high(),
            reply.comparisons(0).reach().total().fraction());
  EXPECT_GE(reply.frontier().rbegin()->reach().worst_group().interval().high(), worst);
}

}  // namespace
}  // namespace fairseed
