// Whole calls to running servers, from the request to the reply.

#include <algorithm>
#include <atomic>
#include <deque>
#include <fstream>
#include <future>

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

// The same cascades on one simulator of one thread, on one of two, and on two of one. The ceiling
// is what the machine gives two simulators that share nothing, each with half of the cascades.
void Replicas(benchmark::State& state) {
  const ScratchDir data;
  Succeed({"fairseed", "generate", "power-law", "--people", "20000", "--output", data / "files"});
  const Service first({"fairseed-simulator", "--threads", "1"}, data);
  const Service second({"fairseed-simulator", "--threads", "1"}, data);
  const Service wide({"fairseed-simulator", "--threads", "2"}, data);
  std::string request = "graph: 'graphs/g' diffusion { probability: 0.02 }";
  for (int id = 0; id < 50; ++id) absl::StrAppend(&request, " seeds { id: '", id, "' }");
  std::deque<ScratchDir> stores;
  std::deque<Service> orchestrators;
  const auto through = [&](const std::string& target, const char* shards) {
    const Service& orchestrator =
        orchestrators.emplace_back(Arguments{"fairseed-orchestrator", "--simulator", target,
                                             "--shards", shards, "--artifacts", data / "artifacts"},
                                   stores.emplace_back());
    Upload(data / "files", orchestrator);
    return Client(orchestrator.address);
  };
  const Client alone = through(first.address, "1");
  const Client beside = through(second.address, "1");
  const Client threads = through(wide.address, "1");
  const Client replicas = through("ipv4:" + first.address + "," + second.address, "2");

  std::atomic<int> seed = 0;
  const auto rate = [&](const Client& client, int cascades) {
    const absl::Time start = absl::Now();
    CHECK_OK(client.Call(&Stub::EvaluateSeeds, absl::StrCat(request, " simulation { cascades: ",
                                                            cascades, " } random_seed: ", ++seed)));
    return cascades / absl::ToDoubleSeconds(absl::Now() - start);
  };
  constexpr int kCascades = 200'000;
  for (const Client& client : {alone, beside, threads, replicas}) rate(client, 1000);
  std::vector<std::pair<std::string, std::function<double()>>> ways = {
      {"two_replicas", [&] { return rate(replicas, kCascades); }},
      {"two_threads", [&] { return rate(threads, kCascades); }},
      {"ceiling", [&] {
         auto other = std::async(std::launch::async, rate, beside, kCascades / 2);
         const double own = rate(alone, kCascades / 2);
         return own + other.get();
       }}};
  for ([[maybe_unused]] auto iteration : state) {
    const double one = rate(alone, kCascades);
    AddToMean(state, "one/s", one);
    for (const auto& [name, way] : ways) AddToMean(state, name, way() / one);
    std::ranges::rotate(ways, ways.begin() + 1);  // Each in turn follows an idle core.
  }
}
BENCHMARK(Replicas)->Iterations(12)->Unit(benchmark::kSecond);

}  // namespace
}  // namespace fairseed
