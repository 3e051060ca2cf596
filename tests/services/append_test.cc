// AppendGraph, and the learning that follows a new version.

#include <filesystem>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/graph/log_events.h"
#include "tests/services/fixture.h"

namespace fairseed {
namespace {

using ::testing::HasSubstr;

// A ring of 400 people, along which twenty items have gone.
class Appending : public ServiceTest {
 protected:
  Appending() {
    for (int person = 0; person < 400; ++person) {
      absl::StrAppend(&edges, "p", person, ",p", (person + 1) % 400, "\n");
      absl::StrAppend(&nodes, "p", person, ",", person % 2 == 0 ? "x" : "y", "\n");
    }
    for (int item = 0; item < 20; ++item) events += Day(item);
    first = Must(Upload("graphs/g", edges, nodes, events));
  }

  static std::string Day(int item) {
    std::string rows;
    for (int step = 0; step < 12; ++step) {
      absl::StrAppend(&rows, "item", item, ",p", (17 * item + step) % 400, ",",
                      1'700'000'000 + 86'400 * item + 600 * step, "\n");
    }
    return rows;
  }
  absl::StatusOr<v1::Graph> AppendEvents(const std::string& rows) const {
    return Append("graphs/g", "", "", kHeader + rows);
  }
  v1::LearnInfluenceResponse Learn(const std::string& graph = "graphs/g") const {
    return Must(Call(&Stub::LearnInfluence, "group_attributes: 'team' graph: '" + graph + "'"));
  }
  std::filesystem::path FolderOf(const v1::Graph& graph) const {
    return dir / ("artifacts/default/" + graph.digest());
  }
  size_t FilesWith(std::string_view text) const {
    size_t count = 0;
    for (const auto& file : std::filesystem::recursive_directory_iterator(dir / "artifacts"))
      count += file.is_regular_file() && absl::StrContains(Contents(file.path()), text);
    return count;
  }

