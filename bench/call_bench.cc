// Whole calls to running servers, from the request to the reply.

#include <fstream>

#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "bench/load.h"
#include "tests/support/client.h"
#include "tests/support/process.h"

namespace fairseed {
namespace {

void Upload(const std::filesystem::path& folder, const Service& server) {
  Succeed({"fairseed", "graphs", "upload", "g", "--edges", folder / "edges.csv", "--nodes",
           folder / "nodes.csv", "--server", server.address});
}

void TimeFinds(benchmark::State& state, const Service& server, const std::string& fields) {
  const Client client(server.address);
  const std::string process = absl::StrCat("/proc/", server.process.pid());
  std::ofstream(process + "/clear_refs") << 5;  // Forgets the peak of the import.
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
  const std::string status = Contents(process + "/status");
  state.counters["peak_GB"] = std::stod(status.substr(status.find("VmHWM:") + 6)) * 1024e-9;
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
  const Service server({"fairseed", "serve"}, data);
  Upload(data / "files", server);
  TimeFinds(state, server, absl::StrCat("group_attributes: 'group' k: ", state.range(1)));
}
BENCHMARK(Scale)
    ->ArgNames({"people", "k", "groups"})
    ->ArgsProduct({{100'000, 1'000'000, 10'000'000}, {50}, {2}})
    ->ArgsProduct({{1'000'000}, {10, 200, 1000}, {2}})
    ->ArgsProduct({{1'000'000}, {50}, {10, 100}})
    ->Iterations(1)
    ->UseRealTime()
    ->Unit(benchmark::kSecond);

// The same cascades on one simulator of one thread, on one of two, and on two of one.
void Replicas(benchmark::State& state) {
  const ScratchDir data;
  Succeed({"fairseed", "generate", "power-law", "--people", "20000", "--output", data / "files"});
  const Service first({"fairseed-simulator", "--threads", "1"}, data);
  const Service second({"fairseed-simulator", "--threads", "1"}, data);
  const Service wide({"fairseed-simulator", "--threads", "2"}, data);
  std::string request =
      "graph: 'graphs/g' simulation { cascades: 200000 } diffusion { probability: 0.02 }";
  for (int id = 0; id < 50; ++id) absl::StrAppend(&request, " seeds { id: '", id, "' }");
  int seed = 0;
  const auto seconds = [&](const std::string& target, const char* shards) {
    const Service orchestrator({"fairseed-orchestrator", "--simulator", target, "--shards", shards},
                               data);
    Upload(data / "files", orchestrator);
    const absl::Time start = absl::Now();
    CHECK_OK(Client(orchestrator.address)
                 .Call(&Stub::EvaluateSeeds, absl::StrCat(request, " random_seed: ", ++seed)));
    return absl::ToDoubleSeconds(absl::Now() - start);
  };
  for ([[maybe_unused]] auto iteration : state) {
    const double alone = seconds(first.address, "1");
    AddToMean(state, "one_s", alone);
    AddToMean(state, "two_threads", alone / seconds(wide.address, "1"));
    AddToMean(state, "two_replicas",
              alone / seconds("ipv4:" + first.address + "," + second.address, "2"));
  }
}
BENCHMARK(Replicas)->Iterations(3)->Unit(benchmark::kSecond);

}  // namespace
}  // namespace fairseed
