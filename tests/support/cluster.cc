#include "tests/support/cluster.h"

#include <algorithm>
#include <atomic>
#include <fstream>
#include <mutex>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "lib/base/periodic.h"

namespace fairseed {

int Replica::Stop(int signal) {
  process->Signal(signal);
  const Outcome outcome = std::exchange(process, nullptr)->Wait();
  earlier_ += outcome.err;
  return outcome.status;
}

double Replica::ResidentMib() const {
  int64_t pages = 0;
  std::ifstream(absl::StrCat("/proc/", process->pid(), "/statm")) >> pages >> pages;
  return pages / 256.0;
}

Cluster::Cluster(int replicas, std::map<std::string, Arguments> flags) {
  const std::string access = dir / "access.json";
  token = absl::StripAsciiWhitespace(Succeed({"fairseed", "token", "--access", access, "--tenant",
                                              "acme", "--name", "tests", "--scope", "admin"}));
  const auto start = [&](const std::string& kind, const Arguments& more) {
    for (int i = 0; i < replicas; ++i) {
      services[kind].emplace_back(minio.Variables() +
                                  Arguments{"fairseed-" + kind, "--artifacts", "s3://bucket/store",
                                            "--data-dir", dir / "unused", "--tls-cert",
                                            certificates.certificate, "--tls-key",
                                            certificates.key} +
                                  more + flags[kind]);
    }
  };
  for (const char* kind : {"trainer", "selector", "simulator"})
    start(kind, {"--tls-client-ca", certificates.authority});
  start("orchestrator", {"--database",    postgres.url(),
                         "--access",      access,
                         "--trainer",     Target("trainer"),
                         "--selector",    Target("selector"),
                         "--simulator",   Target("simulator"),
                         "--worker-ca",   certificates.authority,
                         "--worker-cert", certificates.certificate,
                         "--worker-key",  certificates.key,
                         "--worker-name", "localhost",
                         "--shards",      absl::StrCat(replicas)});
  for (auto& [kind, all] : services) std::ranges::for_each(all, &Replica::AwaitListening);
}

std::string Cluster::Target(const std::string& kind) const {
  return "ipv4:" +
         absl::StrJoin(services.at(kind), ",",
                       [](std::string* out, const Replica& replica) { *out += replica.address; });
}

Client Cluster::Connect(const Replica* orchestrator) const {
  return Client(orchestrator != nullptr ? orchestrator->address : Target("orchestrator"), token,
                {.tls = TlsFiles{.authority = certificates.authority},
                 .server_name = "localhost",
                 .ping = std::chrono::seconds(2)});
}

std::string Cluster::Logs() const {
  std::string logs;
  for (const auto& [kind, all] : services) {
    for (const Replica& replica : all) logs += replica.Log();
  }
  return logs;
}

std::string Figures(v1::JobResult result) {
  if (result.has_compare_methods()) {  // It states how long each method took.
    result.mutable_compare_methods()->clear_report();
    for (auto& curve : *result.mutable_compare_methods()->mutable_curves()) {
      for (auto& point : *curve.mutable_points()) point.clear_seconds();
    }
  }
  // The names of embeddings, which reports give too, depend on the tenant.
  if (result.has_find_fair_seeds()) result.mutable_find_fair_seeds()->clear_report();
  if (result.has_evaluate_embedding()) result.mutable_evaluate_embedding()->clear_report();
  if (result.has_train_embedding()) {
    result.mutable_train_embedding()->clear_report();
    result.mutable_train_embedding()->mutable_embedding()->clear_name();
  }
  std::string text;
  google::protobuf::TextFormat::PrintToString(result, &text);
  return text;
}

absl::StatusOr<std::string> FindInTown(const Client& client, int random_seed) {
  v1::JobResult result;
  FS_ASSIGN_OR_RETURN(*result.mutable_find_fair_seeds(),
                      client.Call(&Stub::FindFairSeeds,
                                  absl::StrCat("graph: 'graphs/town' k: 8 group_attributes: 'age' "
                                               "diffusion { probability: 0.04 } random_seed: ",
                                               random_seed)));
  return Figures(result);
}

LoadOutcome RunLoad(const Client& client, int callers, const std::stop_token& stop) {
  LoadOutcome load;
  std::mutex mutex;
  std::atomic<int> next_seed = 0;
  std::vector<std::jthread> threads(callers);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      while (!stop.stop_requested()) {
        const int seed = ++next_seed;
        const auto start = std::chrono::steady_clock::now();
        const absl::StatusOr<std::string> answer = FindInTown(client, seed);
        std::unique_lock lock(mutex);
        if (answer.ok()) {
          load.answers[seed] = *answer;
          load.seconds.push_back(
              std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
          continue;
        }
        if (absl::IsResourceExhausted(answer.status())) {
          ++load.refusals;
        } else {
          load.errors.push_back(answer.status());
        }
        lock.unlock();
        Pause(std::chrono::milliseconds(100), stop);
      }
    });
  }
  threads.clear();
  std::ranges::sort(load.seconds);
  return load;
}

}  // namespace fairseed
