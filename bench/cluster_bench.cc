// 64 callers for a minute against separate services with PostgreSQL, MinIO and TLS. Afterwards each
// answer is checked against that of an idle server.

#include <future>

#include "absl/time/clock.h"
#include "benchmark/benchmark.h"
#include "tests/support/cluster.h"

namespace fairseed {
namespace {

void ManyCallers(benchmark::State& state) {
  if (!HasStores()) return state.SkipWithMessage(kNoStores);
  const Cluster cluster(1);
  const Client client = cluster.Connect();
  CHECK_OK(client.UploadTown());
  LoadOutcome load;
  const absl::Time start = absl::Now();
  for ([[maybe_unused]] auto run : state) {
    std::stop_source stop;
    auto running = std::async(RunLoad, client, 64, stop.get_token());
    for (const int second : {15, 30, 45, 60}) {
      absl::SleepFor(start + absl::Seconds(second) - absl::Now());
      for (const auto& [kind, replicas] : cluster.services) {
        state.counters[absl::StrCat("MiB_at_", second)] += replicas[0].ResidentMib();
      }
    }
    stop.request_stop();
    load = running.get();
  }
  state.counters["answers_per_s"] =
      load.answers.size() / absl::ToDoubleSeconds(absl::Now() - start);
  state.counters["refusals"] = load.refusals;
  state.counters["p50_s"] = load.seconds.at(load.seconds.size() / 2);
  state.counters["p99_s"] = load.seconds.at(load.seconds.size() * 99 / 100);

  const ScratchDir data;
  const Service idle({"fairseed", "serve"}, data);
  const Client reference(idle.address);
  CHECK_OK(reference.UploadTown());
  if (!load.errors.empty()) state.SkipWithError(load.errors[0].ToString());
  for (const auto& [seed, answer] : load.answers) {
    if (answer != Must(FindInTown(reference, seed)))
      return state.SkipWithError("an answer is wrong");
  }
}
BENCHMARK(ManyCallers)->Iterations(1)->Unit(benchmark::kSecond);

}  // namespace
}  // namespace fairseed
