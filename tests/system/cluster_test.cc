// What replicas do for each other, one fault at a time.

#include "tests/support/cluster.h"

#include <csignal>
#include <fstream>
#include <future>

#include "absl/strings/match.h"
#include "absl/time/clock.h"

namespace fairseed {
namespace {

using ::testing::HasSubstr;

constexpr char kEndlessEmbedding[] =
    "method: METHOD_NORMAL_EMBEDDING embedding { epochs: 1000000 }";

bool Advances(const v1::Job& job) { return job.progress().done() > 0; }

class Replicas : public testing::Test {
 protected:
  void SetUp() override {
    if (!HasStores()) GTEST_SKIP() << kNoStores;
  }

  void Start(int replicas, std::map<std::string, Arguments> flags = {}) {
    cluster.emplace(replicas, std::move(flags));
    client = cluster->Connect();
    CHECK_OK(client.UploadTown());
  }
  std::string Submit(const std::string& fields) const {
    return Must(client.Call(
                    &Stub::SubmitJob,
                    "request { find_fair_seeds { graph: 'graphs/town' k: 2 " + fields + " } }"))
        .name();
  }
  Replica& First(const std::string& kind) { return cluster->services[kind][0]; }
  bool Logged(const std::string& text) const {
    return Eventually([&] { return absl::StrContains(cluster->Logs(), text); });
  }

