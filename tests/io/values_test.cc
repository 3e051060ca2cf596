#include <sys/stat.h>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "lib/base/file.h"
#include "lib/base/numbers.h"
#include "lib/base/status_macros.h"
#include "lib/base/suggest.h"
#include "lib/io/export.h"
#include "lib/io/seed_table.h"
#include "tests/support/files.h"
#include "tests/support/status.h"

namespace fairseed {
namespace {

using ::testing::ElementsAre;

TEST(Numbers, SpreadsheetSpellings) {
  for (const char* text :
       {"1234.5", "1234,5", "1,234.5", "1.234,5", "1 234,5", "1'234.5", "1,2345E+03", "123450%"}) {
    EXPECT_EQ(ParseNumber(text), 1234.5) << text;
  }
  EXPECT_EQ(ParseNumber("1.234.567"), 1234567);
  for (const char* text : {"", "nan", "inf", "1,2,3", "12 34", "1.2.2020", "x1", "%"}) {
    EXPECT_EQ(ParseNumber(text), std::nullopt) << text;
  }
}

TEST(Suggestions, OnlyNearNames) {
  const std::vector<std::string> names = {"age", "age_group", "language"};
  EXPECT_EQ(DidYouMean("AEG", names), "; did you mean \"age\"?");
  EXPECT_EQ(DidYouMean("lang", names), "; did you mean \"language\"?");
  EXPECT_EQ(DidYouMean("agegroup", names), "; did you mean \"age_group\"?");
  EXPECT_EQ(DidYouMean("town", names), "");
}

TEST(SeedFiles, FormulasStayTextAndComeBackUnchanged) {
  EXPECT_EQ(CsvField("=1+1"), "'=1+1");
  EXPECT_EQ(CsvField("-12"), "-12");
  const std::vector<std::string> ids = {"=1+1", "id",      "```x", "@ann", "'@bo", "'cy", "-12",
                                        "'-12", "a,\"b\"", "# 1",  "#x",   "a;b",  "a b"};
  std::string csv = "id\n";
  for (const std::string& id : ids) csv += CsvField(id) + "\n";
  EXPECT_EQ(Must(ReadSeedIds({"seeds.csv", csv}, "")), ids);
}

TEST(SeedFiles, WithOrWithoutAHeader) {
  for (const char* text : {"Ann Lee\nBo Ray\n", "Our picks\n\nrank;ID\n1;Ann Lee\n2;Bo Ray\n"}) {
    EXPECT_THAT(Must(ReadSeedIds({"seeds.csv", text}, "")), ElementsAre("Ann Lee", "Bo Ray"));
  }
  EXPECT_THAT(Must(ReadSeedIds({"seeds.csv", "ann\n7\n8\n"}, "")), ElementsAre("ann", "7", "8"));
  EXPECT_THAT(ReadSeedIds({"seeds.csv", "id\n"}, ""), IsInvalid("lists no people"));
}

TEST(Files, ReplacingKeepsPermissionsAndLinksAndLeavesNoDraft) {
  const ScratchDir dir;
  const std::string file = dir.Write("file", "old");
  chmod(file.c_str(), 0600);
  std::filesystem::create_symlink(file, dir / "link");
  ASSERT_THAT(WriteFileAtomically(dir / "link", "new"), IsOk());
  EXPECT_EQ(Must(ReadFile(file)), "new");
  EXPECT_EQ(std::filesystem::status(file).permissions(), std::filesystem::perms{0600});
  EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(dir.path())), 2);
  EXPECT_THAT(ReadFile(dir / "absent"), Fails(absl::StatusCode::kNotFound, "absent"));
}

TEST(Adoptions, TimesAndReferrersAreReadAsALogsAre) {
  const auto read = [](const std::string& text,
                       const ImportOptions& options = {}) -> absl::StatusOr<std::string> {
    FS_ASSIGN_OR_RETURN(const auto rows, ReadAdoptions({"outcome.csv", text}, options, false));
    std::string all;
    for (const auto& [id, time, referrer] : rows)
      absl::StrAppend(&all, id, ":", time.value_or(0) / 1'000'000, ":", referrer, " ");
    return all;
  };
  for (const char* text : {"id,time,referrer\nann,2025-03-04T10:00:00Z,\nbo,,ann\n",
                           "Campaign results\n\nCustomer ID;Purchased At;Referred By\nann;4 Mar "
                           "2025 10:00;NULL\n;;\nbo;NaT;ann\n",
                           "user_id,date,time,inviter\nann,2025-03-04,10:00,\nbo,,,ann\n"})
    EXPECT_EQ(Must(read(text)), "ann:1741082400: bo:0:ann ") << text;
  EXPECT_EQ(Must(read("ann\nbo\n")), "ann:0: bo:0: ");
  EXPECT_THAT(read("id,time\nann,04/03/2025\n"), IsInvalid("date_order"));
  EXPECT_EQ(Must(read("id,time\nann,04/03/2025\n", {.log = {.date_order = DateOrder::kDayFirst}})),
            "ann:1741046400: ");
  const std::string export_of_all = "sku,id,event_type\nA,ann,view\nA,bo,purchase\nB,cy,purchase\n";
  const auto keeping = [](std::vector<RowFilter::Match> matching) {
    return ImportOptions{.log = {.keep = {.matching = std::move(matching)}}};
  };
  EXPECT_THAT(read(export_of_all), IsInvalid("several kinds"));
  EXPECT_THAT(read(export_of_all, keeping({{"event_type", {"purchase"}}})),
              IsInvalid("several items"));
  EXPECT_EQ(Must(read(export_of_all,
                      keeping({{"event_type", {"purchase"}}, {"sku", {"a"}}, {"absent", {"x"}}}))),
            "bo:0: ");
  EXPECT_THAT(read("id,time\nann,soon\n"), IsInvalid("soon"));
  EXPECT_THAT(read("id,clicked_at,purchased_at\nann,2025-03-04,2025-03-05\n"), IsInvalid("times"));
}

}  // namespace
}  // namespace fairseed
