// A graph's log, through the API.

#include <map>
#include <set>

#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"
#include "google/rpc/error_details.pb.h"
#include "google/rpc/status.pb.h"
#include "lib/graph/generators.h"
#include "lib/io/export.h"
#include "lib/learning/planted.h"
#include "lib/report/headline.h"
#include "lib/report/verdict.h"
#include "lib/rpc/status.h"
#include "tests/services/fixture.h"

namespace fairseed {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

class Logs : public ServiceTest {
 protected:
  absl::StatusOr<v1::Graph> Plant(const PlantOptions& options, const Client& client) {
    planted = Must(PlantLog(graph, options));
    return client.Upload("graphs/g", edges, nodes, EventsCsv(graph, planted.log));
  }
  v1::Graph Plant(const PlantOptions& options = {.items = 120}) {
    return Must(Plant(options, *this));
  }
  auto Learn(const std::string& fields = "") {
    return Call(&Stub::LearnInfluence, kSubject + fields);
  }
  auto Find(const std::string& fields) { return Call(&Stub::FindFairSeeds, kSubject + fields); }
  std::string Report(const std::string& name) {
    return Must(Fetch(&Stub::DownloadArtifact, Named(name)));
  }

  static constexpr char kSubject[] = "graph: 'graphs/g' group_attributes: 'group' ";
  const Graph graph = Must(Generate({.nodes = 150}, PowerLawModel{.edges_per_node = 3}));
  PlantedLog planted;
  // With a row for each direction, and a column `messages` that goes with the truth.
  std::string edges = absl::StrReplaceAll(
      ProbabilitiesCsv(graph, Must(PlantLog(graph, {.items = 9})).probabilities),
      {{"probability", "messages"}});
  std::string nodes = NodesCsv(graph);
};

template <typename Estimate>
void ExpectCredibleAroundPlain(const Estimate& estimate) {
  ASSERT_TRUE(estimate.has_credible_interval());
  EXPECT_LE(estimate.credible_interval().low(), estimate.interval().low());
  EXPECT_GE(estimate.credible_interval().high(), estimate.interval().high());
}

// Each retry would begin again, if the learning ended with its call.
TEST_F(Logs, LearningOutlastsADeadlineAndTheErrorSaysWhenToRetry) {
  const Graph large = Must(Generate({.nodes = 6000}, PowerLawModel{}));
  Must(Upload("graphs/g", EdgesCsv(large), NodesCsv(large),
              EventsCsv(large, Must(PlantLog(large, {.items = 6000})).log)));
  const auto request = FromText<v1::FindFairSeedsRequest>(kSubject + std::string("k: 2"));
  int told = 0;
  grpc::Status status;
  do {
    grpc::ClientContext context;
    context.set_deadline(std::chrono::system_clock::now() + std::chrono::milliseconds(300));
    v1::FindFairSeedsResponse reply;
    status = stub->FindFairSeeds(&context, request, &reply);
    if (!kStillPreparing.Explains(FromGrpc(status, "the server"))) continue;
    google::rpc::Status details;
    google::rpc::RetryInfo retry;
    ASSERT_TRUE(details.ParseFromString(status.error_details()));
    ASSERT_TRUE(details.details(1).UnpackTo(&retry));
    EXPECT_THAT(status.error_message(),
                HasSubstr(absl::StrCat("in about ", retry.retry_delay().seconds(), " seconds")));
    ++told;
  } while (told == 0 ? status.error_code() == grpc::StatusCode::DEADLINE_EXCEEDED
                     : kStillPreparing.Explains(FromGrpc(status, "the server")));
  EXPECT_GT(told, 0);
  // On a slow machine, what follows the learning takes longer than that deadline too.
  EXPECT_THAT(Call(&Stub::FindFairSeeds, kSubject + std::string("k: 2")), IsOk());
}

TEST_F(Logs, LearningSaysWhatSpreadsAndExportsIt) {
  const v1::Graph uploaded = Plant();
  EXPECT_EQ(uploaded.log().event_count(), std::ssize(planted.log));
  const v1::LearnInfluenceResponse reply = Must(Learn());
  EXPECT_EQ(reply.finding(), v1::FINDING_INFLUENCE);
  EXPECT_NEAR(reply.influenced_share(), 1.0 * planted.influenced / planted.log.size(), 0.04);
  EXPECT_THAT(reply.edge_columns(), testing::ElementsAre("messages"));
  ASSERT_EQ(reply.groups_size(), 2);
  double brought_in = 0;
  for (const v1::GroupInfluence& group : reply.groups()) {
    for (const auto& sway : group.sways()) brought_in += sway.people_per_adopter() * group.size();
  }
  EXPECT_NEAR(brought_in / 150, reply.viral_coefficient(), 1e-9);
  EXPECT_GT(reply.groups(1).sways(1).probability(), 1.5 * reply.groups(1).sways(0).probability());
  EXPECT_EQ(reply.groups(0).backtest().cases() + reply.groups(1).backtest().cases(),
            reply.backtest().cases());
  EXPECT_THAT(Report(reply.report()),
              AllOf(HasSubstr("Calibration on items held out"), HasSubstr("class=\"heat\"")));

  // The file reads back as a graph on which the same seeds have the same reach.
  const std::string csv = Must(Fetch(&Stub::ExportProbabilities, Named(reply.probabilities())));
  ASSERT_THAT(Upload("graphs/exported", csv, nodes), IsOk());
  const auto reach = [&](const std::string& name) {
    return Must(Call(&Stub::EvaluateSeeds,
                     "graph: 'graphs/" + name + "' group_attributes: 'group' seeds { id: '3' }"))
        .reach()
        .total()
        .fraction();
  };
  EXPECT_EQ(reach("exported"), reach("g"));
  EXPECT_THAT(Fetch(&Stub::ExportProbabilities,
                    Named(absl::StrReplaceAll(reply.report(), {{"artifacts", "probabilities"}}))),
              Fails(absl::StatusCode::kNotFound, "there is no"));
}

TEST_F(Logs, EveryObjectiveAndConstraintUsesOneLearningAndGetsTheWiderInterval) {
  Plant();
  ASSERT_THAT(Learn(), IsOk());
  for (const char* fields :
       {"", "objective: OBJECTIVE_DIVERSITY", "targets { inequality_aversion: 3 }",
        "targets { max_gap: 0.05 floors { value: 'A' fraction: 0.05 } }", "frontier: 2",
        "diffusion { model: DIFFUSION_MODEL_LINEAR_THRESHOLD }",
        "diffusion { max_hops: 1 acceptance: 0.5 } constraints { exclude: '1' engaged: '2' }",
        "audience { filters { attribute: 'group' values: 'A' } }", "method: METHOD_DEGREE",
        "time_limit { seconds: 600 }"}) {
    SCOPED_TRACE(fields);
    std::set<std::string> activities;
    const v1::Job job = Watch(
        Must(Call(&Stub::SubmitJob,
                  absl::StrCat("request { find_fair_seeds {", kSubject, "k: 5 ", fields, "} }")))
            .name(),
        [&](const v1::Job& now) { return activities.insert(now.progress().activity()), false; });
    ASSERT_EQ(job.state(), v1::Job::STATE_SUCCEEDED) << job.error().message();
    EXPECT_THAT(activities, Not(Contains(HasSubstr("learning"))));
    const v1::FindFairSeedsResponse& reply = job.result().find_fair_seeds();
    EXPECT_EQ(reply.assumptions().probability_source(), v1::PROBABILITY_SOURCE_LOG);
    ExpectCredibleAroundPlain(reply.reach().total());
    ExpectCredibleAroundPlain(reply.reach().worst_group());
    ExpectCredibleAroundPlain(reply.comparisons(0).reach().groups(0));
    for (const auto& target : reply.targets()) ExpectCredibleAroundPlain(target.achieved());
    EXPECT_THAT(std::get<Paragraph>(Verdict(reply).back()).text,
                HasSubstr("what the log leaves uncertain, the expected total is between"));
  }
  const auto curves = Must(
      Call(&Stub::CompareMethods, absl::StrCat("campaign {", kSubject, "} k: 3 contenders {}")));
  ExpectCredibleAroundPlain(curves.curves(0).points(0).reach().gap());
}

TEST_F(Logs, ALogWithoutInfluenceOrTooThinSaysSoFirst) {
  Plant({.items = 400, .spread = 0});
  EXPECT_THAT(Headline(Must(Learn()), {}), StartsWith("The log shows little or no influence."));
  const v1::FindFairSeedsResponse found = Must(Find("k: 5"));
  EXPECT_THAT(Report(found.report()), HasSubstr("\"answer\">The log shows little or no influence"));
  EXPECT_LT(found.reach().total().fraction(), 1.25 * 5 / 150);
  Plant({.items = 3});
  const v1::LearnInfluenceResponse thin = Must(Learn());
  EXPECT_THAT(Headline(thin, {}), StartsWith("The log is too thin"));
  EXPECT_FALSE(thin.has_backtest());
}

TEST_F(Logs, WithoutOneTheHeadlineIsAForecastOnlyOfWhatTheCallerGave) {
  ASSERT_THAT(Upload("graphs/g", edges, nodes), IsOk());
  EXPECT_THAT(Learn(), IsInvalid("has no log"));
  EXPECT_THAT(Find("k: 3 diffusion { learning {} }"), IsInvalid("no log is used"));
  const v1::FindFairSeedsResponse guessed = Must(Find("k: 3 diffusion { acceptance: 0.5 }"));
  EXPECT_DOUBLE_EQ(guessed.reach_of_seeds_alone(), 0.01);
  EXPECT_THAT(Headline(guessed, {}), AllOf(HasSubstr("no forecast"), HasSubstr("(1.0%) if no one"),
                                           Not(HasSubstr("expected"))));
  Plant();
  const v1::FindFairSeedsResponse given = Must(Find("k: 3 diffusion { viral_coefficient: 0.2 }"));
  EXPECT_THAT(Headline(given, {}), HasSubstr("expected to reach"));
  EXPECT_THAT(given.assumptions().summary(), HasSubstr("log is not used"));
  EXPECT_FALSE(given.reach().total().has_credible_interval());
}

TEST_F(Logs, IsVersionedCountedAndErasedWithItsGraph) {
  const v1::Graph first = Plant();
  EXPECT_EQ(Plant().version(), 1);
  EXPECT_THAT(Upload("graphs/g", edges, nodes, "item,id,time\nx,1,03/04/2025\n"),
              IsInvalid("the day or the month first"));
  EXPECT_EQ(Plant({.items = 60}).version(), 2);
  EXPECT_EQ(Must(Call(&Stub::LearnInfluence, "graph: 'graphs/g@1'")).graph().log().event_count(),
            first.log().event_count());
  ASSERT_THAT(Call(&Stub::DeleteGraph, "name: 'graphs/g' force: true"), IsOk());
  EXPECT_EQ(CountArtifacts(), 0U);

  SetAccess("tenants { name: 'a' quota { graph_mib: 1 } tokens { name: 'b' scope: SCOPE_ADMIN } }");
  EXPECT_THAT(Plant({.items = 8000}, As("b")), HasReason(kQuotaExceeded));
  EXPECT_THAT(Plant({.items = 80}, As("b")), IsOk());
}

TEST_F(Logs, ProbabilitiesThatWereLostAreLearnedAgain) {
  Plant();
  const std::string name = Must(Learn()).probabilities();
  const std::string csv = Must(Fetch(&Stub::ExportProbabilities, Named(name)));
  const auto lose = [&] {  // The step's own record stays.
    for (const auto& file : std::filesystem::recursive_directory_iterator(dir / "artifacts")) {
      if (!file.is_regular_file()) continue;
      const std::string bytes = Contents(file.path());
      if (bytes.starts_with("FSPROBS.") || bytes.starts_with("FSLEARND"))
        std::filesystem::remove(file.path());
    }
  };
  lose();
  EXPECT_THAT(Find("k: 2"), IsOk());
  lose();
  EXPECT_EQ(Must(Learn()).probabilities(), name);
  EXPECT_EQ(Must(Fetch(&Stub::ExportProbabilities, Named(name))), csv);
}

TEST_F(Logs, AJobShowsItsProgressAndCanBeCancelled) {
  Plant({.items = 5000});
  const std::string name =
      Must(Call(&Stub::SubmitJob, "request { learn_influence { graph: 'graphs/g' } }")).name();
  const v1::Job job = Watch(name, [](const v1::Job& now) { return now.progress().total() > 0; });
  EXPECT_EQ(job.progress().activity(), "learning from the log");
  EXPECT_EQ(Must(Call(&Stub::CancelJob, Named(name))).state(), v1::Job::STATE_CANCELLED);
}

TEST_F(Logs, AQueryTokenLearnsOnlyFromItsColumnsAndGetsNoProbabilities) {
  SetAccess(
      "tenants { name: 'a' tokens { name: 'boss' scope: SCOPE_ADMIN } "
      "tokens { name: 'app' scope: SCOPE_QUERY attributes: 'group' } }");
  ASSERT_THAT(Plant({.items = 120}, As("boss")), IsOk());
  const auto reply = Must(As("app").Call(&Stub::LearnInfluence, kSubject));
  EXPECT_TRUE(reply.edge_columns().empty());
  EXPECT_EQ(Must(As("boss").Call(&Stub::LearnInfluence, kSubject + std::string("learning {}")))
                .probabilities(),
            reply.probabilities());
  EXPECT_TRUE(Must(As("app").Call(&Stub::FindFairSeeds, kSubject + std::string("k: 2")))
                  .request()
                  .diffusion()
                  .learning()
                  .edge_columns()
                  .empty());
  EXPECT_THAT(As("app").Fetch(&Stub::ExportProbabilities, Named(reply.probabilities())),
              Fails(absl::StatusCode::kPermissionDenied, ""));
}

TEST_F(Logs, TheReportHidesSmallGroupsAndKeepsLabelsAsText) {
  nodes = "id,group\n";
  for (int i = 0; i < 150; ++i) {
    absl::StrAppend(&nodes, i, ",",
                    i < 3    ? "rare"
                    : i < 20 ? "second"
                    : i < 80 ? "<b>x</b>"
                             : "other",
                    "\n");
  }
  Plant();
  EXPECT_THAT(Report(Must(Learn()).report()),
              AllOf(Not(HasSubstr("rare")), Not(HasSubstr("second<")), Not(HasSubstr("<b>")),
                    HasSubstr("<th>&lt;b&gt;x"), HasSubstr("are not shown")));
  EXPECT_THAT(Report(Must(Learn("report { small_groups: true }")).report()), HasSubstr("rare"));
}

TEST_F(Logs, EdgesThatPointTheWrongWayAreNoted) {
  edges = "source,target\n";
  std::string events = "item,id,time\n";
  for (int i = 0; i < 60; ++i) {
    absl::StrAppend(&edges, i, ",", i + 60, "\n");
    absl::StrAppend(&events, i, ",", i + 60, ",", i, "\n", i, ",", i, ",", i + 5, "\n");
  }
  ASSERT_THAT(Upload("graphs/g", edges, nodes, events), IsOk());
  EXPECT_THAT(Must(Find("k: 1")).warnings(), Contains(HasSubstr("may point the wrong way")));
}

TEST_F(Logs, SaysThatItSetsAColumnAsideAndThatTimesAreTooCoarse) {
  edges = absl::StrReplaceAll(edges, {{"messages", "probability"}});
  planted = Must(PlantLog(graph, {.items = 60}));
  for (int64_t& time : planted.log.times) time -= time % (40 * 86'400'000'000);
  ASSERT_THAT(Upload("graphs/g", edges, nodes, EventsCsv(graph, planted.log)), IsOk());
  const v1::FindFairSeedsResponse reply = Must(Find("k: 2"));
  EXPECT_THAT(reply.assumptions().summary(), HasSubstr("own probabilities or counts are not used"));
  EXPECT_EQ(reply.assumptions().finding(), v1::FINDING_TOO_THIN);
  EXPECT_THAT(reply.warnings(), Contains(HasSubstr("too coarse")));
}

TEST_F(Logs, TheReplySaysWhoHasLeftAndNoSeedIsOneOfThem) {
  Plant({.items = 500, .churn = 0.4});
  const v1::FindFairSeedsResponse reply = Must(Find("k: 8"));
  EXPECT_NEAR(reply.assumptions().trends().departed(), 0.4, 0.1);
  EXPECT_EQ(reply.assumptions().trends().forward_test().seeds(), 15);
  for (const v1::GroupReach& group : reply.reach().groups())
    EXPECT_NEAR(group.departed(), 0.4, 0.2);
  std::map<std::string, int64_t> last_seen;
  for (size_t e = 0; e < planted.log.size(); ++e) {
    int64_t& time = last_seen[std::string(graph.ids()[planted.log.people[e]])];
    time = std::max(time, planted.log.times[e]);
  }
  const int64_t end = std::ranges::max(planted.log.times);
  for (const std::string& id : Ids(reply))
    EXPECT_LT(end - last_seen[id], 45 * 86'400'000'000) << id;
  EXPECT_THAT(Report(reply.report()), HasSubstr("seem to have left"));

  const std::string gone =
      std::ranges::min_element(last_seen, {}, [](auto& seen) { return seen.second; })->first;
  const auto people = [&](const std::string& diffusion) {
    return 150 * Must(Call(&Stub::EvaluateSeeds,
                           absl::StrCat(kSubject, "seeds { id: '", gone, "' } ", diffusion)))
                     .reach()
                     .total()
                     .fraction();
  };
  EXPECT_LT(people(""), 0.1);
  EXPECT_LT(people("diffusion { acceptance: 0.9 }"), 0.1);
  EXPECT_GE(people("diffusion { acceptance: 1 }"), 0.99);
}

TEST_F(Logs, AnOldOneSaysSoFirst) {
  Plant();
  EXPECT_THAT(Headline(Must(Find("k: 2")), {}), StartsWith("The log is old: it ends on 2025-12-"));
  const int64_t shift =
      absl::ToUnixSeconds(absl::Now()) * 1'000'000 - std::ranges::max(planted.log.times);
  for (int64_t& time : planted.log.times) time += shift;
  ASSERT_THAT(Upload("graphs/g", edges, nodes, EventsCsv(graph, planted.log)), IsOk());
  EXPECT_THAT(Headline(Must(Find("k: 2")), {}), StartsWith("With these 2 seeds"));
}

TEST_F(Logs, ACategoryHasItsOwnPlanAndAnUnknownOneListsTheKnown) {
  Plant({.items = 600, .categories = 2});
  const auto seeds = [&](const std::string& category) {
    return Ids(Must(Find("k: 8 diffusion { category: '" + category + "' }")));
  };
  EXPECT_EQ(seeds("A"), seeds("a"));
  EXPECT_NE(seeds("b"), seeds("a"));
  EXPECT_NE(Must(Learn("category: 'a'")).viral_coefficient(),
            Must(Learn("category: 'b'")).viral_coefficient());
  EXPECT_THAT(Find("k: 8 diffusion { category: 'toys' }").status().message(),
              AllOf(HasSubstr("toys"), HasSubstr("\"a\""), HasSubstr("\"b\"")));
  Plant();
  EXPECT_THAT(Learn("category: 'a'"), IsInvalid("categories"));
}

TEST_F(Logs, NewcomersAreForecastAndCountInTheChoice) {
  // "ann" always brings in her friend, and "bo" five people whom the graph lacks.
  std::string events = "item,id,time,referrer\n";
  for (int item = 0; item < 40; ++item) {
    absl::StrAppend(&events, item, ",ann,", 100 * item, ",\n", item, ",cy,", 100 * item + 2,
                    ",ann\n", item, ",bo,", 100 * item + 1, ",\n");
    for (int i = 0; i < 5; ++i)
      absl::StrAppend(&events, item, ",new", item, "-", i, ",", 100 * item + 2 + i, ",bo\n");
  }
  ASSERT_THAT(Upload("graphs/g", "source,target\nann,cy\nbo,di\n", "id\nann\nbo\ncy\ndi\n", events),
              IsOk());
  const auto reply = Must(Call(&Stub::FindFairSeeds, "graph: 'graphs/g' k: 1"));
  EXPECT_THAT(Ids(reply), testing::ElementsAre("bo"));
  EXPECT_THAT(reply.assumptions().summary(), HasSubstr("Methods that simulate count newcomers"));
  const v1::Reach::Newcomers& newcomers = reply.reach().newcomers();
  EXPECT_NEAR(newcomers.people(), 5, 0.5);
  EXPECT_LT(newcomers.low(), newcomers.people());
  EXPECT_GT(newcomers.high(), 5);
  EXPECT_NEAR(reply.reach().total().fraction(), 0.25, 0.03);
}

TEST_F(Logs, AnInlineGraphCanHaveOne) {
  const auto reply = Must(Call(&Stub::LearnInfluence, R"(inline_graph {
      direction: DIRECTION_UNDIRECTED edges { source: "a" target: "b" }
      events { item: "x" id: "a" time: "2025-01-01" } events { item: "x" id: "b" time: "2025-01-02" }
      })"));
  EXPECT_EQ(reply.graph().log().event_count(), 2);
  EXPECT_EQ(reply.finding(), v1::FINDING_TOO_THIN);
}

}  // namespace
}  // namespace fairseed
