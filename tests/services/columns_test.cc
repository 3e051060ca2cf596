// A query token's list of attributes. Most tests make the same call on two graphs that differ only
// in columns that are not on the list, and want the same answer.

#include <regex>
#include <set>

#include "absl/strings/str_join.h"
#include "services/orchestrator/jobs/column_access.h"
#include "services/orchestrator/jobs/column_use.h"
#include "tests/services/fixture.h"

namespace fairseed {
namespace {

using google::protobuf::FieldDescriptor;
using ::testing::HasSubstr;
using ::testing::Not;

using FieldPath = std::vector<const FieldDescriptor*>;

// Every way from a message to a text field, but for those through an inline graph.
std::vector<FieldPath> TextFieldsOf(const google::protobuf::Descriptor& type) {
  std::vector<FieldPath> paths;
  for (int i = 0; i < type.field_count(); ++i) {
    const FieldDescriptor* field = type.field(i);
    if (field->cpp_type() == FieldDescriptor::CPPTYPE_STRING) paths.push_back({field});
    if (field->message_type() == nullptr || field->message_type() == v1::InlineGraph::descriptor())
      continue;
    for (FieldPath& path : TextFieldsOf(*field->message_type())) {
      path.insert(path.begin(), field);
      paths.push_back(path);
    }
  }
  return paths;
}

// In text format.
std::string Setting(const FieldPath& path, const std::string& value) {
  const auto name = [](std::string* out, const FieldDescriptor* field) { *out += field->name(); };
  return absl::StrCat(absl::StrJoin(path, " { ", name), ": '", value, "'",
                      std::string(path.size() - 1, '}'));
}

class Columns : public ServiceTest {
 protected:
  Columns() {
    Allow("'team', 'Sport', 'absent'");
    Store(/*with_secrets=*/true);
  }

  void Allow(const std::string& attributes) {
    SetAccess(
        "tenants { name: 'acme' tokens { name: 'boss' scope: SCOPE_ADMIN } "
        "tokens { name: 'app' scope: SCOPE_QUERY attributes: [" +
        attributes + "] } }");
    boss = As("boss");
    app = As("app");
  }

  // Everything about the columns that are not on the list has "secret" in it.
  void Store(bool with_secrets) {
    const auto secret = [&](const auto&... cells) {
      return with_secrets ? absl::StrCat(cells..., "\n") : "\n";
    };
    std::string edges = "source,target,sport" + secret(",secret_topic,secret_text");
    std::string nodes = "id,team" + secret(",secret,secret_faith");
    for (int i = 0; i < 40; ++i) {
      for (const int step : {1, 7}) {
        absl::StrAppend(&edges, "p", i, ",p", (i + step) % 40, ",0.", 1 + i % 9,
                        secret(",0.", 1 + i % 7, ",secret"));
      }
      absl::StrAppend(&nodes, "p", i, i < 20 ? ",x" : ",y",
                      secret(",0.", 1 + i % 2, i % 2 == 0 ? ",secret" : ",secret."));
    }
    boss.Call(&Stub::DeleteGraph, "name: 'graphs/g' force: true").IgnoreError();
    CHECK_OK(boss.Upload("graphs/g", edges, nodes));
  }

  // Without the digests, versions and times that tell two uploads apart.
  template <typename Reply>
  static std::string Shown(const absl::StatusOr<Reply>& reply) {
    if (!reply.ok()) return reply.status().ToString();
    std::string text;
    google::protobuf::TextFormat::PrintToString(*reply, &text);
    return std::regex_replace(
        text, std::regex(R"([0-9a-f]{24,}|@\d+| *(version|seconds|nanos): [-+.e\d]+\n)"), "");
  }

  absl::StatusOr<v1::Job> Submit(const std::string& call) const {
    return app.Call(&Stub::SubmitJob, "request {" + call + "}");
  }

  std::string Answer(const std::string& call) const {
    absl::StatusOr<v1::Job> job = Submit(call);
    if (job.ok()) job = app.Watch(job->name());
    return Shown(job);
  }

  // Each call, with its answer.
  std::map<std::string, std::string> ExpectSameWithoutSecrets(
      const std::vector<std::string>& calls) {
    std::map<std::string, std::string> answers;
    for (const std::string& call : calls) answers[call] = Answer(call);
    Store(/*with_secrets=*/false);
    for (const std::string& call : calls) EXPECT_EQ(Answer(call), answers[call]) << call;
    return answers;
  }

