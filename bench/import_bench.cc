// Seconds from the bytes of an edge table and a node table to the graph: ten million edges in
// random order among a million people, whose ids are numbers or e-mail addresses.

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "benchmark/benchmark.h"
#include "lib/base/random.h"
#include "lib/io/import.h"

namespace fairseed {
namespace {

constexpr int kPeople = 1'000'000;
constexpr int kEdges = 10'000'000;

void ImportCsv(benchmark::State& state, const std::string& prefix, const std::string& suffix) {
  Random random(1);
  std::string edges = "source,target\n";
  for (int end = 0; end < 2 * kEdges; ++end) {
    absl::StrAppend(&edges, prefix, random.Below(kPeople), suffix, end % 2 == 0 ? "," : "\n");
  }
  std::string nodes = "id,group\n";
  for (int person = 0; person < kPeople; ++person) {
    absl::StrAppend(&nodes, prefix, person, suffix, ",g", person % 5, "\n");
  }
  for ([[maybe_unused]] auto iteration : state) {
    state.PauseTiming();
    std::vector<InputFile> edge_files(1, {"edges.csv"});
    std::vector<InputFile> node_files(1, {"nodes.csv"});
    edge_files[0].bytes = edges;
    node_files[0].bytes = nodes;
    state.ResumeTiming();
    const auto imported = ImportFiles(std::move(edge_files), std::move(node_files),
                                      {.direction = Direction::kUndirected});
    if (!imported.ok()) return state.SkipWithError(std::string(imported.status().message()));
  }
  state.SetItemsProcessed(state.iterations() * kEdges);
}

BENCHMARK_CAPTURE(ImportCsv, numbers, "", "")
    ->Unit(benchmark::kSecond)
    ->MeasureProcessCPUTime()
    ->UseRealTime();
BENCHMARK_CAPTURE(ImportCsv, addresses, "user", "@example.org")
    ->Unit(benchmark::kSecond)
    ->MeasureProcessCPUTime()
    ->UseRealTime();

}  // namespace
}  // namespace fairseed
