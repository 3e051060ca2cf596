// Whole calls to running servers, from the request to the reply.

#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "bench/load.h"
#include "bench/servers.h"
#include "tests/support/client.h"
#include "tests/support/process.h"

namespace fairseed {
namespace {

void TimeFinds(benchmark::State& state, const Service& server, const std::string& fields) {
  const Client client(server.address);
  ForgetPeak(server);  // Of the import.
  int seed = 0;
  for ([[maybe_unused]] auto iteration : state) {
    const auto reply =
        Must(client.Call(&Stub::FindFairSeeds,
                         absl::StrCat("graph: 'graphs/g' random_seed: ", ++seed, " ", fields)));
    AddToMean(state, "total%", 100 * reply.reach().total().fraction());
    AddToMean(state, "worst%", 100 * reply.reach().worst_group().fraction());
    AddToMean(state, "certified", reply.certificate().ratio());
    AddToMean(state, "warnings", reply.warnings_size());
  }
  state.counters["peak_GB"] = PeakBytes(server) * 1e-9;
}

void WarmFind(benchmark::State& state) {
  const auto rice = PublicGraphDir("rice");
  if (!rice) return state.SkipWithMessage("FAIRSEED_DATA has no graph rice");
  const ScratchDir data;
  const Service server({"fairseed", "serve"}, data);
  Upload(*rice, server);
  const std::string fields = "k: 40 group_attributes: 'age_group' diffusion { probability: 0.01 }";
  CHECK_OK(Client(server.address)
               .Call(&Stub::FindFairSeeds, "graph: 'graphs/g' random_seed: 0 " + fields));
  TimeFinds(state, server, fields);
}
BENCHMARK(WarmFind)->Iterations(30)->UseRealTime()->Unit(benchmark::kMillisecond);

// The first call after the import of a power law with ten edges a person, and equal groups.
void Scale(benchmark::State& state) {
  const ScratchDir data;
  const std::string shares = absl::StrJoin(std::vector<int>(state.range(2), 1), ",");
  Succeed({"fairseed", "generate", "power-law", "--people", absl::StrCat(state.range(0)),
           "--shares", shares, "--output", data / "files"});
  // An import sets aside more than it takes, and would refuse the largest graph under 26 GB.
  const Service server({"fairseed", "serve", "--memory-mib", "28000"}, data);
  const absl::Time start = absl::Now();
  Upload(data / "files", server);
  state.counters["import_s"] = absl::ToDoubleSeconds(absl::Now() - start);
  state.counters["import_GB"] = PeakBytes(server) * 1e-9;
  TimeFinds(state, server, absl::StrCat("group_attributes: 'group' k: ", state.range(1)));
}
BENCHMARK(Scale)
    ->ArgNames({"people", "k", "groups"})
    ->ArgsProduct({{1'000'000, 10'000'000, 25'000'000}, {50}, {2}})
    ->Iterations(1)
    ->UseRealTime()
    ->Unit(benchmark::kSecond);

}  // namespace
}  // namespace fairseed
