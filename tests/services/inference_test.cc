// Campaigns on groups that are mostly unknown.

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "lib/graph/generators.h"
#include "lib/graph/guesses.h"
#include "tests/services/fixture.h"

namespace fairseed {
namespace {

using ::testing::HasSubstr;

// Two communities. Everyone's is in "truth", and every fifth person's in "known".
class InferredGroups : public ServiceTest {
 protected:
  InferredGroups() {
    const Graph graph = Must(Generate({.nodes = 600}, BlockModel{0.03, 0.001}));
    std::string edges = "source,target\n";
    std::string nodes = "id,truth,known,nearly,new,side\n";
    for (NodeId node = 0; node < graph.num_nodes(); ++node) {
      const std::string group = graph.attributes()[0].codes[node] == 0 ? "a" : "b";
      absl::StrAppend(&nodes, node, ",", group, ",", node % 5 == 0 ? group : "", ",",
                      node > 2 ? group : "", node % 5 == 0 ? ",no," : ",yes,",
                      node % 5 == 1 ? group : "", "\n");
      for (const NodeId other : graph.out()[node]) absl::StrAppend(&edges, node, ",", other, "\n");
    }
    CHECK_OK(Upload("graphs/g", edges, nodes));
  }

  static std::string Campaign(const std::string& audience = "", const std::string& by = "known") {
    return "graph: 'graphs/g' diffusion { probability: 0.05 } group_attributes: '" + by +
           "' audience { infer_groups: true " + audience + "} ";
  }
};

TEST_F(InferredGroups, TheStatedReachIsThatOfTheTrueGroups) {
  const auto found = Must(Call(&Stub::FindFairSeeds, Campaign() + "k: 12"));
  std::string seeds;
  for (const std::string& id : Ids(found)) absl::StrAppend(&seeds, "seeds { id: '", id, "' } ");
  const v1::Reach truth = Must(Call(&Stub::EvaluateSeeds, Campaign("", "truth") + seeds)).reach();
  const v1::Reach again = Must(Call(&Stub::EvaluateSeeds, Campaign() + seeds)).reach();
  ASSERT_EQ(found.reach().groups_size(), 2);
  for (int g = 0; g < 2; ++g) {
    EXPECT_NEAR(found.reach().groups(g).size(), truth.groups(g).size(), 12);
    EXPECT_NEAR(found.reach().groups(g).fraction(), truth.groups(g).fraction(), 0.01);
    EXPECT_LT(found.reach().groups(g).credible_interval().low(),
              found.reach().groups(g).interval().low());
    EXPECT_NEAR(again.groups(g).fraction(), found.reach().groups(g).fraction(), 0.004);
  }
  EXPECT_GE(found.certificate().bound(), found.reach().worst_group().fraction());

  const v1::GroupInference& quality = found.assumptions().inferred_groups(0);
  EXPECT_EQ(std::tuple(quality.labelled(), quality.inferred(), quality.values_size()),
            std::tuple(120, 480, 2));
  EXPECT_GT(quality.values(0).auc(), 0.95);
  EXPECT_THAT(found.assumptions().summary(), HasSubstr("typical"));
  EXPECT_THAT(Must(Fetch(&Stub::DownloadArtifact, Named(found.report()))),
              HasSubstr("How well known is inferred"));
}

TEST_F(InferredGroups, EveryMethodAndObjectiveTakesThem) {
  const auto reply = Must(Call(&Stub::CompareMethods, "campaign {" + Campaign() + R"(
      effort: EFFORT_QUICK embedding { preset: PRESET_SPECTRAL } } k: 10
      contenders [{ method: METHOD_GREEDY }, { objective: OBJECTIVE_DIVERSITY },
                  { objective: OBJECTIVE_WELFARE }, { method: METHOD_FAIR_EMBEDDING },
                  { method: METHOD_FAIR_EMBEDDING_GREEDY }])"));
  for (const auto& curve : reply.curves()) EXPECT_EQ(curve.points(0).seeds_size(), 10);
  EXPECT_GT(reply.curves(4).points(0).reach().worst_group().fraction(),
            reply.curves(0).points(0).reach().worst_group().fraction());
}

TEST_F(InferredGroups, NoCallShowsTheGuessAboutOnePerson) {
  const auto find = [&](const std::string& fields) { return Call(&Stub::FindFairSeeds, fields); };
  EXPECT_THAT(Call(&Stub::EvaluateSeeds,
                   "graph: 'graphs/g' diffusion { probability: 0 } group_attributes: 'known' "
                   "audience { infer_groups: true } seeds { id: '1' }"),
              IsInvalid("fewer than five people"));
  EXPECT_THAT(find("graph: 'graphs/g' diffusion { probability: 0 } group_attributes: 'known' "
                   "audience { infer_groups: true } k: 40"),
              IsInvalid("almost no one"));
  const auto with_few_blanks = Must(find(Campaign() + "group_attributes: 'nearly' k: 12"));
  EXPECT_EQ(with_few_blanks.assumptions().inferred_groups_size(), 1);
  EXPECT_EQ(with_few_blanks.reach().other_groups(0).value(), "(unknown)");
  EXPECT_THAT(find(Campaign() + "k: 12 group_contributions: true"), IsInvalid("infer_groups"));
  EXPECT_THAT(find(Campaign("unknown_is_group: true") + "k: 12"), IsInvalid("no unknowns"));

  // The guesses are an artifact, and not even an admin who knows its name gets it.
  const auto found = Must(find(Campaign() + "k: 12"));
  const std::string prefix = found.report().substr(0, found.report().size() - 64);
  int stored = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(dir / "artifacts")) {
    if (!file.is_regular_file() || !IsEncodedGuesses(Contents(file.path()))) continue;
    ++stored;
    const std::string digest = file.path().filename();
    EXPECT_FALSE(absl::StrContains(found.SerializeAsString(), digest));
    EXPECT_FALSE(Fetch(&Stub::DownloadArtifact, Named(prefix + digest)).ok());
  }
  EXPECT_EQ(stored, 1);
}

TEST_F(InferredGroups, AGroupNeedsNoLabelledMemberInTheAudience) {
  const auto reply = Must(
      Call(&Stub::FindFairSeeds, Campaign("filters { attribute: 'new' values: 'yes' }") +
                                     "k: 12 targets { floors { value: 'a' fraction: 0.01 } }"));
  ASSERT_EQ(reply.reach().groups_size(), 2);
  EXPECT_NEAR(reply.reach().groups(0).size(), 144, 12);
  EXPECT_EQ(reply.targets_size(), 1);
}

// No one has both labels, and only two of the four combinations are real.
TEST_F(InferredGroups, CombinationsAreFormedByTheirExpectedSizes) {
  const auto reply = Must(Call(
      &Stub::FindFairSeeds,
      Campaign("intersect: true") +
          "group_attributes: 'side' k: 12 targets { floors { value: 'b & b' fraction: 0.01 } }"));
  std::map<std::string, int> sizes;
  for (const v1::GroupReach& group : reply.reach().groups()) sizes[group.value()] = group.size();
  EXPECT_NEAR(sizes["a & a"], 180, 20);
  EXPECT_NEAR(sizes["b & b"], 420, 20);
}

// The town, with most of its languages blank.
class PartlyLabelledTown : public ServiceTest {
 protected:
  auto Find(const std::string& nodes, const std::string& fields) {
    std::string edges;
    for (const std::string_view row : absl::StrSplit(
             Contents(FAIRSEED_ROOT "examples/town/edges.csv"), '\n', absl::SkipEmpty())) {
      const std::vector<std::string_view> ends = absl::StrSplit(row, ',');
      absl::StrAppend(&edges, row, "\n");
      if (ends[0] != "source") absl::StrAppend(&edges, ends[1], ",", ends[0], "\n");
    }
    Must(Upload("graphs/g", edges, Contents(FAIRSEED_ROOT "tests/services/cases/" + nodes)));
    return Call(&Stub::FindFairSeeds,
                "graph: 'graphs/g' group_attributes: 'language' k: 12 "
                "audience { infer_groups: true } " +
                    fields);
  }
};

TEST_F(PartlyLabelledTown, WhoIsLeftOutDoesNotGiveAwayAGuess) {
  v1::Reach few;
  for (double probability = 0.11; few.left_out() == 0; probability -= 0.005) {
    few = Must(Find("partly-labelled.csv",
                    absl::StrCat("diffusion { probability: ", probability, " }")))
              .reach();
  }
  ASSERT_THAT(few.left_out() * 300, testing::AllOf(testing::Gt(0.5), testing::Lt(4.5)));
  for (const v1::GroupReach& group : few.groups()) EXPECT_FALSE(group.has_left_out());
  const auto many = Must(Find("partly-labelled.csv", "diffusion { probability: 0.04 }"));
  for (const v1::GroupReach& group : many.reach().groups()) EXPECT_GT(group.left_out(), 0);
}

TEST_F(PartlyLabelledTown, AWeakSidePlanIsShownWithoutItsGuesses) {
  const std::string nodes = Contents(FAIRSEED_ROOT "tests/services/cases/partly-labelled.csv");
  const size_t row = nodes.rfind('\n', nodes.find(",\n")) + 1;
  const std::string unlabelled = nodes.substr(row, nodes.find(',', row) - row);
  const auto reply = Must(
      Find("partly-labelled.csv", "diffusion { probability: 0.004 } compare_seeds: '" + unlabelled +
                                      "' previous { seeds: '" + unlabelled + "' }"));
  EXPECT_FALSE(reply.reach().guesses_hidden());
  const v1::Reach& own = reply.own_seeds().reach();
  ASSERT_TRUE(own.guesses_hidden());
  // Whatever their guess, they count toward each group by about its share.
  EXPECT_NEAR(own.groups(0).fraction(), own.groups(1).fraction(), 0.1 * own.total().fraction());
  for (const v1::GroupReach& group : own.groups())
    EXPECT_GE(group.interval().high() * group.size(), 0.99);
}

// The figures by group then come from the traced cascades, however many more were counted.
TEST_F(PartlyLabelledTown, HiddenGuessesGetTheMarginOfTheCascadesBehindThem) {
  const std::string nodes = Contents(FAIRSEED_ROOT "tests/services/cases/partly-labelled.csv");
  const size_t row = nodes.rfind('\n', nodes.find(",\n")) + 1;
  const auto width = [&](int cascades) {
    const auto reply = Must(Find(
        "partly-labelled.csv",
        absl::StrCat("diffusion { probability: 0.004 } simulation { cascades: ", cascades,
                     " } compare_seeds: '", nodes.substr(row, nodes.find(',', row) - row), "'")));
    const v1::Reach& own = reply.own_seeds().reach();
    EXPECT_TRUE(own.guesses_hidden());
    return own.groups(0).interval().high() - own.groups(0).interval().low();
  };
  EXPECT_GT(width(200'000), 0.9 * width(2000));
}

TEST_F(PartlyLabelledTown, AStandInForBlankIsNoGroup) {
  EXPECT_THAT(Find("labels-minus-1.csv", ""), IsInvalid(R"("-1" may be meant as one)"));
  Must(Upload("graphs/g", "source,target\na,b\n", "id,language\na,-1\nb,english\nc,spanish\nd,\n"));
  EXPECT_THAT(
      Call(&Stub::FindFairSeeds,
           "graph: 'graphs/g' group_attributes: 'language' k: 1 audience { infer_groups: true }"),
      IsInvalid("may be meant as one"));
}

TEST_F(InferredGroups, AColumnWithoutBlanksIsLeftAsItIs) {
  const auto with = Must(Call(&Stub::FindFairSeeds, Campaign("", "truth") + "k: 5"));
  EXPECT_THAT(with.assumptions().inferred_groups(), testing::IsEmpty());
  EXPECT_EQ(Ids(with), Ids(Must(Call(&Stub::FindFairSeeds,
                                     "graph: 'graphs/g' diffusion { probability: 0.05 } "
                                     "group_attributes: 'truth' k: 5"))));
}

}  // namespace
}  // namespace fairseed
