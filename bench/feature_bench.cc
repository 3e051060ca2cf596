// The table of features by sizes: one default FindFairSeeds for each request and each shape of
// graph, as the first call to a server that has just imported it.

#include <algorithm>

#include "absl/strings/match.h"
#include "bench/feature_graphs.h"
#include "bench/servers.h"
#include "benchmark/benchmark.h"
#include "tests/support/client.h"
#include "tests/support/process.h"

namespace fairseed {
namespace {

struct Feature {
  std::string name;
  std::string fields = "k: 50";
  std::string shape = "power-law";
  int groups = 3;
  std::string direction = "undirected";
};

// The ids 0, `step`, 2 `step` and so on, as a repeated field.
std::string EveryNth(std::string_view field, int64_t count, int64_t step) {
  std::string text;
  for (int64_t i = 0; i < count; ++i) absl::StrAppend(&text, field, ": '", i * step, "' ");
  return text;
}

void FindWith(benchmark::State& state, const Feature& feature, int64_t people) {
  const std::filesystem::path folder = FeatureGraph(feature.shape, people, feature.groups);
  const ScratchDir data;
  const Service server({"fairseed", "serve"}, data);
  Upload(folder, server, feature.direction);
  const Client client(server.address);
  ForgetPeak(server);  // Of the import.
  const double before = CpuSeconds(server);
  v1::FindFairSeedsResponse reply;
  for ([[maybe_unused]] auto iteration : state) {
    reply = Must(client.Call(&Stub::FindFairSeeds,
                             "graph: 'graphs/g' group_attributes: 'group' " + feature.fields));
  }
  const auto is_cap = [](const std::string& text) { return absl::StrContains(text, "its cap"); };
  state.counters = {{"cpu_s", CpuSeconds(server) - before},
                    {"peak_MB", PeakBytes(server) * 1e-6},
                    {"worst%", 100 * reply.reach().worst_group().fraction()},
                    {"greedy%", 100 * reply.comparisons(0).reach().worst_group().fraction()},
                    {"certified", reply.certificate().ratio()},
                    {"capped", std::ranges::count_if(reply.warnings(), is_cap)}};
}

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): as the BENCHMARK macro does it.
[[maybe_unused]] const bool kFeaturesRegistered = [] {
  const auto add = [](const Feature& feature, int64_t people) {
    benchmark::RegisterBenchmark(absl::StrCat("Features/", people, "/", feature.name), FindWith,
                                 feature, people)
        ->Iterations(1)
        ->UseRealTime()
        ->Unit(benchmark::kSecond);
  };
  const auto at = [](double p) { return absl::StrCat("k: 50 diffusion { probability: ", p, " }"); };
  for (const int64_t people : {10'000, 100'000, 1'000'000}) {
    for (const Feature& feature : std::vector<Feature>{
             {"plain"},
             {"k-1", "k: 1"},
             {"k-1000", "k: 1000"},
             {"flag", at(0.03)},
             {"equal-column", "k: 50", "equal-column"},
             {"skewed-column", "k: 50", "skewed-column"},
             {"budget", "k: 50 constraints { cost_attribute: 'cost' budget: 5000 }"},
             {"budget-alone", "constraints { cost_attribute: 'cost' budget: 5000 }"},
             {"acceptance", "k: 50 diffusion { acceptance: 0.1 }"},
             {"diversity", "k: 50 objective: OBJECTIVE_DIVERSITY"},
             {"half-excluded",
              "k: 50 constraints { exclude_where { attribute: 'busy' values: 'yes' } }"},
             {"quota", "k: 50 constraints { quota { attribute: 'group' min: 15 max: 18 } }"},
             {"second-wave", "k: 50 audience {" + EveryNth("reached", people / 10, 10) + "}"},
             {"previous", "k: 50 previous {" + EveryNth("seeds", 50, 3) + "}"},
             {"own-seeds-and-people",
              "k: 50 people_reach: true " + EveryNth("compare_seeds", 50, 1)},
             {"opt-outs", "k: 50 constraints {" + EveryNth("exclude", people / 10, 20) + "}"},
             {"threshold", "k: 50 diffusion { model: DIFFUSION_MODEL_LINEAR_THRESHOLD }"},
             {"groups-30", "k: 50", "power-law", 30},
             {"groups-60", "k: 50", "power-law", 60},
             {"groups-250", "k: 50", "power-law", 250},
             {"path", "k: 50", "path", 2, "influences"},
             {"grid", at(0.5), "grid", 2},
             {"hub", at(0.01), "hub", 2, "influences"},
             {"random", "k: 50", "random", 2},
             {"random-flag", at(0.05), "random", 2},
             {"linked-cliques", "k: 50", "linked-cliques", 2},
             {"small-components", "k: 50", "small-components", 2},
             {"mostly-isolated", "k: 50", "mostly-isolated", 2}}) {
      add(feature, people);
    }
  }
  add({"dense", at(0.1), "dense", 2}, 20'000);
  add({"groups-100", "k: 50", "power-law-10", 100}, 1'000'000);
  return true;
}();

}  // namespace
}  // namespace fairseed