  std::optional<Cluster> cluster;
  Client client;
};

TEST_F(Replicas, AJobThatKeepsCrashingWorkersFailsAndOneThatWaitsForThemDoesNot) {
  Start(1, {{"orchestrator", {"--attempts", "1"}},
            {"trainer", {"--grace", "0", "--checkpoint", "0.05"}}});
  const std::string name = Submit(kEndlessEmbedding);
  int64_t done = 50;
  const auto advance = [&] {
    const v1::Job job =
        client.Watch(name, [&](const v1::Job& now) { return now.progress().done() > done + 50; });
    done = job.progress().done();
    return job;
  };
  advance();
  EXPECT_EQ(First("trainer").Stop(SIGTERM), 0);
  const auto waits = [](const v1::Job& job) { return job.state() == v1::Job::STATE_QUEUED; };
  EXPECT_THAT(client.Watch(name, waits).progress().activity(),
              HasSubstr("the trainer is unavailable"));
  First("trainer").Start();
  const v1::Job resumed = client.Watch(name, Advances);
  EXPECT_EQ(resumed.attempts(), 1);
  EXPECT_GT(resumed.progress().done(), 50) << "it did not go on from its checkpoint";

  v1::Job job = advance();
  for (int crashes = 0; crashes < 9 && !job.has_end_time(); ++crashes, job = advance()) {
    First("trainer").Stop(SIGKILL);
    First("trainer").Start();
  }
  EXPECT_EQ(job.error().reason(), "ATTEMPTS_EXHAUSTED");
}

TEST_F(Replicas, BringingDownTheLastReplicaCostsAnAttempt) {
  Start(1, {{"orchestrator", {"--attempts", "1"}}});
  const std::string name = Submit(kEndlessEmbedding);
  client.Watch(name, Advances);
  First("trainer").Stop(SIGKILL);
  const auto leaves = [](const v1::Job& job) { return job.state() != v1::Job::STATE_RUNNING; };
  EXPECT_EQ(client.Watch(name, leaves).error().reason(), "ATTEMPTS_EXHAUSTED");
}

TEST_F(Replicas, ABlockingCallHearsOfALostWorkerAndOfADrain) {
  Start(1, {{"orchestrator", {"--grace", "0"}}});
  const auto disturbed = [&](const std::string& fields, const std::string& kind, int signal) {
    auto call = std::async(
        [&] { return client.Call(&Stub::FindFairSeeds, "graph: 'graphs/town' k: 2 " + fields); });
    EXPECT_TRUE(Eventually([&] {
      return std::ranges::any_of(Must(client.Call(&Stub::ListJobs, "")).jobs(), Advances);
    }));
    First(kind).Stop(signal);
    return call.get();
  };
  EXPECT_THAT(disturbed(kEndlessEmbedding, "trainer", SIGKILL), HasReason(kWorkerLost));
  EXPECT_THAT(disturbed(kEndless, "orchestrator", SIGTERM), HasReason(kDraining));
}

TEST_F(Replicas, JobsWaitForABusyWorkerAtNoCost) {
  Start(1, {{"orchestrator", {"--attempts", "1"}}, {"trainer", {"--calls", "1"}}});
  const std::string first = Submit(kEndlessEmbedding);
  client.Watch(first, Advances);
  const std::string second = Submit("method: METHOD_NORMAL_EMBEDDING embedding { epochs: 2 }");
  absl::SleepFor(absl::Seconds(2));
  EXPECT_EQ(Must(client.Call(&Stub::GetJob, Named(second))).state(), v1::Job::STATE_RUNNING);
  ASSERT_THAT(client.Call(&Stub::CancelJob, Named(first)), IsOk());
  EXPECT_EQ(client.Watch(second).state(), v1::Job::STATE_SUCCEEDED);
}

TEST_F(Replicas, ARunThatEndsDuringAnOutageOfTheJobStoreIsKept) {
  Start(1);
  const std::string name = Submit("method: METHOD_NORMAL_EMBEDDING embedding { epochs: 400 }");
  client.Watch(name, Advances);
  First("trainer").process->Signal(SIGSTOP);  // However fast the machine, the run takes a while.
  cluster->postgres.Crash();
  absl::SleepFor(absl::Seconds(5));
  First("trainer").process->Signal(SIGCONT);
  ASSERT_TRUE(Logged(R"("event":"trained")"));
  absl::SleepFor(absl::Seconds(0.5));
  First("trainer").Stop(SIGKILL);
  cluster->postgres.Start();
  EXPECT_TRUE(
      Eventually([&] { return cluster->postgres.Query("SELECT state FROM jobs") == "3\n"; }));
}

TEST_F(Replicas, AnyOrchestratorCancelsOrDeletesAndTheWorkersStop) {
  Start(2);
  const std::string cancelled = Submit(kEndlessEmbedding);
  const std::string deleted = Submit(kEndless);
  client.Watch(cancelled, Advances);
  client.Watch(deleted, IsSimulating);
  const auto bystander = [&](const std::string& name) {
    const bool first_runs_it =
        absl::StrContains(First("orchestrator").Log(), "running\",\"job\":\"" + name.substr(5));
    return cluster->Connect(&cluster->services["orchestrator"][first_runs_it ? 1 : 0]);
  };
  EXPECT_EQ(Must(bystander(cancelled).Call(&Stub::CancelJob, Named(cancelled))).state(),
            v1::Job::STATE_CANCELLED);
  EXPECT_TRUE(Logged(R"(trainer","event":"step ended early","job":")" + cancelled.substr(5)));

  ASSERT_GT(cluster->minio.CountObjects("store"), 1U);
  ASSERT_THAT(bystander(deleted).Call(&Stub::DeleteGraph, "name: 'graphs/town' force: true"),
              IsOk());
  EXPECT_TRUE(Logged(R"("job given up","job":")" + deleted.substr(5)));
  EXPECT_TRUE(Logged(R"(simulator","event":"dropped from the cache")"));
  EXPECT_EQ(cluster->minio.CountObjects("store"), 0U);
  EXPECT_EQ(cluster->postgres.Query(
                "SELECT 1 FROM jobs UNION SELECT 1 FROM graphs UNION SELECT 1 FROM steps"),
            "");
  EXPECT_FALSE(std::filesystem::exists(cluster->dir / "unused"));
}

TEST_F(Replicas, AnErasedPersonIsInNoRowAndNoObjectThoughAJobWasRunning) {
  Start(1);
  const std::string old = Must(client.Call(&Stub::GetGraph, Named("graphs/town"))).digest();
  ASSERT_THAT(client.Call(&Stub::EvaluateSeeds, "graph: 'graphs/town' seeds { id: 'ada.ash' }"),
              IsOk());
  client.Watch(Submit(absl::StrCat("constraints { must_include: 'ada.ash' }", kEndless)),
               IsSimulating);
  EXPECT_EQ(
      Must(client.Call(&Stub::ErasePeople, "name: 'graphs/town' ids: 'ada.ash'")).deleted_jobs(),
      2);
  EXPECT_TRUE(Logged(R"(simulator","event":"dropped from the cache")"));
  EXPECT_EQ(cluster->minio.CountObjects("store"), 1U);  // The new graph.
  EXPECT_EQ(cluster->postgres.Query(
                "SELECT 1 FROM jobs UNION SELECT 1 FROM steps UNION SELECT 1 FROM graphs "
                "WHERE position('ada.ash' IN description) > 0 OR digest = '" +
                old + "'"),
            "");
  EXPECT_THAT(client.Call(&Stub::EvaluateSeeds, "graph: 'graphs/town' seeds { id: 'ada.ash' }"),
              Fails(absl::StatusCode::kNotFound, "ada.ash"));
  EXPECT_THAT(FindInTown(client, 1), IsOk());
}

TEST_F(Replicas, AStalledShardIsRedoneElsewhereAndADrainedOrchestratorCostsNoAttempt) {
  Start(2, {{"orchestrator", {"--lease", "2", "--grace", "0"}}});
  const std::string name = Submit(kEndless);
  const int64_t done =
      client
          .Watch(name,
                 [](const v1::Job& job) { return IsSimulating(job) && job.progress().done() > 0; })
          .progress()
          .done();
  First("simulator").process->Signal(SIGSTOP);
  EXPECT_TRUE(IsSimulating(
      client.Watch(name, [&](const v1::Job& job) { return job.progress().done() > 16 * done; })));
  for (Replica& orchestrator : cluster->services["orchestrator"]) {
    EXPECT_EQ(orchestrator.Stop(SIGTERM), 0);
    orchestrator.Start();
  }
  EXPECT_EQ(cluster->Connect().Watch(name, IsSimulating).attempts(), 1);
}

TEST_F(Replicas, AnOutageOfTheJobStoreCostsNoAttempt) {
  Start(2, {{"orchestrator", {"--lease", "2", "--attempts", "1"}}});
  const std::vector<std::string> names = {Submit(kEndless), Submit(kEndless), Submit(kEndless)};
  for (const std::string& name : names) client.Watch(name, IsSimulating);
  cluster->postgres.Crash();
  absl::SleepFor(absl::Seconds(2.5));
  cluster->postgres.Start();
  absl::SleepFor(absl::Seconds(3));
  EXPECT_EQ(cluster->postgres.Query("SELECT DISTINCT state, claim FROM jobs"), "2|1\n");
}

TEST_F(Replicas, CallsGiveUpOnStoresThatHangAndAJobOutlastsThem) {
  Start(1, {{"orchestrator", {"--attempts", "1"}}});
  const std::string report =
      Must(client.Call(&Stub::FindFairSeeds, "graph: 'graphs/town' k: 1")).report();
  const auto download = [&] { return client.Fetch(&Stub::DownloadArtifact, Named(report)); };
  const std::string name = Submit(kEndless);
  client.Watch(name, IsSimulating);
  cluster->postgres.Hang();
  cluster->minio.Hang();
  auto from_s3 = std::async(download);
  EXPECT_THAT(client.Call(&Stub::GetJob, Named(name)), HasReason(kStoreUnavailable));
  EXPECT_THAT(from_s3.get(), HasReason(kStoreUnavailable));
  cluster->postgres.Resume();
  cluster->minio.Resume();
  EXPECT_TRUE(IsSimulating(client.Watch(name, IsSimulating)));
  EXPECT_THAT(download(), IsOk());
}

TEST_F(Replicas, SixtyFourCallersGetRightAnswersOrAreRefused) {
  Start(1);
  std::stop_source stop;
  auto running = std::async(RunLoad, client, 64, stop.get_token());
  absl::SleepFor(absl::Seconds(3));
  stop.request_stop();
  const LoadOutcome load = running.get();
  EXPECT_THAT(load.errors, testing::IsEmpty());
  EXPECT_GT(load.refusals, 0);
  EXPECT_GE(load.answers.size(), 8U);
  const ScratchDir data;
  const Service calm({"fairseed", "serve"}, data);
  const Client reference(calm.address);
  ASSERT_THAT(reference.UploadTown(), IsOk());
  for (const auto& [seed, answer] : load.answers)
    EXPECT_EQ(answer, Must(FindInTown(reference, seed)));
}

TEST(FullDisk, FailsTheJobAndHarmsNothingStored) {
  const ScratchDir data;
  const Arguments on_small_disk = {Tool("unshare"),
                                   "--map-root-user",
                                   "--mount",
                                   "sh",
                                   "-c",
                                   R"(mount -t tmpfs -o size=24m small "$0" && exec "$@")",
                                   data.path()};
  if (RunProgram(on_small_disk + Arguments{"true"}).status != 0)
    GTEST_SKIP() << "this user cannot mount a tmpfs";
  Service server(on_small_disk + Arguments{FAIRSEED_BIN "fairseed", "serve"}, data);
  const Client client(server.address);
  ASSERT_THAT(client.UploadTown(), IsOk());
  const std::string before = Must(FindInTown(client, 1));
  const std::string name =
      Must(client.Call(
               &Stub::SubmitJob,
               "request { train_embedding { graph: 'graphs/town' embedding { epochs: 400 } } }"))
          .name();
  const std::string filler = absl::StrCat("/proc/", server.process.pid(), "/root", data / "filler");
  std::ofstream(filler) << std::string(24 << 20, 'x');

  EXPECT_EQ(client.Watch(name).error().reason(), "STORAGE_FULL");
  std::ofstream(filler, std::ios::app) << std::string(24 << 20, 'x');
  EXPECT_THAT(client.Upload("graphs/town"), HasReason(kStorageFull));
  EXPECT_THAT(FindInTown(client, 2), HasReason(kStorageFull));
  EXPECT_EQ(Must(client.Call(&Stub::GetGraph, Named("graphs/town"))).version(), 1);
  std::filesystem::remove(filler);
  EXPECT_EQ(Must(FindInTown(client, 1)), before);
  EXPECT_THAT(FindInTown(client, 2), IsOk());
}

}  // namespace
}  // namespace fairseed
