// The help, and completion in a real shell.

#include <algorithm>

#include "absl/strings/str_split.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/process.h"

namespace fairseed {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

// What bash offers for the last of these words.
std::string Offered(const Arguments& words) {
  constexpr char kScript[] = R"(source <(fairseed completion bash)
    COMP_WORDS=(fairseed "$@") COMP_CWORD=$#
    _fairseed fairseed "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    echo -n "${COMPREPLY[*]}")";
  return Succeed(Arguments{"/usr/bin/env", "bash", "-c",
                           std::string("PATH=" FAIRSEED_BIN ":$PATH; ") + kScript, "bash"} +
                 words);
}

TEST(Help, FitsAScreenAndHasAnExampleForEveryCommand) {
  const std::vector<std::string> commands = absl::StrSplit(Offered({""}), ' ');
  ASSERT_THAT(commands, testing::IsSupersetOf({"find", "review", "serve"}));
  for (const std::string& command : commands) {
    const std::string help = Succeed({"fairseed", command, "--help"});
    EXPECT_LE(std::ranges::count(help, '\n'), 60) << command;
    for (const std::string_view line : absl::StrSplit(help, '\n'))
      EXPECT_LE(line.size(), 100) << line;
    EXPECT_THAT(help, testing::AllOf(HasSubstr("Example:\n"), HasSubstr("--help-all"))) << command;
  }
  EXPECT_THAT(Succeed({"fairseed", "find", "--help"}), Not(HasSubstr("--katz-decay")));
  EXPECT_THAT(Succeed({"fairseed", "find", "--help-all"}), HasSubstr("--katz-decay"));
}

TEST(Completion, OffersCommandsFlagsAndValuesAndLeavesFilesToTheShell) {
  EXPECT_EQ(Offered({"rev"}), "review");
  EXPECT_EQ(Offered({"find", "-k", "3", "--target-r"}), "--target-reach");
  EXPECT_EQ(Offered({"find", "--effort", ""}), "standard quick thorough");
  EXPECT_EQ(Offered({"find", "--compare-with", "top"}), "top-referrers");
  EXPECT_EQ(Offered({"graphs", "ap"}), "append");
  EXPECT_EQ(Offered({"serve", "--ret"}), "--retention-days");
  EXPECT_EQ(Offered({"find", "--edges", ""}), "");
  EXPECT_EQ(Offered({"nonsense", "-"}), "");
}

}  // namespace
}  // namespace fairseed
