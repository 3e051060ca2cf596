// The stores in tests/stored were written by earlier versions. Every later one must open them.

#include <numeric>

#include "lib/graph/codec.h"
#include "lib/graph/guesses.h"
#include "tests/support/client.h"
#include "tests/support/servers.h"

namespace fairseed {
namespace {

class Stored : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (IsPostgres() && !HasStores()) GTEST_SKIP() << kNoStores;
  }
  static bool IsPostgres() { return GetParam().starts_with("postgres"); }

  // Starts a server on these folders of tests/stored, laid over each other.
  Client Serve(const std::vector<std::string>& parts) {
    for (const std::string& part : parts) {
      std::filesystem::copy(FAIRSEED_ROOT "tests/stored/" + part, data.path(),
                            std::filesystem::copy_options::recursive);
    }
    Arguments command = {"fairseed", "serve"};
    if (IsPostgres()) {
      postgres.emplace().Query(Contents(data / "jobs.sql"));
      command = command + Arguments{"--database", postgres->url()};
    }
    return Client(server.emplace(command, data).address);
  }

  const ScratchDir data;
  std::optional<PostgresServer> postgres;
  std::optional<Service> server;
};
INSTANTIATE_TEST_SUITE_P(By, Stored,
                         testing::Values("sqlite_1", "sqlite_2", "sqlite_3", "postgres_2",
                                         "postgres_3"),
                         [](auto& test) { return test.param; });

TEST_P(Stored, OpensWhole) {
  const Client client = Serve({"common", GetParam()});
  EXPECT_EQ(Must(client.Call(&Stub::GetGraph, Named("graphs/stars@1"))).node_count(), 2);
  EXPECT_EQ(Must(client.Call(&Stub::GetGraph, Named("graphs/stars"))).node_count(), 10);

  const auto jobs = Must(client.Call(&Stub::ListJobs, "")).jobs();
  ASSERT_EQ(jobs.size(), 3);
  const auto found =
      Must(client.Call(&Stub::GetJob, Named(jobs[2].name()))).result().find_fair_seeds();
  EXPECT_THAT(Ids(found), testing::ElementsAre("big", "small"));
  EXPECT_THAT(Must(client.Fetch(&Stub::DownloadArtifact, Named(found.report()))),
              testing::HasSubstr("2 seeds"));

  const std::string embedding = Must(client.Call(&Stub::GetJob, Named(jobs[1].name())))
                                    .result()
                                    .train_embedding()
                                    .embedding()
                                    .name();
  EXPECT_THAT(Must(client.Fetch(&Stub::ExportEmbedding, Named(embedding))),
              testing::HasSubstr("\nlone,"));
  EXPECT_EQ(
      Must(client.Call(&Stub::PredictLinks, "ids: 'big' count: 2 embedding: '" + embedding + "'"))
          .links_size(),
      2);

  // The last job was running when its server was killed.
  EXPECT_TRUE(IsSimulating(client.Watch(jobs[0].name(), IsSimulating)));
  EXPECT_EQ(Must(client.Call(&Stub::ErasePeople, "name: 'graphs/stars' ids: 'x5'")).kept_jobs(), 2);
  EXPECT_THAT(Must(client.Fetch(&Stub::DownloadArtifact, Named(found.report()))),
              testing::AllOf(testing::HasSubstr("2 seeds"), testing::HasSubstr("no longer")));
  ASSERT_THAT(client.Call(&Stub::DeleteGraph, "name: 'graphs/stars' force: true"), IsOk());
  EXPECT_TRUE(std::filesystem::is_empty(data / "artifacts/default"));
  EXPECT_EQ(Must(client.Upload("graphs/stars")).version(), 4);
  // In the stores of version 3, this name was deleted after one upload.
  EXPECT_EQ(Must(client.Upload("graphs/gone")).version(), GetParam().ends_with("_3") ? 2 : 1);
}

using StoredErasure = Stored;
INSTANTIATE_TEST_SUITE_P(By, StoredErasure, testing::Values("sqlite_4", "postgres_4", "postgres_5"),
                         [](auto& test) { return test.param; });

// Job stores 4 and 5: the stars with two more people, "Zoé" and "BIG", who were erased after one
// job.
TEST_P(StoredErasure, OpensWithItsKeptJobAndItsErasedPeople) {
  const Client client = Serve({GetParam()});
  const std::string name = Must(client.Call(&Stub::ListJobs, "")).jobs().at(0).name();
  const v1::Job job = Must(client.Call(&Stub::GetJob, Named(name)));
  EXPECT_TRUE(job.graph_erased());
  EXPECT_THAT(Ids(job.result().find_fair_seeds()), testing::ElementsAre("big"));
  EXPECT_THAT(
      Must(client.Fetch(&Stub::DownloadArtifact, Named(job.result().find_fair_seeds().report()))),
      testing::HasSubstr("no longer be computed"));

  const v1::Graph stored = Must(client.Call(&Stub::GetGraph, Named("graphs/stars")));
  const v1::Graph again =
      Must(client.Upload("graphs/stars", absl::StrCat(kStarEdges, "x1,00ZOÉ\nx1,BIG\n")));
  EXPECT_EQ(again.import_summary().erased_people(), 2);
  EXPECT_EQ(again.digest(), stored.digest());
}

