// Jobs run while each kind of service is killed, paused and drained, and both stores crash and
// hang. FAIRSEED_FAULT_JOBS sets their number.

#include <csignal>
#include <cstdlib>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/substitute.h"
#include "absl/time/clock.h"
#include "tests/support/cluster.h"

namespace fairseed {
namespace {

std::string MixedJob(int number) {
  constexpr const char* kCalls[] = {
      "find_fair_seeds { $0 k: 6 group_attributes: ['age', 'language'] diffusion { probability: "
      "0.04 } }",
      "find_fair_seeds { $0 k: 4 group_attributes: 'age' method: METHOD_FAIR_EMBEDDING "
      "embedding { pretrain_epochs: 10 critic_epochs: 2 epochs: 10 } simulation { cascades: 20000 "
      "} }",
      "evaluate_seeds { $0 seeds { id: 'ada.ash' } simulation { cascades: 2000000 } diffusion { "
      "probability: 0.2 } }",
      "find_fair_seeds { $0 k: 5 method: METHOD_GREEDY diffusion { model: "
      "DIFFUSION_MODEL_LINEAR_THRESHOLD } }",
      "compare_methods { campaign { $0 group_attributes: 'age' } k: [2, 4] contenders { method: "
      "METHOD_OPTIMIZE } "
      "contenders { method: METHOD_DEGREE } }",
      "train_embedding { $0 group_attributes: 'language' embedding { pretrain_epochs: 10 "
      "critic_epochs: 2 epochs: 20 } }",
      "find_fair_seeds { graph: 'graphs/partial' random_seed: $1 k: 8 group_attributes: 'language' "
      "audience { infer_groups: true } }",
      "review_campaign { campaign { graph: 'graphs/partial' random_seed: $1 group_attributes: "
      "'age' seeds { id: 'ada.ash' } } "
      "outcome { id: 'ada.ash' time { seconds: 1767225600 } } outcome { id: 'ada.oak' time { "
      "seconds: 1767229200 } } }",
      "find_fair_seeds { graph: 'graphs/partial' random_seed: $1 target_reach: 0.04 diffusion { "
      "within { seconds: 86400 } } "
      "audience { adoptions { id: 'ada.ash' time { seconds: 1767225600 } } } }",
      "compare_methods { campaign { graph: 'graphs/priced' random_seed: $1 constraints { "
      "cost_attribute: 'fee' } } budgets: [1, 2, 10] }",
      "learn_influence { graph: 'graphs/partial' random_seed: $1 }",
      "find_fair_seeds { $0 k: 6 group_attributes: 'age' audience { reached: 'ada.ash' } "
      "constraints { quota { attribute: 'language' min: 2 } } previous { } people_reach: true }",
      "evaluate_embedding { $0 embedding { preset: PRESET_SPECTRAL dimensions: 8 } compare_with { "
      "preset: PRESET_HOPE dimensions: 8 } tasks: EMBEDDING_TASK_LINKS repeats: 2 }",
      "find_fair_seeds { random_seed: $1 k: 1 diffusion { probability: 0.5 } inline_graph { "
      "direction: 1 "
      "edges { source: 'a' target: 'b' } edges { source: 'b' target: 'c$1' } } }"};
  const std::string call =
      absl::Substitute(kCalls[number % std::size(kCalls)],
                       absl::StrCat("graph: 'graphs/town' random_seed: ", number), number);
  return absl::StrCat("request_id: 'job-", number, "' request { ", call, " }");
}

// The town, and as graphs/partial the town with its log and the language of every second person.
void UploadGraphs(const Client& client) {
  CHECK_OK(client.UploadTown());
  CHECK_OK(client.Upload("graphs/priced"));
  const std::string folder = FAIRSEED_ROOT "examples/town/";
  std::string nodes;
  for (int row = 0; const std::string_view line :
                    absl::StrSplit(Contents(folder + "nodes.csv"), '\n', absl::SkipEmpty())) {
    if (row++ % 2 == 0) absl::StrAppend(&nodes, line, "\n");
  }
  CHECK_OK(client.Upload("graphs/partial", Contents(folder + "edges.csv"), nodes,
                         Contents(folder + "events.csv")));
  CHECK_OK(
      client.Append("graphs/partial", "", "", "item,id,time\nnew,ada.oak,2025-12-31T12:00:00Z\n"));
}

// As a careful caller would, it asks again while the answer is UNAVAILABLE.
template <typename Call>
v1::Job Insist(const Call& call) {
  absl::StatusOr<v1::Job> job;
  Eventually([&] { return !absl::IsUnavailable((job = call()).status()); });
  return Must(job);
}

struct Fault {
  std::function<void()> begin;
  std::function<void()> end;
  absl::Duration length = absl::Milliseconds(300);
};

std::vector<Fault> Faults(Cluster& cluster) {
  std::vector<Fault> faults;
  for (auto& [kind, replicas] : cluster.services) {
    Replica& first = replicas[0];
    Replica& second = replicas[1];
    faults.push_back({[&] { first.Stop(SIGKILL); }, [&] { first.Start(); }});
    faults.push_back({[&] { second.process->Signal(SIGSTOP); },
                      [&] { second.process->Signal(SIGCONT); }, absl::Seconds(3)});
    faults.push_back({[&] { EXPECT_EQ(first.Stop(SIGTERM), 0); }, [&] { first.Start(); }});
  }
  faults.insert(faults.begin() + 3, {[&] { cluster.postgres.Crash(); },
                                     [&] { cluster.postgres.Start(); }, absl::Seconds(3)});
  faults.insert(faults.begin() + 7,
                {[&] { cluster.minio.Crash(); }, [&] { cluster.minio.Start(); }, absl::Seconds(1)});
  faults.insert(faults.begin() + 10, {[&] { cluster.postgres.Hang(); },
                                      [&] { cluster.postgres.Resume(); }, absl::Seconds(3)});
  faults.insert(faults.begin() + 13,
                {[&] { cluster.minio.Hang(); }, [&] { cluster.minio.Resume(); }, absl::Seconds(3)});
  return faults;
}

TEST(Faults, EveryAcknowledgedJobEndsOnceWithTheResultOfAnUndisturbedRun) {
  if (!HasStores()) GTEST_SKIP() << kNoStores;
  int count = 48;
  if (const char* text = secure_getenv("FAIRSEED_FAULT_JOBS")) {
    ASSERT_TRUE(absl::SimpleAtoi(text, &count));
  }
  Cluster cluster(2, {{"orchestrator", {"--lease", "2", "--grace", "0"}},
                      {"trainer", {"--checkpoint", "0.1", "--grace", "0"}},
                      {"selector", {"--grace", "0"}},
                      {"simulator", {"--grace", "0"}}});
  cluster.postgres.Query(R"(
      CREATE TABLE endings (id TEXT);
      CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO endings VALUES (NEW.id); RETURN NEW; END';
      CREATE TRIGGER noting AFTER UPDATE ON jobs FOR EACH ROW WHEN (NEW.state >= 3 OR OLD.state >= 3) EXECUTE FUNCTION note())");
  const Client client = cluster.Connect();
  UploadGraphs(client);

  // Three jobs or more go in before each fault.
  const std::vector<Fault> faults = Faults(cluster);
  const int rounds = std::ssize(faults) * std::max(1, count / 66);
  std::vector<std::string> names;
  for (int round = 0; round < rounds; ++round) {
    while (std::ssize(names) < count * (round + 1) / rounds) {
      names.push_back(
          Insist([&] { return client.Call(&Stub::SubmitJob, MixedJob(names.size())); }).name());
    }
    const Fault& fault = faults[round % faults.size()];
    absl::SleepFor(absl::Milliseconds(100));
    fault.begin();
    absl::SleepFor(fault.length);
    fault.end();
  }

  const ScratchDir data;
  const Service calm({"fairseed", "serve"}, data);
  const Client reference(calm.address);
  UploadGraphs(reference);
  for (int i = 0; i < count; ++i) {
    v1::Job job;
    ASSERT_TRUE(Eventually([&] {
      job = Insist([&] { return client.Call(&Stub::GetJob, Named(names[i])); });
      return job.has_end_time();
    })) << job.DebugString();
    ASSERT_EQ(job.state(), v1::Job::STATE_SUCCEEDED) << job.DebugString();
    const std::string twin = Must(reference.Call(&Stub::SubmitJob, MixedJob(i))).name();
    EXPECT_EQ(Figures(job.result()), Figures(reference.Watch(twin).result()));
  }
  EXPECT_EQ(cluster.postgres.Query(
                "SELECT count(*), count(DISTINCT id), (SELECT count(*) FROM jobs) FROM endings"),
            absl::Substitute("$0|$0|$0\n", count));
  EXPECT_NE(cluster.postgres.Query("SELECT count(*) FROM jobs WHERE claim > 1"), "0\n")
      << "no fault met a job";
  EXPECT_THAT(cluster.Logs(),
              testing::Not(testing::ContainsRegex("ada\\.ash|spanish|" + cluster.token)));
}

}  // namespace
}  // namespace fairseed