  static constexpr char kHeader[] = "item,id,time\n";
  std::string edges = "source,target\n";
  std::string nodes = "id,team\n";
  std::string events = kHeader;
  v1::Graph first;
};

TEST_F(Appending, GivesTheAnswersOfOneUploadAndStoresOnlyWhatIsNew) {
  Must(AppendEvents(Day(20)));
  const v1::Graph last = Must(Append("graphs/g", "source,target\np3,new\n", "id,team\nnew,x\n",
                                     kHeader + Day(21) + "item21,new,1701900000\n"));
  EXPECT_EQ(last.version(), 3);
  EXPECT_EQ(last.node_count(), 401);
  EXPECT_EQ(last.log().event_count(), 22 * 12 + 1);
  EXPECT_LT(3 * std::filesystem::file_size(FolderOf(last) / last.digest()),
            std::filesystem::file_size(FolderOf(first) / first.digest()));

  Restart();
  Must(Upload("graphs/whole", edges + "p3,new\n", nodes + "new,x\n",
              events + Day(20) + Day(21) + "item21,new,1701900000\n"));
  const auto exported = [&](const std::string& graph) {
    return Must(Fetch(&Stub::ExportProbabilities, Named(Learn(graph).probabilities())));
  };
  EXPECT_EQ(exported("graphs/g"), exported("graphs/whole"));
}

TEST_F(Appending, ARepeatReturnsTheCurrentVersion) {
  EXPECT_EQ(Must(AppendEvents(Day(3))).version(), 1);
  const v1::Graph once = Must(AppendEvents(Day(20) + Day(19)));
  EXPECT_EQ(once.log().event_count(), 21 * 12);
  Restart();
  const v1::Graph twice = Must(AppendEvents(Day(20)));
  EXPECT_EQ(twice.version(), once.version());
  EXPECT_EQ(twice.digest(), once.digest());
}

TEST_F(Appending, ARefusalChangesNothing) {
  EXPECT_THAT(Append("graphs/g", "source,target\np1,p9\n", "", "item,id,time\na,p1,soon\n"),
              IsInvalid("soon"));
  EXPECT_THAT(Append("graphs/none", "", "", kHeader + Day(20)),
              Fails(absl::StatusCode::kNotFound, "graphs/none"));
  EXPECT_EQ(Must(Call(&Stub::GetGraph, Named("graphs/g"))).digest(), first.digest());
}

TEST_F(Appending, OnlyAnAdminMay) {
  SetAccess("tenants { name: 'default' tokens { name: 'app' scope: SCOPE_QUERY } }");
  EXPECT_EQ(As("app").Append("graphs/g", "", "", kHeader + Day(20)).status().code(),
            absl::StatusCode::kPermissionDenied);
}

TEST_F(Appending, AnErasedPersonLeavesEveryFileAndStaysOut) {
  const auto add = [&] {
    return Must(Append("graphs/g", "source,target\np3,zebedee\n", "id,team\nzebedee,x\n",
                       kHeader + Day(20) + "item20,zebedee,1701900000\n"));
  };
  add();
  Learn();
  ASSERT_GT(FilesWith("zebedee"), 0);
  Must(Call(&Stub::ErasePeople, "name: 'graphs/g' ids: 'zebedee'"));
  EXPECT_EQ(FilesWith("zebedee"), 0);
  EXPECT_EQ(add().node_count(), 400);
  EXPECT_EQ(Must(AppendEvents(Day(21))).log().event_count(), 22 * 12);
  EXPECT_EQ(FilesWith("zebedee"), 0);
}

TEST_F(Appending, AnOutsiderCountsOnceAndIsErased) {
  const std::string rows =
      "item,id,time,referrer\nnew,p1,1800000000,\nnew,ann,1800000001,p1\nnew,bo,1800000002,p1\n";
  const v1::Graph with_both = Must(Append("graphs/g", "", "", rows));
  EXPECT_EQ(Must(Append("graphs/g", "", "", rows)).digest(), with_both.digest());
  const auto reply = Must(Call(&Stub::ErasePeople, "name: 'graphs/g' ids: 'ann'"));
  EXPECT_EQ(reply.erased(), 1);
  const auto graph = Must(workspace->GetGraph({"default", reply.graph().digest()}));
  EXPECT_THAT(graph->log().outsider_marks, testing::ElementsAre(OutsiderMark("bo")));
  EXPECT_FALSE(std::filesystem::exists(FolderOf(with_both)));
  EXPECT_EQ(Must(Append("graphs/g", "", "", rows)).digest(), reply.graph().digest());
}

TEST_F(Appending, AnEventBeforeItsPersonCountsOnceTheyComeUnlessTheyAreErased) {
  const auto count = [](const v1::Graph& graph) { return graph.log().event_count(); };
  const v1::Graph early =
      Must(Append("graphs/g", "", "", "item,id,time\nnew,Ann,1800000001\nnew,bo,1800000002\n"));
  EXPECT_EQ(count(early), count(first));
  Restart();
  const auto reply = Must(Call(&Stub::ErasePeople, "name: 'graphs/g' ids: 'ann'"));
  EXPECT_FALSE(std::filesystem::exists(FolderOf(early)));
  std::vector<uint64_t> marks;
  ForEachMark(*Must(workspace->GetGraph({"default", reply.graph().digest()})),
              [&](uint64_t mark) { marks.push_back(mark); });
  EXPECT_THAT(marks, testing::ElementsAre(OutsiderMark("bo")));
  EXPECT_EQ(count(Must(Append("graphs/g", "source,target\nann,p1\nbo,p1\n", "", ""))),
            count(first) + 1);
}

TEST_F(Appending, DatesAreReadInTheOrderThatEarlierOnesShowed) {
  ASSERT_THAT(AppendEvents("new,p1,20/03/2025\n"), IsOk());
  const auto graph =
      Must(workspace->GetGraph({"default", Must(AppendEvents("new,p2,02/04/2025\n")).digest()}));
  EXPECT_EQ(std::ranges::max(graph->log().times), int64_t{1'743'552'000} * 1'000'000);  // 2 April.
}

TEST_F(Appending, AVersionOutlivesTheOneThatItWasAppendedTo) {
  const v1::Graph second = Must(AppendEvents(Day(20)));
  Must(Call(&Stub::DeleteGraph, "name: 'graphs/g@1'"));
  Restart();
  EXPECT_EQ(Learn().groups(0).adoptions(), 21 * 6);
  Must(Call(&Stub::DeleteGraph, "name: 'graphs/g' force: true"));
  EXPECT_FALSE(std::filesystem::exists(FolderOf(first)));
  EXPECT_FALSE(std::filesystem::exists(FolderOf(second)));
}

TEST_F(Appending, ReplacedModelsDoNotPileUp) {
  const std::string oldest = Learn().probabilities();
  for (int day = 20; day < 26; ++day) {
    Must(AppendEvents(Day(day)));
    Learn();
  }
  EXPECT_EQ(FilesWith("FSLEARND"), 1);
  Restart();  // Which empties the cache.
  EXPECT_THAT(Fetch(&Stub::ExportProbabilities, Named(oldest)).status().message(),
              HasSubstr("learn again"));
  EXPECT_EQ(Learn("graphs/g@1").probabilities(), oldest);
}

}  // namespace
}  // namespace fairseed
