// Time and memory.
#include <sys/resource.h>

#include <chrono>
#include <ctime>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "bench/embedding/benchmarks.h"
#include "bench/embedding/public_graphs.h"
#include "lib/base/status_macros.h"
#include "lib/embedding/embedder.h"
#include "lib/graph/generators.h"

namespace fairseed {
namespace {

double PeakGigabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) * 1024 / 1e9;
}

// Returns the seconds taken.
absl::StatusOr<double> Time(const Graph& graph, const TrainOptions& options) {
  const double before = PeakGigabytes();
  const std::clock_t cpu_start = std::clock();
  const auto start = std::chrono::steady_clock::now();
  FS_ASSIGN_OR_RETURN(const TrainedEmbedding trained, TrainEmbedding(graph, options));
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  const double cpu = static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
  const double estimate = EstimateTrainingBytes(options, {graph.num_nodes(), graph.num_edges()});
  PrintHeader({"Preset", "Nodes", "Edges", "Steps", "Seconds", "CPU seconds", "Peak GB", "GB added",
               "GB estimated"});
  PrintRow(
      {PresetName(options.preset), absl::StrCat(graph.num_nodes()), absl::StrCat(graph.num_edges()),
       absl::StrCat(trained.last.steps), absl::StrFormat("%.1f", elapsed.count()),
       absl::StrFormat("%.1f", cpu), absl::StrFormat("%.2f", PeakGigabytes()),
       absl::StrFormat("%.2f", PeakGigabytes() - before), absl::StrFormat("%.2f", estimate / 1e9)});
  return elapsed.count();
}

absl::Status TimeDeezer(Bench& bench, Preset preset) {
  FS_ASSIGN_OR_RETURN(const Graph graph, ReadPublicGraph("deezer"));
  FS_ASSIGN_OR_RETURN(const double seconds, Time(graph, bench.Options(preset, 1, {"gender"})));
  bench.Target("the time in seconds", seconds, 0, 300);
  bench.Target("the peak memory in GB", PeakGigabytes(), 0, 2);
  return absl::OkStatus();
}

}  // namespace

absl::Status RiceTime(Bench& bench) {
  FS_ASSIGN_OR_RETURN(const Graph graph, ReadPublicGraph("rice"));
  FS_ASSIGN_OR_RETURN(const double seconds,
                      Time(graph, bench.Options(Preset::kAdversarial, 1, {"age_group"})));
  bench.Target("the time in seconds", seconds, 0, 10);
  return absl::OkStatus();
}

absl::Status Deezer(Bench& bench) { return TimeDeezer(bench, Preset::kElaine); }

absl::Status DeezerAdversarial(Bench& bench) { return TimeDeezer(bench, Preset::kAdversarial); }

absl::Status HundredThousand(Bench& bench) {
  FS_ASSIGN_OR_RETURN(const Graph graph,
                      Generate({.nodes = 100'000}, PowerLawModel{.edges_per_node = 5}));
  const Preset preset = bench.presets.empty() ? Preset::kAdversarial : bench.presets.front();
  return Time(graph, bench.Options(preset, 1, {"group"})).status();
}

absl::Status MillionSpectral(Bench& bench) {
  FS_ASSIGN_OR_RETURN(const Graph graph,
                      Generate({.nodes = 1'000'000}, PowerLawModel{.edges_per_node = 10}));
  FS_ASSIGN_OR_RETURN(const double seconds, Time(graph, bench.Options(Preset::kSpectral, 1)));
  bench.Target("the time in seconds", seconds, 0, 90);
  bench.Target("the peak memory in GB", PeakGigabytes(), 0, 4);
  return absl::OkStatus();
}

absl::Status Million(Bench& bench) {
  FS_ASSIGN_OR_RETURN(const Graph graph,
                      Generate({.nodes = 1'000'000}, PowerLawModel{.edges_per_node = 10}));
  TrainOptions options = bench.Options(Preset::kAdversarial, 1, {"group"});
  options.pretrain_epochs = 0;
  options.critic_epochs = 0;
  options.epochs = 1;
  FS_RETURN_IF_ERROR(Time(graph, options).status());
  bench.Target("the peak memory in GB", PeakGigabytes(), 0, 8);
  return absl::OkStatus();
}

}  // namespace fairseed
