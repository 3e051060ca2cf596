// The first paper's methods over ten random seeds, on its own graph and on sparser ones. Those that
// use an embedding also run on random vectors: reach alone cannot show that an embedding works.

#include <algorithm>
#include <iostream>
#include <map>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "bench/servers.h"
#include "benchmark/benchmark.h"
#include "lib/evaluation/link_scorers.h"
#include "lib/io/seed_table.h"
#include "tests/support/client.h"

namespace fairseed {
namespace {

std::string RandomVectorsCsv(const std::vector<std::string>& ids, uint64_t random_seed) {
  const NodeVectors vectors = RandomVectors(ids.size(), 30, random_seed);
  std::string csv;
  for (NodeId node = 0; node < ids.size(); ++node)
    absl::StrAppend(&csv, ids[node], ",", absl::StrJoin(vectors[node], ","), "\n");
  return csv;
}

// In percent: the mean, and the range.
std::string Spread(const std::vector<double>& runs) {
  double mean = 0;
  for (const double run : runs) mean += run / runs.size();
  return absl::StrFormat("%.2f (%.2f to %.2f)", 100 * mean, 100 * std::ranges::min(runs),
                         100 * std::ranges::max(runs));
}

void PaperMethods(benchmark::State& state, const std::string& graph, int k,
                  const std::string& fields) {
  const auto folder = graph == "town" ? FAIRSEED_ROOT "examples/town" : PublicGraphDir(graph);
  if (!folder) return state.SkipWithMessage("FAIRSEED_DATA has no graph " + graph);
  const ScratchDir data;
  const Service server({"fairseed", "serve"}, data);
  Upload(*folder, server);
  const Client client(server.address);
  const auto ids = Must(ReadSeedIds({"nodes", Contents(*folder / "nodes.csv")}, ""));

  struct Runs {
    std::vector<double> total, worst, gap;
  };
  std::map<std::string, Runs> methods;
  int seed = 0;
  const auto run = [&](const std::string& method, const std::string& control = "") {
    const v1::Reach reach =
        Must(client.Call(&Stub::FindFairSeeds,
                         absl::StrCat("graph: 'graphs/g' k: ", k, " random_seed: ", seed,
                                      " method: METHOD_", method, " ", fields, control)))
            .reach();
    Runs& runs = methods[method + (control.empty() ? "" : " on random vectors")];
    runs.total.push_back(reach.total().fraction());
    runs.worst.push_back(reach.worst_group().fraction());
    runs.gap.push_back(reach.gap().fraction());
  };
  for ([[maybe_unused]] auto iteration : state) {
    ++seed;
    for (const char* method : {"OPTIMIZE", "GREEDY", "RANDOM", "NORMAL_EMBEDDING"}) run(method);
    const auto noise = Must(client.UploadVectors("graphs/g", RandomVectorsCsv(ids, seed)));
    for (const char* method : {"FAIR_EMBEDDING", "FAIR_EMBEDDING_GREEDY"}) {
      run(method);
      run(method, " embedding { stored: '" + noise.name() + "' }");
    }
  }
  std::cout << "| " << graph << " | Total | Worst group | Gap |\n";
  for (const auto& [name, runs] : methods) {
    std::cout << absl::StrFormat("| %s | %s | %s | %s |\n", name, Spread(runs.total),
                                 Spread(runs.worst), Spread(runs.gap));
  }
}

BENCHMARK_CAPTURE(PaperMethods, rice, "rice", 40,
                  "group_attributes: 'age_group' diffusion { probability: 0.01 }")
    ->Iterations(10);
BENCHMARK_CAPTURE(PaperMethods, synthetic, "synthetic-2", 40,
                  "group_attributes: 'group' diffusion { probability: 0.03 }")
    ->Iterations(10);
BENCHMARK_CAPTURE(PaperMethods, town, "town", 12,
                  "group_attributes: ['age', 'language'] diffusion { probability: 0.04 }")
    ->Iterations(10);
BENCHMARK_CAPTURE(PaperMethods, deezer, "deezer", 50, "group_attributes: 'gender'")->Iterations(10);

}  // namespace
}  // namespace fairseed
