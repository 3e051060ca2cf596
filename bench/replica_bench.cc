// What a second simulator replica gains.

#include <algorithm>
#include <atomic>
#include <deque>
#include <future>

#include "absl/time/clock.h"
#include "bench/load.h"
#include "bench/servers.h"
#include "tests/support/client.h"

namespace fairseed {
namespace {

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

// The same default FindFairSeeds with one simulator of one thread, and with two. Shares of CPU time
// and bytes are of the call with two; the bytes are all that crossed the loopback interface.
void ReplicasFind(benchmark::State& state) {
  const ScratchDir data;
  Succeed({"fairseed", "generate", "power-law", "--people", absl::StrCat(state.range(0)),
           "--shares", "1,1", "--output", data / "files"});
  const Service first({"fairseed-simulator", "--threads", "1"}, data);
  const Service second({"fairseed-simulator", "--threads", "1"}, data);
  const Service selector({"fairseed-selector"}, data);
  const auto through = [&](const std::string& target, const char* shards) {
    return Arguments{"fairseed-orchestrator", "--selector", selector.address,
                     "--simulator",           target,       "--artifacts",
                     data / "artifacts",      "--shards",   shards};
  };
  const ScratchDir stores[2];
  const Service one(through(first.address, "1"), stores[0]);
  const Service two(through("ipv4:" + first.address + "," + second.address, "2"), stores[1]);
  const auto find = [](const Service& orchestrator, int seed, std::string& seeds) {
    const absl::Time start = absl::Now();
    const auto reply = Must(
        Client(orchestrator.address)
            .Call(&Stub::FindFairSeeds,
                  absl::StrCat("graph: 'graphs/g' k: 50 group_attributes: 'group' random_seed: ",
                               seed)));
    seeds.clear();
    for (const v1::Seed& chosen : reply.seeds()) absl::StrAppend(&seeds, chosen.id(), " ");
    return absl::ToDoubleSeconds(absl::Now() - start);
  };
  const auto used = [&] {
    return std::map<std::string, double>{
        {"simulators_cpu_s", CpuSeconds(first) + CpuSeconds(second)},
        {"selector_cpu_s", CpuSeconds(selector)},
        {"orchestrator_cpu_s", CpuSeconds(two)},
        {"sent_MB", std::stod(Contents("/sys/class/net/lo/statistics/tx_bytes")) * 1e-6}};
  };
  int seed = 1;
  std::string seeds[2];
  for (const Service* orchestrator : {&one, &two}) {
    Upload(data / "files", *orchestrator);
    find(*orchestrator, seed, seeds[0]);  // Loads the graph.
  }
  for ([[maybe_unused]] auto iteration : state) {
    const double idle = CpuSeconds(first);
    AddToMean(state, "one_s", find(one, ++seed, seeds[0]));
    AddToMean(state, "one_simulator_cpu_s", CpuSeconds(first) - idle);
    const auto before = used();
    AddToMean(state, "two_s", find(two, seed, seeds[1]));
    for (const auto& [name, now] : used()) AddToMean(state, name, now - before.at(name));
    if (seeds[0] != seeds[1]) return state.SkipWithError("the seeds differ");
  }
}
BENCHMARK(ReplicasFind)->Arg(1'000'000)->Iterations(5)->Unit(benchmark::kSecond);

}  // namespace
}  // namespace fairseed
