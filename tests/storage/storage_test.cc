#include <SQLiteCpp/Database.h>

#include <fstream>

#include "gtest/gtest.h"
#include "lib/storage/artifact_store.h"
#include "lib/storage/job_store.h"
#include "tests/support/files.h"
#include "tests/support/status.h"

namespace fairseed {
namespace {

using absl::StatusCode;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

TEST(ArtifactStore, KeepsBytesUnderTheirDigestAndDetectsDamage) {
  const ScratchDir dir;
  const ArtifactStore store = Must(ArtifactStore::Open(dir / "store"));
  const Scope scope{"acme", Must(store.PutGraph("acme", "abc"))};
  EXPECT_EQ(scope.graph, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  const std::string digest = Must(store.Put(scope, "seeds"));
  EXPECT_EQ(Must(store.Get(scope, digest)), "seeds");
  EXPECT_THAT(store.Get({"other", scope.graph}, digest), Fails(StatusCode::kNotFound, digest));
  EXPECT_EQ(std::filesystem::status(dir / "store").permissions(), std::filesystem::perms{0700});

  std::ofstream(dir / ("store/acme/" + scope.graph + "/" + digest)) << "seedz";
  EXPECT_THAT(store.Get(scope, digest), Fails(StatusCode::kDataLoss, "damaged"));
  EXPECT_EQ(Must(store.Get(scope, Must(store.Put(scope, "seeds")))), "seeds");

  ASSERT_THAT(store.Erase(scope), IsOk());
  EXPECT_FALSE(store.Put(scope, "late").ok());
  EXPECT_TRUE(std::filesystem::is_empty(dir / "store/acme"));
}

TEST(ArtifactStore, NoNameBecomesAPath) {
  const ScratchDir dir;
  const ArtifactStore store = Must(ArtifactStore::Open(dir / "store"));
  EXPECT_THAT(store.PutGraph("..", "abc"), IsInvalid("well formed"));
  EXPECT_THAT(store.Get({"acme", Digest("")}, "../x"), IsInvalid("well formed"));
}

class JobStoreTest : public testing::Test {
 protected:
  int Upload(const std::string& name, const std::string& digest) {
    return Must(store->AddGraphVersion("t", {.name = name, .digest = digest})).version;
  }

  const ScratchDir dir;
  std::unique_ptr<JobStore> store = Must(JobStore::Open(dir / "jobs.db"));
};

TEST_F(JobStoreTest, ANameSwitchesToItsNewVersionAndKeepsTheOld) {
  EXPECT_EQ(Upload("a", "x"), 1);
  EXPECT_EQ(Upload("a", "x"), 1);
  EXPECT_EQ(Upload("a", "y"), 2);
  EXPECT_EQ(Must(store->FindGraph("t", "a", 0))->digest, "y");
  EXPECT_EQ(Must(store->FindGraph("t", "a", 1))->digest, "x");
  EXPECT_FALSE(Must(store->FindGraph("other", "a", 0)));
  EXPECT_EQ(Must(store->ListGraphs("t", "", 9)).size(), 1U);
}

TEST_F(JobStoreTest, TheFirstWriteOfAStepWins) {
  EXPECT_EQ(Must(store->RecordStep({"t", "x"}, "key", "first")), "first");
  EXPECT_EQ(Must(store->RecordStep({"t", "x"}, "key", "second")), "first");
  EXPECT_FALSE(Must(store->FindStep({"other", "x"}, "key")));
}

TEST_F(JobStoreTest, AJobSurvivesReopeningAndEndsOnce) {
  JobRow job{.id = "j", .scope = {"t", "x"}, .record = std::string("a\0b", 3)};
  ASSERT_THAT(store->AddJob(job), IsOk());
  EXPECT_THAT(JobStore::Open(dir / "jobs.db"), Fails(StatusCode::kFailedPrecondition, "another"));
  store.reset();
  store = Must(JobStore::Open(dir / "jobs.db"));
  EXPECT_EQ(Must(store->UnfinishedJobs()).at(0).record, job.record);
  for (const JobState state : {JobState::kCancelled, JobState::kSucceeded}) {
    job.state = state;
    ASSERT_THAT(store->UpdateJob(job), IsOk());
  }
  EXPECT_EQ(Must(store->FindJob("t", "j"))->state, JobState::kCancelled);
  EXPECT_THAT(Must(store->UnfinishedJobs()), IsEmpty());
}

TEST_F(JobStoreTest, DeletingSparesWhatAnotherNameUsesAndLeavesNoTrace) {
  Upload("a", "x");
  Upload("a", "y");
  Upload("b", "y");
  JobRow job{.id = "j", .scope = {"t", "x"}, .graph_name = "a", .record = "a-private-id"};
  ASSERT_THAT(store->AddJob(job), IsOk());
  EXPECT_THAT(store->DeleteGraph("t", "a", true), Fails(StatusCode::kFailedPrecondition, "ended"));
  job.state = JobState::kSucceeded;
  ASSERT_THAT(store->UpdateJob(job), IsOk());
  EXPECT_THAT(store->DeleteGraph("t", "a", false), Fails(StatusCode::kFailedPrecondition, "force"));
  EXPECT_THAT(Must(store->DeleteGraph("t", "a", true)), ElementsAre("x"));
  EXPECT_FALSE(Must(store->FindJob("t", "j")));
  for (const auto& file : std::filesystem::directory_iterator(dir.path())) {
    EXPECT_EQ(Contents(file).find(job.record), std::string::npos) << file;
  }
}

TEST_F(JobStoreTest, RefusesANewerSchema) {
  store.reset();
  SQLite::Database(dir / "jobs.db", SQLite::OPEN_READWRITE).exec("PRAGMA user_version = 99");
  EXPECT_THAT(JobStore::Open(dir / "jobs.db"),
              Fails(StatusCode::kFailedPrecondition, "version 99"));
}

}  // namespace
}  // namespace fairseed
