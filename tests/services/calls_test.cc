#include <set>

#include "tests/services/fixture.h"

namespace fairseed {
namespace {

using absl::StatusCode;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

using Calls = StarsTest;

TEST_F(Calls, FindIsFairAndShowsWhatThatCosts) {
  const auto reply = Must(Find("k: 2 group_attributes: 'TEAM' diffusion { probability: 1 }"));
  EXPECT_THAT(Ids(reply), ElementsAre("big", "small"));
  EXPECT_DOUBLE_EQ(reply.reach().total().fraction(), 0.7);
  EXPECT_EQ(reply.reach().worst_group().value(), "x");
  EXPECT_DOUBLE_EQ(reply.reach().gap().fraction(), 1 - 5.0 / 8);
  EXPECT_EQ(reply.comparisons(0).method(), v1::METHOD_GREEDY);
  EXPECT_THAT(Ids(reply.comparisons(0)), ElementsAre("big", "lone"));
  EXPECT_NEAR(reply.cost_of_fairness(), 0.1, 1e-12);
  EXPECT_THAT(reply.assumptions().summary(), HasSubstr("assumed probabilities: 1 on every edge"));
}

TEST_F(Calls, TheRequestInAReplyRepeatsItAfterTheGraphHasChanged) {
  const auto first = Must(Find("k: 2 group_attributes: 'team' diffusion { probability: 0.5 }"));
  DamageArtifacts();  // Or the repeat would only read the first call's steps.
  ASSERT_THAT(Upload("graphs/stars", "source,target\nbig,small\n"), IsOk());
  v1::FindFairSeedsResponse again;
  ASSERT_TRUE(stub->FindFairSeeds(ClientCall().context(), first.request(), &again).ok());
  EXPECT_EQ(again.SerializeAsString(), first.SerializeAsString());
  EXPECT_EQ(Must(Find("k: 2")).graph().version(), 2);
}

TEST_F(Calls, EveryMethodGivesKDistinctSeedsThatEvaluateConfirms) {
  const auto reply = Must(Find(R"(k: 5 group_attributes: "team" embedding { epochs: 2 }
      diffusion { probability: 0.5 }
      compare_with: [METHOD_FAIR_EMBEDDING, METHOD_NORMAL_EMBEDDING, METHOD_DEGREE, METHOD_RANDOM,
                     METHOD_FAIR_EMBEDDING_GREEDY])"));
  ASSERT_EQ(reply.comparisons_size(), 6);
  for (const v1::MethodResult& result : reply.comparisons()) {
    const std::vector<std::string> ids = Ids(result);
    std::string seeds;
    for (const std::string& id : std::set(ids.begin(), ids.end()))
      seeds += "seeds{id:'" + id + "'}";
    DamageArtifacts();  // Or this would only read the simulation that Find stored.
    const auto evaluated =
        Must(Evaluate("group_attributes: 'team' diffusion { probability: 0.5 } " + seeds));
    EXPECT_EQ(evaluated.request().seeds_size(), 5);
    EXPECT_EQ(WithoutOwnFigures(evaluated.reach()), result.reach().SerializeAsString());
  }
}

TEST_F(Calls, AnInlineGraphCarriesItsOwnProbabilitiesAndDirection) {
  const auto reply = Must(Call(&Stub::EvaluateSeeds, R"(
      inline_graph {
        direction: DIRECTION_FOLLOWS
        edges { source: "fan" target: "star" probability: 0.25 }
        nodes { id: "fan" attributes { key: "age" value: "old" } }
        nodes { id: "star" }
      }
      seeds { id: "star" } group_attributes: "age")"));
  EXPECT_TRUE(reply.assumptions().probabilities_measured());
  EXPECT_LT(reply.reach().groups(0).interval().low(), 0.25);
  EXPECT_GT(reply.reach().groups(0).interval().high(), 0.25);
  EXPECT_NEAR(reply.reach().groups(0).fraction(), 0.25, 0.004);
  EXPECT_EQ(reply.reach().other_groups(0).kind(), v1::GroupReach::KIND_UNKNOWN);
}

TEST_F(Calls, BadInputIsRefusedByNameAndLeavesNothing) {
  const size_t artifacts = CountArtifacts();
  EXPECT_THAT(Find("k: 0"), IsInvalid("k is 0"));
  EXPECT_THAT(Find("k: 11"), IsInvalid("only 10 people"));
  EXPECT_THAT(Find("k: 1 group_attributes: 'age'"), IsInvalid("\"age\""));
  EXPECT_THAT(Find("k: 1 diffusion { probability: -0.1 }"), IsInvalid("-0.1"));
  EXPECT_THAT(Find("k: 1 diffusion { model: DIFFUSION_MODEL_LINEAR_THRESHOLD probability: 0.6 }"),
              IsInvalid("into \"x2\" sum to 1.2"));
  EXPECT_THAT(Find("k: 1 method: 77"), IsInvalid("method has the unknown value 77"));
  EXPECT_THAT(Find("k: 1 method: METHOD_FAIR_EMBEDDING"), IsInvalid("needs a group"));
  EXPECT_THAT(Find("k: 1 method: METHOD_NORMAL_EMBEDDING embedding { epochs: 0 }"),
              IsInvalid("epochs"));
  EXPECT_THAT(Evaluate("seeds { id: 'nobody' }"), Fails(StatusCode::kNotFound, "\"nobody\""));
  EXPECT_THAT(Evaluate(""), IsInvalid("no seeds"));
  const std::string edge = "edges { source: 'a' target: 'b' }";
  EXPECT_THAT(Call(&Stub::FindFairSeeds, "k: 1"), IsInvalid("graph or inline_graph"));
  EXPECT_THAT(Call(&Stub::FindFairSeeds, "k: 1 graph: 'graphs/none'"),
              Fails(StatusCode::kNotFound, "graphs/none"));
  EXPECT_THAT(Call(&Stub::FindFairSeeds, "k: 1 inline_graph {" + edge + "}"),
              IsInvalid("direction"));
  EXPECT_THAT(Call(&Stub::FindFairSeeds, "k: 3 inline_graph { direction: 1 " + edge + "}"),
              IsInvalid("k is 3"));
  EXPECT_EQ(CountArtifacts(), artifacts);
}

TEST_F(Calls, ADeadlineGivesTheBestSoFarOrEndsAJobThatHasNone) {
  v1::FindFairSeedsResponse reply;
  const auto find = [&](const std::string& fields, std::chrono::milliseconds time) {
    grpc::ClientContext context;
    context.set_deadline(std::chrono::system_clock::now() + time);
    const auto request = FromText<v1::FindFairSeedsRequest>("graph: 'graphs/stars' k: 1 " + fields);
    return stub->FindFairSeeds(&context, request, &reply).error_code();
  };
  ASSERT_EQ(find(kEndless, std::chrono::seconds(5)), grpc::StatusCode::OK);
  EXPECT_TRUE(reply.time_limited());
  EXPECT_EQ(Ids(reply), Ids(reply.comparisons(0)));

  EXPECT_EQ(find("method: METHOD_NORMAL_EMBEDDING embedding { epochs: 1000000 }",
                 std::chrono::milliseconds(400)),
            grpc::StatusCode::DEADLINE_EXCEEDED);
  EXPECT_TRUE(Eventually(
      [&] { return Must(Call(&Stub::ListJobs, "state: STATE_CANCELLED")).jobs_size() == 1; }));
}

}  // namespace
}  // namespace fairseed
