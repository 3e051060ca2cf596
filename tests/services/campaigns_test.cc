// Objectives and constraints through the API. In Fair, every edge passes the word on.

#include "tests/services/fixture.h"

namespace fairseed {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::UnorderedElementsAre;

class Campaigns : public StarsTest {
 protected:
  auto Fair(const std::string& fields) {
    return Find("group_attributes: 'team' diffusion { probability: 1 } " + fields);
  }
};

TEST_F(Campaigns, TheReplyCertifiesAndExplainsItsSeeds) {
  const auto reply = Must(Fair("k: 2 group_contributions: true"));
  EXPECT_GE(reply.certificate().bound(), 0.625);
  EXPECT_DOUBLE_EQ(reply.certificate().achieved().fraction(), 0.625);
  EXPECT_GT(reply.certificate().ratio(), 0.8);
  EXPECT_DOUBLE_EQ(reply.reach().worst_to_best().fraction(), 0.625);
  EXPECT_NEAR(reply.reach().groups(1).share_difference(), 2.0 / 7 - 0.2, 1e-12);
  EXPECT_EQ(reply.reach().cascade_gap().median(), 0.375);
  EXPECT_NEAR(reply.seeds(0).contribution(), 0.5, 0.01);
  EXPECT_THAT(reply.seeds(1).group_contributions(), ElementsAre(0, 1));
  EXPECT_NEAR(reply.reach_at_half().groups(1).fraction(), 0.75, 0.005);
  EXPECT_EQ(Must(Fair("k: 2")).seeds(0).group_contributions_size(), 0);
}

TEST_F(Campaigns, EachObjectiveChoosesItsOwn) {
  EXPECT_THAT(Ids(Must(Fair("k: 2 objective: OBJECTIVE_REACH"))), ElementsAre("big", "lone"));
  EXPECT_THAT(Ids(Must(Fair("k: 2 targets { inequality_aversion: 2 }"))),
              ElementsAre("big", "small"));
  EXPECT_THAT(Ids(Must(Fair("k: 2 objective: OBJECTIVE_DIVERSITY"))), Contains("big"));
  const auto parity = Must(Fair("k: 2 targets { max_gap: 0.15 }"));
  EXPECT_THAT(Ids(parity), ElementsAre("big", "y1"));
  EXPECT_TRUE(parity.targets(0).met());
  const auto frontier = Must(Fair("k: 2 frontier: 5"));
  EXPECT_THAT(Ids(frontier.frontier(0)), UnorderedElementsAre("big", "lone"));
  EXPECT_THAT(Ids(*frontier.frontier().rbegin()), UnorderedElementsAre("big", "small"));
}

TEST_F(Campaigns, AMissedTargetSaysByHowMuchAndWhetherItIsOutOfReach) {
  const auto reply = Must(Fair("k: 1 targets { floors { value: 'x' fraction: 0.9 } }"));
  EXPECT_THAT(Ids(reply), ElementsAre("big"));
  EXPECT_FALSE(reply.targets(0).met());
  EXPECT_NEAR(reply.targets(0).shortfall(), 0.9 - 0.625, 1e-12);
  EXPECT_TRUE(reply.targets(0).out_of_reach());
}

TEST_F(Campaigns, AFloorNamesItsGroupInAnyCaseAndUnicodeForm) {
  ASSERT_THAT(Upload("graphs/g", "source,target\na,b\nb,c\n",
                     "id,r\u00e9gion\na,Nord\nb,Nord\nc,\u00cele\n"),
              IsOk());
  const auto reply = Must(
      Call(&Stub::FindFairSeeds,
           "graph: 'graphs/g' k: 1 group_attributes: 'RE\u0301GION' "
           "targets { floors { attribute: 'R\u00c9GION' value: 'i\u0302le' fraction: 0.5 } }"));
  EXPECT_EQ(reply.targets(0).value(), "\u00cele");
}

TEST_F(Campaigns, ABudgetIsAddedUpExactlyAndHoldsForEveryMethod) {
  const auto reply =
      Must(Fair(R"(k: 4 embedding { epochs: 2 } constraints { cost_attribute: "fee" budget: 0.3 }
      compare_with: [METHOD_FAIR_EMBEDDING, METHOD_NORMAL_EMBEDDING, METHOD_DEGREE, METHOD_RANDOM,
                     METHOD_FAIR_EMBEDDING_GREEDY])"));
  EXPECT_THAT(Ids(reply), ElementsAre("lone", "small"));
  EXPECT_EQ(reply.cost(), 0.3);
  for (const v1::MethodResult& other : reply.comparisons()) {
    EXPECT_GT(other.seeds_size(), 0);
    EXPECT_LE(other.cost(), 0.3);
  }
}

TEST_F(Campaigns, ReplanningKeepsTheEngagedAndPassesOverWhoDeclined) {
  const auto reply =
      Must(Find(R"(k: 2 group_attributes: "team" diffusion { probability: 1 acceptance: 0.5 }
                                  constraints { engaged: "small" declined: "big" })"));
  EXPECT_THAT(Ids(reply), ElementsAre("small", "lone"));
  EXPECT_TRUE(reply.seeds(0).engaged());
  EXPECT_NEAR(reply.reach().groups(0).fraction(), 0.25, 0.004);
  EXPECT_EQ(reply.reach().groups(1).fraction(), 1);
}

TEST_F(Campaigns, AnAudienceAValueAndADeadlineChangeWhatCounts) {
  const auto y = Must(Find("k: 1 audience { filters { attribute: 'team' values: 'Y' } }"));
  EXPECT_THAT(Ids(y), ElementsAre("small"));
  EXPECT_EQ(y.reach().audience_size(), 2);
  const auto at_once =
      Must(Find("k: 1 audience { value_attribute: 'fee' } diffusion { max_hops: 0 }"));
  EXPECT_NEAR(at_once.reach().total().fraction(), 9 / 16.3, 1e-6);
}

TEST_F(Campaigns, AnAuditAttributeIsReportedAndSteersNothing) {
  const auto audited =
      Must(Find("k: 2 diffusion { probability: 1 } audience { audit_attributes: 'team' }"));
  EXPECT_THAT(Ids(audited), ElementsAre("big", "lone"));
  EXPECT_TRUE(audited.reach().other_groups(1).audit());
  EXPECT_EQ(audited.reach().other_groups(1).fraction(), 0);
  EXPECT_THAT(Fair("k: 2 audience { audit_attributes: 'team' }"), IsInvalid("audit only"));
  EXPECT_THAT(Find("k: 2 audience { audit_attributes: 'team' } constraints { exclude_where { "
                   "attribute: 'TEAM' values: 'y' } }"),
              IsInvalid("audit only"));
}

TEST_F(Campaigns, WhatCannotBeHonoredIsRefused) {
  EXPECT_THAT(Fair("k: 2 method: METHOD_GREEDY targets { max_gap: 0.1 }"),
              IsInvalid("takes no objective"));
  EXPECT_THAT(Find("k: 2 method: METHOD_DEGREE diffusion { max_hops: 1 }"),
              IsInvalid("cannot respect"));
  EXPECT_THAT(Fair("k: 2 method: METHOD_FAIR_EMBEDDING time_limit { seconds: 5 }"),
              IsInvalid("time limit"));
  EXPECT_THAT(
      Fair("k: 2 method: METHOD_NORMAL_EMBEDDING embedding { betas { attribute: 'team' } }"),
      IsInvalid("no critic"));
  EXPECT_THAT(Fair("k: 2 method: METHOD_FAIR_EMBEDDING clustering { centroids: true }"),
              IsInvalid("centroids"));
  EXPECT_THAT(Fair("k: 2 objective: OBJECTIVE_PARITY"), IsInvalid("needs a largest gap"));
  EXPECT_THAT(Fair("k: 2 targets { floors { value: 'z' fraction: 0.1 } }"),
              IsInvalid("names no group"));
  EXPECT_THAT(Fair("k: 2 constraints { must_include: 'big' exclude: 'big' }"),
              IsInvalid("also excluded"));
  EXPECT_THAT(Fair("k: 4 constraints { exclude_where { attribute: 'kind' values: 'leaf' } }"),
              IsInvalid("only 3 people"));
  EXPECT_THAT(Fair("constraints { cost_attribute: 'fee' budget: 5 must_include: 'big' }"),
              IsInvalid("more than the budget"));
  EXPECT_THAT(Fair("constraints { cost_attribute: 'kind' budget: 5 }"),
              IsInvalid("must be a number"));
}

TEST_F(Campaigns, AResultThatTheTimeLimitCutShortIsMarkedAndNotReused) {
  const auto hurried = Must(Fair("k: 2 time_limit { nanos: 1 }"));
  EXPECT_TRUE(hurried.time_limited());
  EXPECT_EQ(hurried.seeds_size(), 2);
  EXPECT_THAT(hurried.warnings(), Contains(HasSubstr("time limit")));
  const auto patient = Must(Fair("k: 2"));
  EXPECT_FALSE(patient.time_limited());
  EXPECT_TRUE(patient.has_certificate());
}

TEST_F(Campaigns, AComparisonGivesWhatEachSingleCallGives) {
  const auto reply = Must(Call(&Stub::CompareMethods, R"(
      campaign { graph: "graphs/stars" group_attributes: "team" diffusion { probability: 0.9 } targets { max_gap: 0.15 } }
      k: [2, 1] contenders { objective: OBJECTIVE_PARITY } contenders { method: METHOD_GREEDY })"));
  DamageArtifacts();  // Or the single call would only read the comparison's steps.
  const auto single = Must(Find(
      "k: 2 group_attributes: 'team' diffusion { probability: 0.9 } targets { max_gap: 0.15 }"));
  EXPECT_EQ(reply.curves(0).points(1).reach().SerializeAsString(),
            WithoutOwnFigures(single.reach()));
  EXPECT_EQ(Ids(reply.curves(1).points(1)), Ids(single.comparisons(0)));
  EXPECT_THAT(Ids(reply.curves(1).points(0)), ElementsAre("big"));
  EXPECT_TRUE(reply.curves(0).points(0).has_seconds());
}

TEST_F(StarsTest, QuickEffortStillFindsThePlainBest) {
  const auto reply =
      Must(Find("k: 2 group_attributes: 'team' diffusion { probability: 1 } effort: EFFORT_QUICK"));
  EXPECT_EQ(reply.request().effort(), v1::EFFORT_QUICK);
  EXPECT_THAT(Ids(reply), testing::ElementsAre("big", "small"));
}

// The bound allows for sampling error, so it is looser on fewer samples. Were the effort lost on
// its way to the optimizer, both calls would draw the same samples and give the same bound.
TEST_F(ServiceTest, QuickEffortDrawsFewerSamples) {
  ASSERT_THAT(UploadTown(), IsOk());
  const auto bound = [&](const std::string& effort) {
    return Must(Call(&Stub::FindFairSeeds,
                     "graph: 'graphs/town' k: 3 group_attributes: 'age' simulation { cascades: 100 "
                     "} effort: " +
                         effort))
        .certificate()
        .bound();
  };
  EXPECT_GT(bound("EFFORT_QUICK"), bound("EFFORT_STANDARD"));
}

}  // namespace
}  // namespace fairseed
