// Campaigns that run again and again: previous plans, second waves, quotas and lists of opt-outs.

#include "lib/graph/generators.h"
#include "tests/services/fixture.h"

namespace fairseed {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

class Replanning : public StarsTest {
 protected:
  auto Certain(const std::string& fields) { return Find("diffusion { probability: 1 } " + fields); }
};

TEST_F(Replanning, ASeedGoesOnlyIfThatGainsMoreThanTheTolerance) {
  // Of ten people, "big" reaches five and "lone" four.
  const auto kept = Must(Certain("k: 1 previous { seeds: 'lone' tolerance: 0.25 }"));
  EXPECT_THAT(Ids(kept), ElementsAre("lone"));
  EXPECT_THAT(kept.changes().came(), IsEmpty());
  EXPECT_NEAR(kept.changes().forgone(), 0.1, 1e-9);
  const auto changed = Must(Certain("k: 1 previous { seeds: ['lone', 'moved-away'] }"));
  EXPECT_THAT(changed.changes().came(), ElementsAre("big"));
  EXPECT_THAT(changed.changes().went(), ElementsAre("lone", "moved-away"));
  EXPECT_NEAR(changed.changes().gain(), 0.1, 1e-9);

  EXPECT_THAT(Ids(Must(Certain("k: 2 previous { seeds: ['lone', 'big'] tolerance: 1 } constraints "
                               "{ declined: 'big' }"))),
              UnorderedElementsAre("lone", testing::Ne("big")));
  EXPECT_THAT(Certain("k: 1 method: METHOD_GREEDY previous { seeds: 'lone' }"),
              IsInvalid("optimize can"));
  EXPECT_THAT(Certain("k: 1 previous { tolerance: 2 }"), IsInvalid("tolerance"));
}

TEST_F(Replanning, APlanOutlastsTheLossOfAFewEdgesAndAPoorSeedAloneIsReplaced) {
  const Graph graph = Must(Generate({.nodes = 2000}, PowerLawModel{.edges_per_node = 3}));
  const auto plan_without = [&](int lost, const std::vector<std::string>& previous) {
    std::string edges;
    std::string nodes = "id,group\nhermit,0\n";
    for (NodeId node = 0; node < graph.num_nodes(); ++node) {
      absl::StrAppend(&nodes, node, ",", graph.attributes()[0].codes[node], "\n");
      for (const NodeId other : graph.out()[node]) {
        if (node % 400 != 399 || lost-- <= 0) absl::StrAppend(&edges, node, ",", other, "\n");
      }
    }
    CHECK_OK(Upload("graphs/g", edges, nodes));
    std::string request = "graph: 'graphs/g' k: 20 group_attributes: 'group' previous {";
    for (const std::string& id : previous) absl::StrAppend(&request, " seeds: '", id, "'");
    return Must(Call(&Stub::FindFairSeeds, request + "}"));
  };
  std::vector<std::string> first = Ids(plan_without(0, {}));
  EXPECT_LE(plan_without(5, first).changes().went_size(), 2);
  first[0] = "hermit";
  EXPECT_THAT(plan_without(5, first).changes().went(), ElementsAre("hermit"));
}

TEST_F(Replanning, ASecondWaveGoesToThoseWhoWereMissed) {
  const std::string wave =
      "audience { reached: ['big', 'x1', 'x2', 'stranger'] } group_attributes: 'team' ";
  const auto reply = Must(Certain(wave + "k: 2"));
  EXPECT_THAT(Ids(reply), UnorderedElementsAre("lone", "small"));
  EXPECT_DOUBLE_EQ(reply.reached_before(), 0.3);
  EXPECT_DOUBLE_EQ(reply.reach().total().fraction(), 0.9);  // "big" does not pass it on to x3.
  EXPECT_DOUBLE_EQ(reply.reach().groups(0).left_out(), 1.0 / 8);
  EXPECT_GE(reply.certificate().bound(), 7.0 / 8);
  EXPECT_THAT(reply.warnings(), Contains(HasSubstr("reached has 1 id that is not in the graph")));
  EXPECT_THAT(Certain(wave + "k: 2 method: METHOD_DEGREE"), IsInvalid("second wave"));
  EXPECT_THAT(Certain(wave + "k: 2 constraints { must_include: 'big' }"),
              IsInvalid("been reached"));
  EXPECT_THAT(Evaluate(wave + "seeds { id: 'big' }"), IsInvalid("reached already"));
  const auto beside = Must(Certain(wave + "k: 2 compare_seeds: ['big', 'small']"));
  EXPECT_THAT(Ids(beside.own_seeds()), ElementsAre("small"));
  EXPECT_THAT(beside.warnings(), Contains(HasSubstr("heard already: 1 person")));
}

TEST_F(Replanning, QuotasHoldOrAreRefusedWithTheValueAtFault) {
  const auto with = [&](int k, const std::string& quota, const std::string& more = "") {
    return Certain(absl::StrCat("k: ", k, " constraints { quota { attribute: 'team' ", quota, " } ",
                                more, " }"));
  };
  EXPECT_THAT(Ids(Must(with(2, "max: 1"))), UnorderedElementsAre("big", "small"));
  EXPECT_THAT(with(6, "min: 3"), IsInvalid(R"("team" "y" only 2)"));
  EXPECT_THAT(with(2, "max: 1", "must_include: ['x1', 'x2']"), IsInvalid(R"("team" "x")"));
  EXPECT_THAT(with(3, "min: 2"), IsInvalid("makes 4 in all"));
  EXPECT_THAT(with(3, "max: 1"), IsInvalid("allow only 2"));
  EXPECT_THAT(with(4, "min: 2", "cost_attribute: 'fee' budget: 2"),
              IsInvalid(R"("team" "x" alone cost 1.2)"));
  EXPECT_THAT(with(2, "min: 2 max: 1"), IsInvalid("in that order"));
  EXPECT_THAT(Certain("k: 2 method: METHOD_NORMAL_EMBEDDING constraints { quota { attribute: "
                      "'team' max: 1 } }"),
              IsInvalid("cannot keep to a quota"));
}

TEST_F(Replanning, OptOutsWhoAreNotThereArePassedOverAndNearMissesRefused) {
  ASSERT_THAT(Upload("graphs/g", "source,target\nAnn,007\n007,12\n",
                     "id,opted_out\nAnn,false\n007,TRUE\n12,false\n"),
              IsOk());
  const auto find = [&](const std::string& constraints) {
    return Call(&Stub::FindFairSeeds, "graph: 'graphs/g' k: 1 constraints {" + constraints + "}");
  };
  const auto reply =
      Must(find("exclude: ['Ann', 'bo', 'cy'] declined: '70' exclude_where { attribute: "
                "'opted_out' values: 'pending' }"));
  EXPECT_THAT(Ids(reply), ElementsAre("007"));
  EXPECT_THAT(reply.warnings(), testing::IsSupersetOf({HasSubstr("excluded people has 2 ids"),
                                                       HasSubstr("declined has 1 id"),
                                                       HasSubstr("1 value that no one has")}));
  for (const char* id : {"ann", "7", "7.0", "012", "12.0"})
    EXPECT_THAT(find(absl::StrCat("declined: '", id, "'")), IsInvalid("spell it as the graph does"))
        << id;
  EXPECT_THAT(find("exclude_where { attribute: 'opted_out' values: 'yes' }"), IsInvalid("TRUE"));
  EXPECT_THAT(find("exclude_where { attribute: 'optout' values: 'yes' }"),
              IsInvalid("unknown column"));
}

TEST_F(Replanning, AFilterForOptOutsIsNotPassedOverForItsSpelling) {
  ASSERT_THAT(Upload("graphs/g", "source,target\na,b\nb,c\n",
                     "id,consent\na,unknown\nb,Opted out\nc,given\n"),
              IsOk());
  const auto without = [&](const std::string& values) {
    return Call(
        &Stub::FindFairSeeds,
        "graph: 'graphs/g' k: 1 constraints { exclude_where { attribute: 'consent' values: " +
            values + " } }");
  };
  EXPECT_THAT(without("'unknown'"), IsInvalid("give an empty value"));
  EXPECT_THAT(without("'opted_out'"), IsInvalid("Opted out"));
  EXPECT_THAT(Ids(Must(without("['', 'unknown', 'opted out']"))), ElementsAre("c"));
}

TEST_F(Replanning, AComparisonUnderAQuotaLeavesOutTheMethodsThatCannotKeepIt) {
  EXPECT_EQ(Must(Call(&Stub::CompareMethods,
                      "k: 2 campaign { graph: 'graphs/stars' group_attributes: 'team' constraints "
                      "{ quota { attribute: 'team' max: 1 } } }"))
                .curves_size(),
            3);
}

TEST_F(Replanning, EachPersonsChanceIsForAdmins) {
  SetAccess("tenants { name: 'default' tokens { name: 'app' scope: SCOPE_QUERY } }");
  EXPECT_THAT(As("app").Call(&Stub::FindFairSeeds, "graph: 'graphs/stars' k: 1 people_reach: true"),
              HasReason(kAdminRequired));
}

TEST_F(Replanning, TheReplyHasOwnSeedsEachSeedsFiguresAndEachPersonsChance) {
  const auto reply =
      Must(Certain("k: 1 compare_seeds: ['lone', 'small'] people_reach: true constraints { "
                   "cost_attribute: 'fee' budget: 9 }"));
  EXPECT_DOUBLE_EQ(reply.own_seeds().reach().total().fraction(), 0.6);
  EXPECT_EQ(reply.seeds(0).followers(), 4);
  EXPECT_EQ(reply.seeds(0).cost(), 9);
  EXPECT_DOUBLE_EQ(reply.reach().left_out(), 0.5);
  EXPECT_THAT(Must(Fetch(&Stub::DownloadArtifact, Named(reply.people_reach()))),
              testing::AllOf(testing::StartsWith("id,reach\nx1,1\n"), HasSubstr("\nsmall,0\n")));
}

TEST_F(Replanning, AGroupThatTakesMostSeedsGetsAMiddleCourse) {
  std::string edges;
  std::string nodes = "id,place\n";
  for (int i = 0; i < 400; ++i) {
    absl::StrAppend(&edges, "t", i / 10 * 10, ",t", i, "\n");
    absl::StrAppend(&nodes, "t", i, ",town\nf", i, ",farms\n");
  }
  ASSERT_THAT(Upload("graphs/g", edges, nodes), IsOk());
  const auto reply =
      Must(Call(&Stub::FindFairSeeds, "graph: 'graphs/g' k: 22 group_attributes: 'place'"));
  const v1::MiddleCourse& middle = reply.middle_course();
  EXPECT_EQ(middle.value(), "farms");
  EXPECT_GE(middle.result().reach().worst_group().fraction(),
            0.45 * reply.reach().worst_group().fraction());
  EXPECT_GT(middle.result().reach().total().fraction(), 2 * reply.reach().total().fraction());
  EXPECT_THAT(Must(Fetch(&Stub::DownloadArtifact, Named(reply.report()))),
              HasSubstr("place “farms”, is so far behind"));
  EXPECT_FALSE(Must(Certain("k: 2 group_attributes: 'team'")).has_middle_course());
}

}  // namespace
}  // namespace fairseed
