// Erasing people, and single versions.

#include <filesystem>

#include "absl/strings/match.h"
#include "lib/storage/graph_table.h"
#include "tests/services/fixture.h"

namespace fairseed {
namespace {

constexpr char kSecret[] = "zed-4711";

class Erasure : public ServiceTest {
 protected:
  // Version 1 lacks the person. Versions 2 and 3 have them, with a log, jobs and an embedding.
  Erasure() {
    const std::string edges = absl::StrCat(kStarEdges, kSecret, ",big\n", kSecret, ",small\n");
    const std::string events = absl::StrCat(
        "item,id,time\na,", kSecret, ",2026-01-01\na,big,2026-01-02\nb,", kSecret, ",2026-01-03\n");
    for (const auto& [table, log] : {std::pair<std::string, std::string>{kStarEdges, ""},
                                     {edges, ""},
                                     {edges + "x1,y1\n", events}}) {
      CHECK_OK(Upload("graphs/g", table, kStarNodes, log));
      CHECK_OK(Find("people_reach: true report { seeds: true }"));
    }
    CHECK_OK(Call(&Stub::TrainEmbedding, "graph: 'graphs/g' embedding { epochs: 1 }"));
  }

  absl::StatusOr<v1::FindFairSeedsResponse> Find(const std::string& fields) {
    return Call(&Stub::FindFairSeeds,
                "graph: 'graphs/g' k: 1 diffusion { probability: 1 } " + fields);
  }
  auto Erase(const std::string& id) {
    return Call(&Stub::ErasePeople, "name: 'graphs/g' ids: '" + id + "'");
  }
  bool AnyFileHolds(const std::string& text) const {
    std::error_code error;  // The janitor may be at work.
    for (std::filesystem::recursive_directory_iterator file(dir.path(), error), end; file != end;
         file.increment(error)) {
      if (file->is_regular_file(error) && absl::StrContains(Contents(file->path()), text))
        return true;
    }
    return false;
  }
};

TEST_F(Erasure, APersonIsInNoFileAndTheNameKeepsWorking) {
  ASSERT_TRUE(AnyFileHolds(kSecret));
  EXPECT_THAT(Erase("ZED-4711"), IsInvalid("spell it"));
  const auto reply = Must(Erase(kSecret));
  EXPECT_EQ(std::tuple(reply.erased(), reply.deleted_versions(), reply.deleted_jobs()),
            std::tuple(1, 2, 3));
  EXPECT_EQ(std::tuple(reply.graph().version(), reply.graph().node_count(),
                       reply.graph().log().item_count()),
            std::tuple(4, 10, 1));
  EXPECT_FALSE(AnyFileHolds(kSecret));
  EXPECT_THAT(Ids(Must(Find(""))), testing::ElementsAre("big"));
  EXPECT_THAT(Call(&Stub::GetGraph, Named("graphs/g@1")), IsOk());
  EXPECT_THAT(Call(&Stub::GetGraph, Named("graphs/g@2")), Fails(absl::StatusCode::kNotFound, ""));

  const auto again = Must(Erase(kSecret));
  EXPECT_EQ(std::tuple(again.not_found(), again.deleted_jobs(), again.graph().version()),
            std::tuple(1, 0, 4));
}

TEST_F(Erasure, OfSomeoneWhomOnlyARequestNamesTakesThatJobAndNothingElse) {
  const std::string report = Must(Find("")).report();
  ASSERT_THAT(Find("constraints { exclude: 'Outsider-42' }"), IsOk());
  const auto reply = Must(Erase("outsider-42"));
  EXPECT_EQ(std::tuple(reply.erased(), reply.deleted_versions(), reply.deleted_jobs()),
            std::tuple(1, 0, 1));
  EXPECT_FALSE(AnyFileHolds("Outsider-42"));
  EXPECT_THAT(Fetch(&Stub::DownloadArtifact, Named(report)), IsOk());
}

TEST_F(Erasure, LooksInOldVersionsToo) {
  ASSERT_THAT(Upload("graphs/g"), IsOk());
  EXPECT_THAT(Erase("ZED-4711"), IsInvalid("spell it"));
  EXPECT_EQ(Must(Erase(kSecret)).graph().version(), 4);
  EXPECT_FALSE(AnyFileHolds(kSecret));
}

TEST_F(Erasure, AnotherNameForTheSameContentIsPointedOut) {
  ASSERT_THAT(Upload("graphs/copy"), IsOk());
  EXPECT_THAT(Must(Erase("y1")).also_in(), testing::ElementsAre("graphs/copy"));
  EXPECT_THAT(Call(&Stub::FindFairSeeds, "graph: 'graphs/copy' k: 1"), IsOk());
}

// As if the server had died right after its transaction.
TEST_F(Erasure, TheJanitorFinishesOneThatWasCutShort) {
  server.reset();
  services.reset();
  {
    const auto database = Must(Database::OpenSqlite(dir / "jobs.sqlite"));
    GraphTable table(*database);
    const std::vector<GraphRow> versions = Must(table.Versions("default", "g"));
    EXPECT_THAT(table.Purge("default", versions[1], {}),
                Fails(absl::StatusCode::kAborted, "changed"));
    ASSERT_THAT(table.Purge("default", versions[2], {{versions[1].digest, versions[2].digest}}),
                IsOk());
  }
  ASSERT_TRUE(AnyFileHolds(kSecret));
  Restart();
  EXPECT_TRUE(Eventually([&] { return !AnyFileHolds(kSecret); }));
}

TEST_F(Erasure, AnOldVersionCanBeDeletedAndTheCurrentOneCannot) {
  const size_t before = CountArtifacts();
  EXPECT_THAT(Call(&Stub::DeleteGraph, "name: 'graphs/g@3' force: true"),
              IsInvalid("current version"));
  EXPECT_THAT(Call(&Stub::DeleteGraph, Named("graphs/g@2")), HasReason(kGraphHasJobs));
  ASSERT_THAT(Call(&Stub::DeleteGraph, "name: 'graphs/g@2' force: true"), IsOk());
  EXPECT_LT(CountArtifacts(), before);
  EXPECT_THAT(Call(&Stub::GetGraph, Named("graphs/g@2")), Fails(absl::StatusCode::kNotFound, ""));
  EXPECT_EQ(Must(Call(&Stub::ListJobs, "")).jobs_size(), 3);
  EXPECT_EQ(Must(Find("")).graph().version(), 3);
}

}  // namespace
}  // namespace fairseed
