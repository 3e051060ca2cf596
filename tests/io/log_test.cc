// A graph's log: its times, its columns, and the rules for its rows.

#include <arrow/api.h>
#include <arrow/io/memory.h>
#include <parquet/arrow/writer.h>

#include "absl/strings/str_cat.h"
#include "lib/io/export.h"
#include "tests/io/importing.h"
#include "tests/support/status.h"

namespace fairseed {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr int64_t kJanuary31 = 1'738'281'600'000'000;  // Of 2025.
constexpr int64_t kHourMicros = 3'600'000'000;

absl::StatusOr<ImportedGraph> WithLog(const std::string& events, const LogOptions& log = {},
                                      const std::string& edges = "source,target\na,b\nb,c\nc,7\n") {
  return ImportFiles({{"edges.csv", edges}}, {}, {.log = log}, {}, {{{"events.csv", events}}});
}

// Each value is the time of an item of its own.
absl::StatusOr<std::vector<int64_t>> TimesOf(const std::vector<std::string>& values,
                                             std::optional<DateOrder> order = {}) {
  std::string events = "item,id,time\n";
  for (int item = 0; const std::string& value : values)
    absl::StrAppend(&events, ++item, ",a,\"", value, "\"\n");
  const absl::StatusOr<ImportedGraph> imported = WithLog(events, {.date_order = order});
  if (!imported.ok()) return imported.status();
  return imported->graph.log().times;
}

TEST(LogTimes, EverySpellingOfOneTimeAgrees) {
  for (const char* text : {"2025-01-31T14:30:00Z",
                           "2025-01-31t14:30:00z",
                           "2025-01-31T14:30:00",
                           "2025-01-31T14:30",
                           "2025-01-31T15:30:00+01:00",
                           "2025-01-31T06:30:00.000-0800",
                           "2025-01-31 14:30:00",
                           "2025-01-31 14:30:00+00",
                           "2025-01-31 14:30:00.000000 UTC",
                           "2025-01-31 06:30:00.000 -0800",
                           "2025-01-31 14:30:00 +0000 UTC",
                           "2025/01/31 14:30",
                           "20250131T143000Z",
                           "20250131143000",
                           "202501311430",
                           "20250131 14:30",
                           "31/01/2025 14:30",
                           "31.01.2025, 14:30:00",
                           "1/31/2025 2:30 PM",
                           "1/31/25 2:30:00 pm",
                           "31-JAN-25 02.30.00.000000 PM",
                           "Jan 31, 2025 2:30 PM",
                           "31 January 2025 14:30",
                           "Fri, 31 Jan 2025 14:30:00 GMT",
                           "Fri Jan 31 14:30:00 +0000 2025",
                           "31/Jan/2025:15:30:00 +0100",
                           "1738333800",
                           "1738333800.0",
                           "1738333800,0",
                           "1738333800000",
                           "1738333800000000",
                           "1738333800000000000",
                           "1.7383338e+09",
                           "45688.6041666667"}) {
    const auto times = TimesOf({text});
    ASSERT_THAT(times, IsOk()) << text;
    EXPECT_THAT(*times, ElementsAre(kJanuary31 + 29 * kHourMicros / 2)) << text;
  }
  for (const char* text : {"2025-01-31", "20250131", "20250131.0", "2025013100", "31/01/2025",
                           "1/31/2025", "31-Jan-2025", "January 31, 2025", "45688"}) {
    EXPECT_THAT(Must(TimesOf({text})), ElementsAre(kJanuary31)) << text;
  }
}

TEST(LogTimes, OtherRowsDecideWhatOneMeans) {
  constexpr int64_t kDayMicros = 24 * kHourMicros;
  EXPECT_THAT(Must(TimesOf({"01/02/2025", "31/01/2025"})),
              ElementsAre(kJanuary31 + kDayMicros, kJanuary31));
  EXPECT_THAT(Must(TimesOf({"02/01/2025", "01/31/2025"})),
              ElementsAre(kJanuary31 + kDayMicros, kJanuary31));
  EXPECT_THAT(Must(TimesOf({"02/01/2025"}, DateOrder::kMonthFirst)),
              ElementsAre(kJanuary31 + kDayMicros));
  EXPECT_THAT(Must(TimesOf({"20250131", "20259999"})),
              ElementsAre(20'250'131'000'000, 20'259'999'000'000));
  EXPECT_THAT(Must(TimesOf({"45688", "3"})), ElementsAre(45'688'000'000, 3'000'000));
}

TEST(LogTimes, WhatCouldBeReadInTwoWaysIsRefused) {
  EXPECT_THAT(TimesOf({"01/01/2025", "03/04/2025"}),
              IsInvalid("\"03/04/2025\", could have the day or the month first"));
  EXPECT_THAT(TimesOf({"31/01/2025", "01/31/2025"}),
              IsInvalid("line 3: the date \"01/31/2025\" has its month first, and \"31/01/2025\""));
  EXPECT_THAT(TimesOf({"31/01/2025"}, DateOrder::kMonthFirst), IsInvalid("says otherwise"));
  EXPECT_THAT(TimesOf({"25-01-31", "25-02-01"}), IsInvalid("years of two digits"));
  EXPECT_THAT(TimesOf({"1738333800", "0"}), IsInvalid("some of its times are 0"));
  EXPECT_THAT(TimesOf({"0", "20250131"}), IsInvalid("some of its times are 0"));
  EXPECT_THAT(WithLog("item,id,date,time\nx,a,2025-01-31,072807\n"),
              IsInvalid("beside the date column"));
  EXPECT_THAT(TimesOf({"1.73833E+09"}), IsInvalid("have been rounded"));
  for (const char* text : {"2025-02-30", "yesterday", "14:30", "2025-01-31 14:30 PST", "inf",
                           "9999-12-31", "infinite-future"}) {
    EXPECT_THAT(TimesOf({text}), IsInvalid("is not a time")) << text;
  }
}

TEST(LogTimes, ParquetsOwnTypesAgreeWithText) {
  const auto parquet = [](const std::shared_ptr<arrow::DataType>& type, auto time) {
    const auto column = [](const auto& scalar) { return *arrow::MakeArrayFromScalar(*scalar, 1); };
    const auto table = arrow::Table::Make(
        arrow::schema({{"item", arrow::utf8()}, {"id", arrow::utf8()}, {"time", type}}),
        {column(arrow::MakeScalar("x")), column(arrow::MakeScalar("a")),
         column(*arrow::MakeScalar(type, time))});
    const auto sink = *arrow::io::BufferOutputStream::Create();
    CHECK(parquet::arrow::WriteTable(*table, arrow::default_memory_pool(), sink).ok());
    return Must(WithLog((*sink->Finish())->ToString())).graph.log().times;
  };
  using arrow::TimeUnit;
  EXPECT_THAT(parquet(arrow::timestamp(TimeUnit::MILLI), kJanuary31 / 1000),
              ElementsAre(kJanuary31));
  EXPECT_THAT(parquet(arrow::timestamp(TimeUnit::MICRO, "UTC"), kJanuary31 + 5),
              ElementsAre(kJanuary31 + 5));
  EXPECT_THAT(parquet(arrow::timestamp(TimeUnit::NANO, "Asia/Tokyo"), kJanuary31 * 1000),
              ElementsAre(kJanuary31));
  EXPECT_THAT(parquet(arrow::date32(), static_cast<int32_t>(kJanuary31 / (24 * kHourMicros))),
              ElementsAre(kJanuary31));
}

TEST(Log, EachKindOfRowHasItsRuleAndItsCount) {
  const ImportedGraph imported =
      Must(WithLog("item,id,time\ny,c,9\nx,b,5\nx,a,3\nx,b,4\nx,c,4\nx,stranger,1\nz,stranger,1\nx,"
                   ",2\ny,a,NULL\n"));
  const LogSummary& counts = imported.summary.log;
  EXPECT_THAT((std::array{counts.rows, counts.incomplete, counts.outside, counts.repeats,
                          counts.out_of_order, counts.ties}),
              ElementsAre(9, 2, 2, 1, 1, 1));
  EXPECT_EQ(EventsCsv(imported.graph, imported.graph.log()),
            "item,id,time\n1,a,1970-01-01T00:00:03Z\n1,b,1970-01-01T00:00:04Z\n"
            "1,c,1970-01-01T00:00:04Z\n2,c,1970-01-01T00:00:09Z\n");
}

TEST(Log, IsTheSameHoweverItWasSaved) {
  const std::string clean =
      Outcome(WithLog("item,id,time\nx,a,2025-01-31 09:00\nx,7,2025-02-01 10:00\n"));
  ASSERT_TRUE(clean.starts_with("FSGRAPH."));
  for (const char* events :
       {"Exported today\n\nTime;User ID;Product\n01.02.2025 10:00;7;x\n\n31.01.2025 09:00;a;x\n",
        "id,user_id,url,created_at\n1,a,x,2025-01-31T09:00Z\n2,7.0,x,2025-02-01T10:00Z\n",
        "hashtag,user,date,time\n#x,a,2025-01-31,09:00\n#x,7,2025-02-01,10:00\n",
        "item,id,date,time\nx,a,2025-01-31 00:00:00.000,09:00:00\nx,7,20250201,10:00\n",
        "song\tid\ttime\nx\ta\t1738314000\nx\t7\t1738404000000\n",
        R"({"item":1,"id":"a","ts":1738314000}
{"ts":1738404000,"item":1,"id":7})"}) {
    EXPECT_EQ(Outcome(WithLog(events)), clean) << events;
  }
  EXPECT_EQ(Outcome(WithLog("a,1738314000,x\n7,1738404000,x\n", {"3", "1", "2"})), clean);
  EXPECT_EQ(
      Outcome(WithLog("who,at,what\na,1738314000,x\n7,1738404000,x\n", {"what", "who", "at"})),
      clean);
}

TEST(Log, OneThatDoesNotBelongToTheGraphIsRefusedWithTheCause) {
  EXPECT_THAT(
      WithLog("item,id,time\nx,u1,1\nx,u2,2\n"),
      IsInvalid("matches almost no one: 0 of its 2 people are in the graph. It has ids such "
                "as \"u1\", and the graph such as \"7\""));
  EXPECT_THAT(WithLog("item,id,time\nx,a,1\nx,B,2\nx,007,3\n"),
              IsInvalid("other letter case or leading zeros"));
  EXPECT_THAT(WithLog("x,a,1\nx,b,2\n"), IsInvalid("has no header with the names"));
  EXPECT_THAT(WithLog("id,time,song,album\na,1,x,y\n"), IsInvalid("holds the items"));
  EXPECT_THAT(WithLog("item,id,time\n"), IsInvalid("lists no events"));
  EXPECT_THAT(WithLog(""), IsInvalid("lists no events"));
  std::string orders = "item,id,time\n";
  for (int item = 0; item < 30; ++item) absl::StrAppend(&orders, item, ",a,", item, "\n");
  std::string undated = "item,id,time\n";
  for (int item = 0; item < 30; ++item)
    absl::StrAppend(&undated, item, ",a,", item, "\n", item, ",b,", item, "\n");
  EXPECT_THAT(WithLog(orders), IsInvalid("has another item in each row"));
  EXPECT_THAT(WithLog(undated), IsInvalid("does not show who came first"));
}

TEST(Log, FollowsTheGraphThroughAFilterAndTheStore) {
  const auto import = [](const std::string& later) {
    return ImportFiles(
        {{"e", "source,target\na,b\nb,c\n"}}, {{"n", "id,g\na,x\nb,y\nc,y\n"}},
        {.keep = {{"g", {"y"}}}}, {},
        {{{"log", "item,id,time\nx,a,1\n"}, {"part", "x,c,2\n"}}, {{"later", later}}});
  };
  const Graph graph = Must(import("item,id,time\ny,b,3\n")).graph;
  EXPECT_EQ(graph.log(), (EventLog{{0, 1}, {1}, {2'000'000}}));
  const Graph stored = Must(DecodeGraph(EncodeGraph(graph)));
  EXPECT_EQ(stored.log(), graph.log());
  EXPECT_EQ(stored.backtest_log(), (EventLog{{0, 1}, {0}, {3'000'000}}));
  EXPECT_THAT(import("item,id,time\nx,b,3\n"), IsInvalid("\"x\" is in both the log"));
}

TEST(Log, ExportedFilesReadBackWithIdsThatLookLikeFormulas) {
  const Graph graph =
      Must(WithLog("item,id,time\nx,@ann,1\n", {}, "source,target\n@ann,=bo\n")).graph;
  const std::string csv = ProbabilitiesCsv(graph, std::array{0.5F, 0.5F});
  EXPECT_THAT(csv, HasSubstr("\n'=bo,'@ann,0.5\n"));
  const Graph again = Must(WithLog(EventsCsv(graph, graph.log()), {}, csv)).graph;
  EXPECT_EQ(again.ids().text, graph.ids().text);
  EXPECT_EQ(again.log(), graph.log());
}

TEST(Log, SaysWhatItAssumed) {
  EXPECT_THAT(
      Must(WithLog("item,id,bought_at,created_at\nx,a,2025-01-31,2020-01-01\n")).summary.notes,
      ElementsAre(HasSubstr("its times from \"created_at\"")));
  EXPECT_THAT(Must(WithLog("item,id,day\nx,a,17\n")).summary.notes,
              ElementsAre(HasSubstr("read as seconds")));
  EXPECT_THAT(Must(WithLog("item,id,time\nx,a,2025-01-31 09:00\nx,b,2025-01-31T10:00+02:00\n"))
                  .summary.notes,
              ElementsAre(HasSubstr("taken to be in UTC")));
}

}  // namespace
}  // namespace fairseed
