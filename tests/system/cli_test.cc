#include <csignal>
#include <regex>

#include "fairseed/v1/campaign.pb.h"
#include "fairseed/v1/learning.pb.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/process.h"

namespace fairseed {
namespace {

using ::testing::HasSubstr;

Arguments Find(const Arguments& more) { return Arguments{"fairseed", "find"} + TownFiles() + more; }

TEST(Cli, ABlankTimeInAFirstWaveIsItsEarliest) {
  const ScratchDir dir;
  const auto alone = [&](const std::string& time) {
    const std::string wave =
        dir.Write("wave.csv", "id,time\nzoe.ash," + time + "\njo.ash,2026-01-01 09:00\n");
    return ReplyOf<v1::FindFairSeedsResponse>(
               RunProgram(Find({"-k", "1", "--events",
                                std::string(FAIRSEED_ROOT) + "examples/town/events.csv",
                                "--reached", wave, "--json"})))
        .first_wave_alone()
        .fraction();
  };
  EXPECT_EQ(alone(""), alone("2026-01-01 09:00"));
}

TEST(Cli, RunsANightlyPlanASecondWaveAndAnErasure) {
  const ScratchDir dir;
  const Arguments stored = {"--graph", "town", "--data-dir", dir / "data"};
  const Arguments find = Arguments{"fairseed",      "find", "--group", "age",        "-k", "6",
                                   "--probability", "0.04", "--quota", "language=2:"} +
                         stored;
  const std::string plan = dir / "plan.csv";
  const auto first = ReplyOf<v1::FindFairSeedsResponse>(
      RunProgram(find + TownFiles() + Arguments{"--output", plan, "--json"}));
  const std::string gone = first.seeds(0).id();
  EXPECT_THAT(Succeed(find + Arguments{"--reached", plan, "--people-output", dir / "people.csv"}),
              HasSubstr("people (2.0%)"));
  EXPECT_THAT(Contents(dir / "people.csv"),
              testing::AllOf(testing::StartsWith("id,reach\n"), HasSubstr("\n" + gone + ",1\n")));
  EXPECT_THAT(Succeed(find + Arguments{"--compare-seeds", plan}),
              HasSubstr("Your own 6 seeds reach"));

  EXPECT_THAT(Succeed({"fairseed", "graphs", "erase", "town", "--people", gone, "--data-dir",
                       dir / "data"}),
              HasSubstr("Erased 1 person."));
  EXPECT_THAT(
      Succeed(find + Arguments{"--previous", plan, "--tolerance", "50", "--output", plan,
                               "--exclude-file", dir.Write("none.csv", "id\n")}),
      testing::AllOf(HasSubstr("stay: 5. Who went: 1. Who came: 1. Against keeping just those"),
                     HasSubstr("Went:\n  " + gone)));
  EXPECT_THAT(Contents(plan), testing::Not(HasSubstr(gone)));
}

TEST(Cli, SeedsThatFindWritesAreScoredAlikeByEvaluate) {
  const ScratchDir dir;
  const Arguments model = {"--group",    "age,language", "--model", "lt",
                           "--cascades", "3000",         "--json"};
  Process find(Find(model + Arguments{"-k", "6", "--output", dir / "seeds.csv"}));
  const Outcome outcome = find.Wait();
  const auto found = ReplyOf<v1::FindFairSeedsResponse>(outcome);
  EXPECT_EQ(outcome.err, "");
  EXPECT_TRUE(std::filesystem::is_empty(find.temporary().path()));
  EXPECT_THAT(
      Contents(dir / "seeds.csv"),
      testing::StartsWith(absl::StrCat("id,cost,followers,people_added\n", found.seeds(0).id(),
                                       ",,", found.seeds(0).followers(), ",")));

  const auto evaluated = ReplyOf<v1::EvaluateSeedsResponse>(RunProgram(
      Arguments{"fairseed", "evaluate", "--seeds", dir / "seeds.csv"} + TownFiles() + model));
  EXPECT_EQ(evaluated.reach().samples(), 3000);
  EXPECT_EQ(evaluated.reach().SerializeAsString(), found.reach().SerializeAsString());
}

TEST(Cli, BadInputNamesItsCauseAndWritesNothing) {
  const ScratchDir dir;
  const std::string empty = dir.Write("empty.csv", "");
  const std::string mixed = dir.Write("mixed.csv", "1,2\n2,1\n2,3\n");
  for (const auto& [arguments, cause] : std::vector<std::pair<Arguments, std::string>>{
           {Find({"-k", "0"}), "INVALID_ARGUMENT: k is 0"},
           {Find({"-k", "two"}), "-k: \"two\" is not INTEGER"},
           {Find({"-k", "2", "--group", "langauge"}), "did you mean \"language\""},
           {Find({"-k", "2", "--method", "best"}), "optimize|"},
           {{"fairseed", "find", "-k", "1", "--edges", empty}, "empty.csv is empty"},
           {{"fairseed", "find", "-k", "1", "--edges", mixed}, "--direction"},
           {{"fairseed", "find", "-k", "1", "--edges", dir / "absent.csv"}, "NOT_FOUND"}}) {
    Process process(arguments + Arguments{"--json", "--output", dir / "seeds.csv"});
    const Outcome outcome = process.Wait();
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_EQ(outcome.out, "");
    EXPECT_FALSE(std::filesystem::exists(dir / "seeds.csv"));
    EXPECT_TRUE(std::filesystem::is_empty(process.temporary().path()));
  }
  EXPECT_THAT(RunProgram({"fairseed", "find", "-k", "1", "--edges", mixed, "--output", mixed}).err,
              HasSubstr("is an input"));
}

TEST(Cli, ShowsProgressOnATerminalAndLeavesNothingWhenStoppedOrKilled) {
  for (const int signal : {SIGINT, SIGKILL}) {
    const ScratchDir dir;
    Process process(Find({"-k", "5", "--group", "age", "--method", "fair-embedding", "--epochs",
                          "1000000", "--output", dir / "seeds.csv"}),
                    "", /*terminal=*/true);
    process.AwaitLog("% training (");
    process.Signal(signal);
    EXPECT_EQ(process.Wait().status, 128 + signal);
    EXPECT_TRUE(std::filesystem::is_empty(dir.path()));
    EXPECT_TRUE(std::filesystem::is_empty(process.temporary().path()));
  }
}

TEST(Cli, AOneOffCommandPrintsTheSameOnAServerEveryTime) {
  const ScratchDir data;
  const Service server({"fairseed", "serve"}, data);
  const Arguments find = Find({"-k", "2", "--method", "degree", "--cascades", "100", "--json"});
  const std::string local = Succeed(find);
  for (int i = 0; i < 2; ++i)
    EXPECT_EQ(Succeed(find + Arguments{"--server", server.address}), local);
}

TEST(Cli, LearnsFromAPlantedLogAndItsOutputReadsBack) {
  const ScratchDir dir;
  Succeed({"fairseed", "generate", "block", "--people", "300", "--output", dir.path()});
  Succeed({"fairseed", "generate", "log", "--items", "100", "--output", dir.path()});
  const Arguments stored = {"--graph", "g", "--group", "group", "--data-dir", dir / "data"};
  const Arguments files = {"--edges",         dir / "edges.csv", "--nodes",
                           dir / "nodes.csv", "--events",        dir / "events.csv"};
  const std::string json = Succeed(
      Arguments{"fairseed", "learn", "--json", "--output", dir / "learned.csv"} + files + stored);
  for (const char* field : {"influencedShare", "weightedCascade", "predictedOverActual"})
    EXPECT_THAT(json, HasSubstr(field));
  EXPECT_THAT(Succeed(Arguments{"fairseed", "find", "-k", "3"} + stored),
              HasSubstr("learned from the graph's log"));
  for (const char* file : {"learned.csv", "truth.csv"}) {
    EXPECT_THAT(Succeed({"fairseed", "find", "-k", "3", "--edges", dir / file, "--direction",
                         "influences"}),
                HasSubstr("the edge table's column"));
  }
  EXPECT_THAT(
      RunProgram(Arguments{"fairseed", "learn", "--output", dir / "events.csv"} + files).err,
      HasSubstr("is an input"));
}

TEST(Cli, GeneratedGraphsCanBeStoredAndUsedByName) {
  for (const char* model : {"block", "power-law"}) {
    const ScratchDir dir;
    const Arguments generate = {"fairseed", "generate", model, "--output", dir / "g"};
    ASSERT_EQ(RunProgram(generate).status, 0);
    EXPECT_THAT(RunProgram(generate).err, HasSubstr("--force"));
    const Arguments find = {"fairseed", "find",  "-k",       "3",      "--graph",    "g",
                            "--group",  "group", "--method", "degree", "--data-dir", dir / "data"};
    const Arguments files = {"--edges", dir / "g/edges.csv", "--nodes", dir / "g/nodes.csv"};
    const Outcome first = RunProgram(find + files);
    EXPECT_THAT(first.out, testing::ContainsRegex("group: A( .worst.)? +150 "));
    // Stored afresh, so that the command cannot just read the first one's steps.
    std::filesystem::remove_all(dir / "data");
    Succeed(Arguments{"fairseed", "graphs", "upload", "g", "--data-dir", dir / "data"} + files);
    // Only the command that read the files tells of people who have no edge.
    const std::regex note("Note: In the node table only[^.]*\\.\n\n");
    EXPECT_EQ(RunProgram(find).out, std::regex_replace(first.out, note, ""));
  }
}

TEST(Cli, ReadsAFolderOfPartsAndFormulasComeBackAsIds) {
  const ScratchDir dir;
  std::filesystem::create_directory(dir / "edges");
  dir.Write("edges/part-0.csv", "source,target\n=sum(a1),b\n");
  dir.Write("edges/part-1.csv", "source,target\n=sum(a1),c\n");
  dir.Write("edges/_SUCCESS", "");
  const Arguments graph = {"--edges", dir / "edges", "--direction", "influences", "--json"};
  ASSERT_EQ(
      RunProgram(Arguments{"fairseed", "find", "-k", "1", "--output", dir / "seeds.csv"} + graph)
          .status,
      0);
  EXPECT_THAT(Contents(dir / "seeds.csv"), HasSubstr("\n'=sum(a1),"));
  const auto reply = ReplyOf<v1::EvaluateSeedsResponse>(
      RunProgram(Arguments{"fairseed", "evaluate", "--seeds", dir / "seeds.csv"} + graph));
  EXPECT_EQ(reply.reach().total().fraction(), 1);
  EXPECT_THAT(
      RunProgram(Arguments{"fairseed", "find", "-k", "1", "--report", dir / "edges/part-1.csv"} +
                 graph)
          .err,
      HasSubstr("is an input"));
}

TEST(Cli, EmbedsScoresAndCompares) {
  const ScratchDir dir;
  const auto run = [](const Arguments& command) {
    return RunProgram(Arguments{"fairseed"} + command + TownFiles() +
                      Arguments{"--group", "age", "--epochs", "3", "--pretrain-epochs", "3"})
        .out;
  };
  EXPECT_THAT(run({"embed", "--output", dir / "v.npy", "--links-for", "ada.ash"}),
              HasSubstr("Likeliest missing links"));
  EXPECT_EQ(Contents(dir / "v.npy").size(), 128U + 300 * 30 * 4);
  EXPECT_THAT(Contents(dir / "v.ids.csv"), testing::StartsWith("id\n"));
  EXPECT_THAT(run({"score", "--tasks", "links,leakage"}),
              testing::AllOf(HasSubstr("Adamic-Adar"), HasSubstr("Leakage of age")));
  EXPECT_THAT(run({"compare", "-k", "2:4:2", "--methods", "degree,fair-embedding-greedy",
                   "--cascades", "100"}),
              testing::ContainsRegex("k +degree +fair-embedding-greedy\n2 .*\n4 "));
}

TEST(Cli, ScoresPresetsBesideAFileOfVectorsAndWritesEachRun) {
  const ScratchDir dir;
  const auto run = [](const Arguments& command) {
    return Succeed(Arguments{"fairseed"} + command + TownFiles());
  };
  run({"embed", "--preset", "spectral", "--dimensions", "8", "--output", dir / "v.npy"});
  EXPECT_THAT(run({"score", "--vectors", dir / "v.npy", "--preset", "gf,hope", "--katz-decay",
                   "0.3", "--labels", "age", "--tasks", "classification", "--repeats", "2",
                   "--output", dir / "scores.csv"}),
              testing::ContainsRegex("uploaded +gf +hope +Random vectors"));
  EXPECT_THAT(Contents(dir / "scores.csv"),
              testing::AllOf(testing::StartsWith("embedding,random_seed,table,column,score\n"),
                             HasSubstr("\nuploaded,1,"), HasSubstr("\nhope,2,")));
  EXPECT_THAT(run({"compare", "-k", "3", "--group", "age", "--methods", "random", "--repeats", "2",
                   "--output", dir / "runs.csv"}),
              HasSubstr("over 2 runs"));
  EXPECT_THAT(Contents(dir / "runs.csv"),
              testing::MatchesRegex("method,k,random_seed,total,worst_group,gap,seconds,\"age.*\n"
                                    "random,3,1,0.*\nrandom,3,2,0.*\n"));
}

TEST(Cli, IgnoresAProxyForAServerWithoutTls) {
  const ScratchDir data;
  const Service server({"fairseed", "serve"}, data);
  EXPECT_EQ(RunProgram({"grpc_proxy=http://127.0.0.1:9", "no_grpc_proxy=none.invalid", "fairseed",
                        "graphs", "list", "--server", server.address})
                .status,
            0);
}

TEST(Cli, LiftsTheWorstGroupOfRice) {
  const auto rice = PublicGraphDir("rice");
  if (!rice) GTEST_SKIP() << "FAIRSEED_DATA has no graph rice";
  const auto reply = ReplyOf<v1::FindFairSeedsResponse>(RunProgram(
      {"fairseed", "find", "--edges", *rice / "edges.csv", "--nodes", *rice / "nodes.csv",
       "--group", "age_group", "-k", "40", "--probability", "0.01", "--json"}));
  EXPECT_GE(reply.reach().worst_group().fraction(), 0.185);
  EXPECT_LE(reply.comparisons(0).reach().worst_group().fraction(), 0.12);
}

// Here the share of word of mouth pauses at 23.4% on its way to 24.7%, while that of shared taste
// still falls from 13.4% to 10.5%.
TEST(Cli, LearningGoesOnThroughATurningPoint) {
  const auto world = PublicGraphDir("world-untidy");
  if (!world) GTEST_SKIP() << "FAIRSEED_DATA has no graph world-untidy";
  const auto reply = ReplyOf<v1::LearnInfluenceResponse>(RunProgram(
      {"fairseed", "learn", "--edges", *world / "edges.csv", "--nodes", *world / "nodes.csv",
       "--events", *world / "events.csv.gz", "--group", "region", "--json"}));
  EXPECT_NEAR(reply.influenced_share(), 0.247, 0.005);
  EXPECT_NEAR(reply.shared_taste_share(), 0.105, 0.01);
}

}  // namespace
}  // namespace fairseed
