// Appends, against one import of all their rows.

#include <array>

#include "absl/strings/str_cat.h"
#include "lib/base/random.h"
#include "lib/graph/overlay.h"
#include "lib/io/export.h"
#include "tests/io/importing.h"
#include "tests/support/status.h"

namespace fairseed {
namespace {

// The rows of three tables, without their headers.
struct DaysRows {
  std::string edges;
  std::string nodes;
  std::string events;

  void Add(const DaysRows& more) {
    edges += more.edges;
    nodes += more.nodes;
    events += more.events;
  }

  absl::StatusOr<ImportedGraph> Onto(const Graph* base, ImportOptions options = {}) const {
    const auto files = [](const char* name, const char* header, const std::string& rows) {
      std::vector<InputFile> list;
      if (!rows.empty()) list.push_back({name, header + rows});
      return list;
    };
    options.base = base;
    return ImportFiles(files("edges.csv", "source,target,created_at\n", edges),
                       files("nodes.csv", "id,team\n", nodes), options, {},
                       {files("events.csv", "item,id,time,referrer,category\n", events)});
  }
};

// Ten people join each day. Events may be repeated, and may name those who join the next day. Any
// row may be put off until then, in `late`.
DaysRows RandomDay(int day, std::string& late, Random& random) {
  DaysRows rows{.events = std::exchange(late, "")};
  const int people = 10 * (day + 1);
  const auto someone = [&](int to_come = 0) {
    return absl::StrCat("p", random.Below(people + to_come));
  };
  const auto time = [&] { return 1'700'000'000 + random.Below(86'400 * (day + 1)); };
  for (int person = people - 10; person < people; ++person)
    absl::StrAppend(&rows.nodes, "p", person, ",", random.Below(2) == 0 ? "x" : "y", "\n");
  for (int i = 0; i < 25; ++i) {
    const std::string source = someone();
    const std::string target = someone();
    absl::StrAppend(&rows.edges, source, ",", target, ",", time(), "\n");
  }
  for (int i = 0; i < 40; ++i) {
    const uint64_t item = random.Below(3 + day);
    const std::string person = someone(3);
    const std::string referrer = random.Below(3) == 0 ? someone(3) : "";
    const auto add = [&](const std::string& id, uint64_t at, const std::string& by) {
      absl::StrAppend(random.Below(4) == 0 ? &late : &rows.events, "item", item, ",", id, ",", at,
                      ",", by, ",kind", item % 2, "\n");
    };
    const uint64_t when = time();
    add(person, when, referrer);
    std::string last = person;
    for (int depth = 0; random.Below(4) == 0; ++depth) {
      const std::string outsider = absl::StrCat("out", depth, "-of-", person);
      add(outsider, when + depth, std::exchange(last, outsider));
    }
  }
  return rows;
}

Graph::Parts PartsOf(const Graph& graph) { return Must(DecodeGraphParts(EncodeGraph(graph))); }

class AppendedDays : public testing::TestWithParam<std::tuple<int, bool>> {};
INSTANTIATE_TEST_SUITE_P(BySeed, AppendedDays,
                         testing::Combine(testing::Range(0, 12), testing::Bool()));

TEST_P(AppendedDays, GiveTheGraphOfOneImportAndSoDoTheirPatches) {
  Random random(std::get<0>(GetParam()));
  ImportOptions options;
  options.direction = std::get<1>(GetParam()) ? Direction::kInfluences : Direction::kUndirected;
  std::string late;
  DaysRows all = RandomDay(0, late, random);
  Graph graph = Must(all.Onto(nullptr, options)).graph;
  Graph::Parts first = PartsOf(graph);
  std::optional<Graph::Parts> patch;
  for (int day = 1; day < 6; ++day) {
    const DaysRows rows = RandomDay(day, late, random);
    all.Add(rows);
    Graph next = Must(rows.Onto(&graph, options)).graph;
    const std::string bytes = EncodeGraph(next);
    const Graph whole = Must(all.Onto(nullptr, options)).graph;
    ASSERT_EQ(EventsCsv(next, next.log()), EventsCsv(whole, whole.log())) << "day " << day;
    ASSERT_EQ(EdgesCsv(next), EdgesCsv(whole)) << "day " << day;
    ASSERT_TRUE(next.log() == whole.log()) << "day " << day;
    ASSERT_TRUE(next.history() == whole.history()) << "day " << day;
    ASSERT_TRUE(bytes == EncodeGraph(whole)) << "day " << day;
    ASSERT_TRUE(bytes == Outcome(rows.Onto(&next, options))) << "the repeat of day " << day;

    if (const std::optional<Graph::Parts> changes = ChangesBetween(graph, next)) {
      const Patch stored{std::string(64, 'a'), 1, patch ? Overlay(*patch, *changes) : *changes};
      patch = Must(DecodePatch(EncodePatch(stored))).changes;
      ASSERT_TRUE(bytes == EncodeGraph(Graph(WithBlanks(Overlay(first, *patch))))) << "day " << day;
    } else {
      ASSERT_FALSE(graph.history().referred.empty()) << "only a referral's arc can go";
      first = PartsOf(next);
      patch.reset();
    }
    graph = std::move(next);
  }
}

TEST(Append, AnEventWaitsThirtyDaysForItsPerson) {
  const DaysRows first{"a,b,\n", "a,x\nb,y\n",
                       "i,a,2025-03-01,,\ni,b,2025-03-02,,\ni,new,2025-03-03,,\n"};
  const Graph base = Must(first.Onto(nullptr)).graph;
  const DaysRows joins{"", "new,x\n"};
  EXPECT_EQ(Must(joins.Onto(&base)).graph.log().size(), 3);
  EXPECT_TRUE(Must(joins.Onto(&base)).graph.parts().waiting.empty());

  const Graph later = Must(DaysRows{"", "", "j,a,2025-04-03,,\n"}.Onto(&base)).graph;
  EXPECT_TRUE(later.parts().waiting.empty());
  EXPECT_EQ(Must(joins.Onto(&later)).graph.log().size(), later.log().size());
}

TEST(Append, AStrangersMisdatedRowEndsNoOnesWait) {
  const Graph base =
      Must(DaysRows{"a,b,\n", "a,x\nb,y\n", "i,a,2025-03-01,,\ni,b,2025-03-02,,\n"}.Onto(nullptr))
          .graph;
  const Graph later =
      Must(DaysRows{"", "", "i,new,2025-03-03,,\ni,ghost,2026-03-03,,\n"}.Onto(&base)).graph;
  EXPECT_EQ(Must(DaysRows{"", "new,x\n"}.Onto(&later)).graph.log().size(), 3);
}

absl::StatusOr<ImportedGraph> EdgesOnto(const Graph* base, const std::string& table,
                                        ImportOptions options = {}) {
  options.base = base;
  return ImportFiles({{"edges.csv", table}}, {}, options);
}

TEST(Append, ARepeatedUnfollowLeavesAnEdgeThatWasMadeAgain) {
  const auto onto = [](const Graph* base, const std::string& rows) {
    return Must(EdgesOnto(base, "source,target,created_at,action\n" + rows,
                          {.keep_edges = {.matching = {{"action", {"follow"}}}}}))
        .graph;
  };
  const std::string unfollow = "a,b,2025-03-05,unfollow\n";
  const Graph base = onto(nullptr, "a,b,2025-01-01,follow\nb,c,2025-01-02,follow\n");
  const Graph again = onto(&base, unfollow + "a,b,2025-03-10,follow\n");
  EXPECT_EQ(onto(&again, unfollow).num_arcs(), base.num_arcs());
  EXPECT_LT(onto(&base, unfollow).num_arcs(), base.num_arcs());
}

TEST(Append, EdgesAllHaveProbabilitiesOrNone) {
  const std::string with = "source,target,probability\na,b,0.5\n";
  const std::string without = "source,target\nb,c\n";
  for (const auto& [first, next] : {std::pair(with, without), {without, with}}) {
    const Graph base = Must(EdgesOnto(nullptr, first)).graph;
    EXPECT_THAT(EdgesOnto(&base, next), IsInvalid("only some of the graph's edges"));
    EXPECT_THAT(EdgesOnto(&base, first), IsOk());
  }
}

TEST(Append, TheRowOfAnErasedPersonDoesNotWait) {
  ImportOptions options;
  options.is_erased = [](std::string_view id) { return id == "gone"; };
  const DaysRows rows{"a,b,\n", "a,x\nb,y\n",
                      "i,a,2025-03-01,,\ni,b,2025-03-02,gone,\ni,gone,2025-03-01,a,\n"};
  EXPECT_TRUE(Must(rows.Onto(nullptr, options)).graph.parts().waiting.empty());
  EXPECT_FALSE(Must(rows.Onto(nullptr)).graph.parts().waiting.empty());
}

TEST(Append, ALaterLabelReplacesAnEarlierOne) {
  const Graph base = Must(DaysRows{"a,b,\n", "a,x\nb,y\n"}.Onto(nullptr)).graph;
  EXPECT_EQ(Outcome(DaysRows{"", "b,X\nc,y\n"}.Onto(&base)),
            Outcome(DaysRows{"a,b,\n", "a,x\nb,x\nc,y\n"}.Onto(nullptr)));
}

TEST(Append, ABlankWithdrawsTheLabelOfThatPersonAlone) {
  const Graph base = Must(DaysRows{"a,b,\nb,c,\n", "a,x\nb,y\nc,y\n"}.Onto(nullptr)).graph;
  EXPECT_EQ(Outcome(DaysRows{"", "b,\n"}.Onto(&base)),
            Outcome(DaysRows{"a,b,\nb,c,\n", "a,x\nb,\nc,y\n"}.Onto(nullptr)));
}

}  // namespace
}  // namespace fairseed