using StoredLog = Stored;
INSTANTIATE_TEST_SUITE_P(By, StoredLog, testing::Values("with_log"));

// Graph 2 and learned probabilities 1: a generated graph and log, and one LearnInfluence job.
TEST_P(StoredLog, OpensWithWhatWasLearnedFromIt) {
  const Client client = Serve({GetParam()});
  EXPECT_EQ(Must(client.Call(&Stub::GetGraph, Named("graphs/logged"))).log().event_count(), 275);

  const auto jobs = Must(client.Call(&Stub::ListJobs, "")).jobs();
  ASSERT_EQ(jobs.size(), 1);
  const auto learned =
      Must(client.Call(&Stub::GetJob, Named(jobs[0].name()))).result().learn_influence();
  EXPECT_THAT(Must(client.Fetch(&Stub::ExportProbabilities, Named(learned.probabilities()))),
              testing::StartsWith("source,target,probability\n0,1,0.028521664\n"));

  // The stored step is of an earlier learner, so this reads the log itself.
  const auto again =
      Must(client.Call(&Stub::LearnInfluence, "graph: 'graphs/logged' group_attributes: 'group'"));
  EXPECT_EQ(again.groups(0).adoptions(), learned.groups(0).adoptions());
  EXPECT_LT(again.influenced_interval().low(), learned.influenced_share());
  EXPECT_GT(again.influenced_interval().high(), learned.influenced_share());
}

using StoredAppend = Stored;
INSTANTIATE_TEST_SUITE_P(By, StoredAppend, testing::Values("with_append"));

// Graph 4, its changes, learned model 1 and job store 5: a log with an outsider, one append, and a
// LearnInfluence job on that version.
TEST_P(StoredAppend, OpensAndGoesOn) {
  const Client client = Serve({GetParam()});
  const std::string job = Must(client.Call(&Stub::ListJobs, "")).jobs().at(0).name();
  const auto learned = Must(client.Call(&Stub::GetJob, Named(job))).result().learn_influence();
  EXPECT_THAT(Must(client.Fetch(&Stub::ExportProbabilities, Named(learned.probabilities()))),
              testing::HasSubstr("\nnew,0,"));

  const v1::Graph stored = Must(client.Call(&Stub::GetGraph, Named("graphs/daily")));
  const std::string rows = "item,id,time,referrer\nlast,0,1800000000,\nlast,guest,1800000060,0\n";
  EXPECT_EQ(Must(client.Append("graphs/daily", "", "", rows)).log().outsiders_brought_in(),
            stored.log().outsiders_brought_in());
  EXPECT_EQ(Must(client.Append("graphs/daily", "", "", rows + "last,1,1800000090,0\n"))
                .log()
                .event_count(),
            stored.log().event_count() + 1);
}

using StoredWaitingRows = Stored;
INSTANTIATE_TEST_SUITE_P(By, StoredWaitingRows, testing::Values("with_waiting_rows"));

// Graph 5: two events, and a third by someone whom the graph lacks.
TEST_P(StoredWaitingRows, CountOnceTheirPersonComes) {
  const Client client = Serve({GetParam()});
  EXPECT_EQ(Must(client.Call(&Stub::GetGraph, Named("graphs/early"))).log().event_count(), 2);
  const v1::Graph joined = Must(client.Append("graphs/early", "source,target\nb,c\n", "", ""));
  EXPECT_EQ(joined.log().event_count(), 3);
  EXPECT_EQ(joined.log().referrals(), 1);
}

using StoredGuesses = Stored;
INSTANTIATE_TEST_SUITE_P(By, StoredGuesses, testing::Values("with_guesses"));

// Inferred groups 1: a generated graph with half of its labels, a FindFairSeeds job that inferred
// the rest, and an EvaluateEmbedding job on uploaded vectors.
TEST_P(StoredGuesses, OpenWithAnUploadedEmbedding) {
  const Client client = Serve({GetParam()});
  const auto jobs = Must(client.Call(&Stub::ListJobs, "")).jobs();
  ASSERT_EQ(jobs.size(), 2);
  const auto result = [&](int job) {
    return Must(client.Call(&Stub::GetJob, Named(jobs[job].name()))).result();
  };
  EXPECT_EQ(result(1).find_fair_seeds().assumptions().inferred_groups(0).labelled(), 30);
  EXPECT_THAT(
      Must(client.Fetch(&Stub::ExportEmbedding,
                        Named(result(0).evaluate_embedding().request().embedding().stored()))),
      testing::StartsWith("id,x1,x2\n0,"));

  // A later trainer would not look these up, so they are read here.
  const std::string digest = Must(client.Call(&Stub::GetGraph, Named("graphs/partial"))).digest();
  const std::filesystem::path folder = data / ("artifacts/default/" + digest);
  const auto guesses = Must(DecodeGuesses(
      Contents(folder / "2ecb68287e2b3b405e7de90779884d0d123e32ea4541c9f2d9db81737c6bc2c4"),
      Must(DecodeGraph(Contents(folder / digest)))));
  EXPECT_EQ(std::accumulate(guesses.at(0).numerators.begin(), guesses[0].numerators.end(), 0),
            30 * 255);
}

}  // namespace
}  // namespace fairseed
