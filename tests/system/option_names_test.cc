// Messages name an option by its field, and the CLI prints its flag.

#include "cli/option_names.h"

#include <filesystem>
#include <regex>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "lib/base/errors.h"
#include "tests/support/client.h"
#include "tests/support/process.h"

namespace fairseed {
namespace {

using ::testing::HasSubstr;

// The arguments of OptionName in the sources.
std::set<std::string> OptionsInMessages() {
  const std::regex use(R"re(\bOptionName\(\s*"([^"]*)"\s*\))re");
  std::set<std::string> fields;
  for (const char* folder : {FAIRSEED_ROOT "lib", FAIRSEED_ROOT "services"}) {
    for (const auto& file : std::filesystem::recursive_directory_iterator(folder)) {
      const std::string text = file.is_regular_file() ? Contents(file.path()) : "";
      if (!absl::StrContains(text, "OptionName(")) continue;
      for (std::sregex_iterator match(text.begin(), text.end(), use), end; match != end; ++match)
        fields.insert(match->str(1));
    }
  }
  return fields;
}

bool HasFieldPath(const google::protobuf::Descriptor* type, std::string_view path) {
  for (const std::string_view name : absl::StrSplit(path, '.')) {
    const auto* field = type == nullptr ? nullptr : type->FindFieldByName(name);
    if (field == nullptr) return false;
    type = field->message_type();
  }
  return true;
}

TEST(OptionNames, EachThatAMessageNamesHasAFieldAndAFlag) {
  std::string help;
  for (const char* command : {"find", "evaluate", "compare", "review", "learn", "embed", "score"})
    help += Succeed({"fairseed", command, "--help-all"});
  const std::vector requests = {
      v1::ImportOptions::descriptor(),         v1::ImportGraphRequest::descriptor(),
      v1::FindFairSeedsRequest::descriptor(),  v1::EvaluateSeedsRequest::descriptor(),
      v1::CompareMethodsRequest::descriptor(), v1::EvaluateEmbeddingRequest::descriptor(),
      v1::ReviewCampaignRequest::descriptor()};
  const std::set<std::string> fields = OptionsInMessages();
  ASSERT_THAT(fields, testing::IsSupersetOf({"direction", "constraints.cost_attribute"}));
  for (const std::string& field : fields) {
    EXPECT_TRUE(std::ranges::any_of(requests, [&](auto* type) {
      return HasFieldPath(type, field);
    })) << field;
    EXPECT_THAT(help, testing::ContainsRegex("\n +" + FlagFor(field) + " ")) << field;
  }
}

class OptionNamesOnAServer : public testing::Test {
 protected:
  Outcome Cli(const Arguments& arguments) const {
    return RunProgram(Arguments{"fairseed"} + arguments + Arguments{"--server", server.address});
  }

  const ScratchDir dir;
  const ScratchDir data;
  const Service server{{"fairseed", "serve"}, data};
  const Client client{server.address};
};

TEST_F(OptionNamesOnAServer, AnErrorHasTheFieldInTheApiAndTheFlagInTheCli) {
  ASSERT_THAT(client.Upload("graphs/stars"), IsOk());
  EXPECT_THAT(client.Call(&Stub::FindFairSeeds, "graph: 'graphs/stars' constraints { budget: 1 }"),
              IsInvalid("`constraints.cost_attribute`"));
  EXPECT_THAT(Cli({"find", "--graph", "stars", "--budget", "1"}).err,
              HasSubstr("a budget (--budget) and a column of costs (--cost-column) go together"));
}

TEST_F(OptionNamesOnAServer, AnImportsNoteHasTheFieldInTheApiAndTheFlagInTheCli) {
  const std::string edges = dir.Write("g.graphml", R"(<graphml><graph edgedefault="directed">
      <node id="a"/><node id="b"/><edge source="a" target="b"/></graph></graphml>)");
  for (const Arguments& command :
       std::vector<Arguments>{{"graphs", "upload", "g", "--edges", edges},
                              {"graphs", "--json"},
                              {"find", "--edges", edges, "-k", "1"},
                              {"find", "--graph", "g", "--edges", edges, "-k", "1", "--json"}}) {
    EXPECT_THAT(Cli(command).out,
                testing::AllOf(HasSubstr("--direction"), testing::Not(HasSubstr("`"))));
  }
  EXPECT_THAT(Cli({"find", "--graph", "g", "-k", "1"}).out, testing::Not(HasSubstr("Note:")));
  EXPECT_THAT(Must(client.Call(&Stub::GetGraph, Named("graphs/g"))).import_summary().notes(),
              testing::ElementsAre(HasSubstr("`direction` follows")));
}

TEST_F(OptionNamesOnAServer, TheFlagThatARefusalOfKindsNamesSettlesIt) {
  const Arguments upload = {
      "graphs",
      "upload",
      "g",
      "--edges",
      dir.Write("e", "source,target\na,b\nb,c\n"),
      "--events",
      dir.Write("log", "item,id,time,event\nx,a,1,buy\nx,b,2,gift\nx,c,3,view\n")};
  const auto keeping = [&](const std::string& first, const std::string& second) {
    return Cli(upload + Arguments{"--keep-events", first, "--keep-events", second});
  };
  EXPECT_THAT(Cli(upload).err, HasSubstr("with --keep-events \"event=VALUE\""));
  EXPECT_THAT(keeping("event=buy", "Event=gift").out,
              testing::AllOf(HasSubstr("2 adoptions"), HasSubstr("other kinds dropped: 1")));
  EXPECT_THAT(keeping("all", "all").out, HasSubstr("3 adoptions"));
  EXPECT_THAT(keeping("all", "event=buy").err, HasSubstr("not both"));
}

TEST_F(OptionNamesOnAServer, AUsersTextIsNeverTakenForAnOption) {
  const std::string column = OptionName("keep");
  EXPECT_THAT(Cli(Arguments{"find", "-k", "1", "--ranges", column + "=1"} + TownFiles()).err,
              HasSubstr("unknown column \"\\x60keep\\x60\" in --ranges: the node attributes are"));
}

TEST(OptionNames, AJobsErrorGetsFlagsAndItsIdsDoNot) {
  v1::Job job;
  job.mutable_error()->set_message("give " + OptionName("diffusion.topic_columns") + ".");
  v1::Seed& seed = *job.mutable_result()->mutable_find_fair_seeds()->add_seeds();
  seed.set_id(OptionName("keep"));
  UseFlags(job);
  EXPECT_EQ(job.error().message(), "give --topic-columns.");
  EXPECT_EQ(seed.id(), OptionName("keep"));
}

}  // namespace
}  // namespace fairseed