  Client boss;
  Client app;
};

TEST_F(Columns, EveryFieldThatNamesOneIsHeldToTheList) {
  std::vector<std::string> calls;
  std::set<std::string> refused;
  for (const FieldPath& path : TextFieldsOf(*v1::JobRequest::descriptor())) {
    const v1::Holds mark = MarkOf(*path.back());
    const bool names_column =
        mark == v1::HOLDS_ATTRIBUTE || mark == v1::HOLDS_EDGE_COLUMN || mark == v1::HOLDS_CATEGORY;
    if (path.back()->name() == "graph") continue;
    for (const char* name : {"secret", " SECRET_topic", "secre", "absent", ""}) {
      std::string call = Setting(path, name);
      const size_t inside = call.find('{') + 1;
      if (path[1]->name() == "campaign") {
        call.insert(call.find('{', inside) + 1, " graph: 'graphs/g' ");
      } else {
        call.insert(inside, path[0]->name() == "review_campaign"
                                ? " campaign { graph: 'graphs/g' } "
                                : " graph: 'graphs/g' ");
      }
      calls.push_back(call);
      if (names_column && absl::StrContainsIgnoreCase(name, "secre")) refused.insert(call);
    }
  }
  // These would start to train.
  std::erase_if(calls, [&](const std::string& call) {
    const absl::StatusOr<v1::Job> job = Submit(call);
    if (job.ok()) CHECK_OK(boss.Call(&Stub::DeleteJob, Named(job->name())));
    return job.ok() && !refused.contains(call);
  });
  const auto answers = ExpectSameWithoutSecrets(calls);
  EXPECT_GT(refused.size(), 100U);
  for (const std::string& call : refused)
    EXPECT_THAT(answers.at(call), HasSubstr("ATTRIBUTE_NOT_ALLOWED")) << call;
}

TEST_F(Columns, NoAnswerDependsOnThoseThatAreNotOnTheList) {
  const std::string find = "find_fair_seeds { graph: 'graphs/g' k: 2 ";
  const std::string train = " { graph: 'graphs/g' embedding { epochs: 2 dimensions: 4 ";
  const std::vector<std::string> valid = {
      find + "group_attributes: ' TEAM' }",
      find + "diffusion { topics { column: 'sport' share: 1 } } }",
      "train_embedding" + train + "preset: PRESET_ELAINE } }",
      "train_embedding" + train + "ablation: ABLATION_NA_ELAINE } }",
      "train_embedding" + train + "ablation: ABLATION_VAE_HO_ROLES } }",
      "train_embedding" + train + "edge_attributes: EDGE_ATTRIBUTES_DECODER } }",
      "train_embedding" + train + "} }",
      "evaluate_embedding" + train + "preset: PRESET_ELAINE } }"};
  std::vector<std::string> calls = valid;
  calls.insert(calls.end(), {find + "group_attributes: 'absent' }",
                             find + "constraints { exclude_where { values: 'x' } } }",
                             find + "audience { filters { values: 'x' } } }",
                             find + "diffusion { topics { share: 1 } } }",
                             find + "diffusion { topics { column: 'absent' share: 1 } } }"});
  for (const auto& [call, answer] : ExpectSameWithoutSecrets(calls)) {
    EXPECT_THAT(answer, Not(HasSubstr("secret"))) << call;
    EXPECT_THAT(answer, HasSubstr(std::ranges::count(valid, call) > 0 ? "STATE_SUCCEEDED"
                                                                      : "INVALID_ARGUMENT"));
  }
}

TEST_F(Columns, ATokenWithoutAListReadsNoneAndIsToldOfTheUpgrade) {
  Allow("");
  EXPECT_THAT(app.Call(&Stub::FindFairSeeds, "graph: 'graphs/g' k: 2 group_attributes: 'team'"),
              Fails(absl::StatusCode::kPermissionDenied,
                    "fairseed token --access FILE --tenant acme --name app --update --attributes"));
  const std::string elaine = " { graph: 'graphs/g' embedding { epochs: 2 preset: PRESET_ELAINE ";
  EXPECT_THAT(Submit("train_embedding" + elaine + "ablation: ABLATION_ELAINE } }"),
              HasReason(kAttributeNotAllowed));
  const std::string by_default = "evaluate_embedding" + elaine + "} }";
  const auto answers = ExpectSameWithoutSecrets(
      {by_default, "evaluate_embedding" + elaine + "} tasks: EMBEDDING_TASK_EDGE_ATTRIBUTES }",
       "find_fair_seeds { graph: 'graphs/g' k: 2 diffusion { topics { share: 1 } } }"});
  EXPECT_THAT(answers.at(by_default), HasSubstr("STATE_SUCCEEDED"));
  for (const auto& [call, answer] : answers) EXPECT_THAT(answer, Not(HasSubstr("sport"))) << call;
}

TEST_F(Columns, AnInlineGraphHidesNothingFromItsCaller) {
  Allow("");
  EXPECT_THAT(Answer("find_fair_seeds { k: 1 group_attributes: 'own' inline_graph { direction: 1 "
                     "edges { source: 'a' target: 'b' } "
                     "nodes { id: 'a' attributes { key: 'own' value: 'x' } } } }"),
              HasSubstr("attribute: \"own\""));
}

TEST_F(Columns, DescriptionsShowOnlyThoseOnTheList) {
  const auto describe = [](const Client& client) {
    return Shown(client.Call(&Stub::GetGraph, Named("graphs/g"))) +
           Shown(client.Call(&Stub::ListGraphs, "")) +
           Shown(client.Call(&Stub::EvaluateSeeds, "graph: 'graphs/g' seeds { id: 'p1' }"));
  };
  for (const char* told : {"secret_faith", "secret_topic", "secret_text", "punctuation"})
    EXPECT_THAT(describe(boss), HasSubstr(told));
  const std::string seen = describe(app);
  EXPECT_THAT(seen, testing::AllOf(HasSubstr("team"), HasSubstr("sport")));
  Store(/*with_secrets=*/false);
  EXPECT_EQ(describe(app), seen);
}

TEST(Marks, EveryTextOfAJobSaysWhatItHolds) {
  std::set<const google::protobuf::Descriptor*> seen;
  std::vector left = {v1::JobRequest::descriptor(), v1::JobResult::descriptor()};
  int marked = 0;
  while (!left.empty()) {
    const google::protobuf::Descriptor* message = left.back();
    left.pop_back();
    if (!seen.insert(message).second || message->options().map_entry()) continue;
    for (int i = 0; i < message->field_count(); ++i) {
      const google::protobuf::FieldDescriptor& field = *message->field(i);
      if (field.message_type() != nullptr) left.push_back(field.message_type());
      if (field.type() != google::protobuf::FieldDescriptor::TYPE_STRING) continue;
      EXPECT_NE(MarkOf(field), v1::HOLDS_UNSPECIFIED) << field.full_name();
      ++marked;
    }
  }
  EXPECT_GT(marked, 100);
}

TEST(ConcealColumns, LeavesNoTextInADescriptionButNamesAndIds) {
  const std::set<std::string_view> harmless = {"fairseed.v1.Graph.name", "fairseed.v1.Graph.digest",
                                               "fairseed.v1.ImportSummary.Unmatched.examples",
                                               "fairseed.v1.ImportOptions.id_type"};
  for (const FieldPath& path : TextFieldsOf(*v1::Graph::descriptor())) {
    auto description = FromText<v1::Graph>(Setting(path, "secret"));
    ConcealColumns({.admin = false, .attributes = {"team"}}, description);
    EXPECT_EQ(absl::StrContains(description.SerializeAsString(), "secret"),
              harmless.contains(path.back()->full_name()))
        << path.back()->full_name();
  }
}

TEST_F(Columns, AnEmbeddingThatWasTrainedOnAnotherIsRefused) {
  const auto use = [&](const std::string& training) {
    const auto trained = Must(boss.Call(&Stub::TrainEmbedding, "graph: 'graphs/g' " + training));
    return app.Call(&Stub::TrainEmbedding,
                    "graph: 'graphs/g' embedding { stored: '" + trained.embedding().name() + "' }");
  };
  const std::string brief = " embedding { epochs: 1 pretrain_epochs: 1 critic_epochs: 1 }";
  for (const std::string& training :
       {"group_attributes: 'secret'" + brief,
        std::string("embedding { epochs: 1 preset: PRESET_ELAINE }"),
        std::string(
            "embedding { epochs: 1 preset: PRESET_ELAINE edge_columns: 'secret_topic' }")}) {
    const absl::Status status = use(training).status();
    EXPECT_THAT(status, HasReason(kAttributeNotAllowed)) << training;
    EXPECT_THAT(status.message(), Not(HasSubstr("secret")));
  }
  EXPECT_THAT(use("group_attributes: 'team'" + brief), IsOk());
  EXPECT_THAT(use("embedding { epochs: 1 preset: PRESET_ELAINE edge_columns: 'sport' }"), IsOk());
}

TEST_F(Columns, EarlierJobsAreHeldToThePresentList) {
  Allow("'team', 'secret', 'sport', 'secret_topic'");
  const auto request = [](const std::string& id, const std::string& fields) {
    return "request_id: '" + id + "' request { find_fair_seeds { graph: 'graphs/g' k: 2 " + fields +
           " } }";
  };
  const std::vector<std::string> requests = {
      request("allowed", "group_attributes: 'team'"),
      request("named", "group_attributes: 'secret'"),
      request("by default", "diffusion { topics { column: 'sport' share: 1 } }")};
  std::vector<std::string> jobs;
  for (const std::string& one : requests) {
    jobs.push_back(Must(app.Call(&Stub::SubmitJob, one)).name());
    ASSERT_EQ(app.Watch(jobs.back()).state(), v1::Job::STATE_SUCCEEDED);
  }
  for (const bool of_first_release : {false, true}) {
    for (const std::string& job : of_first_release ? jobs : std::vector<std::string>()) {
      RewriteRecord(job, [](internal::JobRecord& record) {
        record.clear_columns();
        record.mutable_request()
            ->mutable_find_fair_seeds()
            ->mutable_diffusion()
            ->clear_topic_columns();
      });
    }
    Allow("'team', 'sport'");
    EXPECT_THAT(Shown(app.Call(&Stub::GetJob, Named(jobs[0]))),
                testing::AllOf(HasSubstr("worst_group"), Not(HasSubstr("secret"))));
    for (const size_t i : {1, 2}) {
      EXPECT_THAT(app.Call(&Stub::GetJob, Named(jobs[i])), HasReason(kAttributeNotAllowed));
      EXPECT_THAT(app.Call(&Stub::SubmitJob, requests[i]), HasReason(kAttributeNotAllowed));
      EXPECT_FALSE(app.Watch(jobs[i]).has_result());
      EXPECT_FALSE(Must(app.Call(&Stub::CancelJob, Named(jobs[i]))).has_result());
      EXPECT_TRUE(Must(boss.Call(&Stub::GetJob, Named(jobs[i]))).has_result());
    }
  }
}

TEST_F(Columns, AListOfJobsDoesNotShowTheirCritics) {
  Allow("'secret'");
  ASSERT_THAT(Submit("train_embedding { graph: 'graphs/g' group_attributes: 'secret' "
                     "embedding { pretrain_epochs: 1 critic_epochs: 1 epochs: 1000000 } }"),
              IsOk());
  const auto names_critic = [](const Client& client) {
    return absl::StrContains(Shown(client.Call(&Stub::ListJobs, "")), "secret");
  };
  ASSERT_TRUE(Eventually([&] { return names_critic(app); }));
  Allow("");
  ASSERT_TRUE(Eventually([&] { return names_critic(boss); }));
  EXPECT_FALSE(names_critic(app));
}

TEST(ConcealColumns, TakesTheNotesOutOfAnEarlierResultsWarnings) {
  auto result = FromText<v1::JobResult>(
      "evaluate_seeds { warnings: ['Of secret.', 'Of reach.'] "
      "graph { import_summary { notes: 'Of secret.' } } }");
  ConcealColumns({.admin = false}, FromText<v1::JobRequest>("evaluate_seeds {}"), result);
  EXPECT_THAT(result.evaluate_seeds().warnings(), testing::ElementsAre("Of reach."));
}

}  // namespace
}  // namespace fairseed
