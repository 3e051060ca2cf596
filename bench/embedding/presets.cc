// Every preset without critics on the same graphs and splits: ELAINE's comparison with its
// baselines.
#include <ctime>

#include "bench/embedding/benchmarks.h"
#include "bench/embedding/figure.h"
#include "bench/embedding/public_graphs.h"
#include "lib/base/status_macros.h"
#include "lib/embedding/score.h"
#include "lib/evaluation/classification.h"

namespace fairseed {
namespace {

// Without a label it predicts links.
struct PresetTask {
  std::string graph;
  std::string label;
};

absl::StatusOr<double> ScorePreset(const Graph& graph, const std::string& label,
                                   const TrainOptions& options, Figure& cpu_seconds) {
  const auto train = [&](const Graph& visible) {
    const std::clock_t start = std::clock();
    absl::StatusOr<TrainedEmbedding> trained = TrainEmbedding(visible, options);
    cpu_seconds.Add(static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
    return trained;
  };
  if (label.empty()) {
    const LinkPredictionOptions ranking{.random_seed = options.random_seed};
    FS_ASSIGN_OR_RETURN(const LinkSplit split, HideLinks(graph, ranking));
    FS_ASSIGN_OR_RETURN(const TrainedEmbedding trained, train(split.training));
    FS_ASSIGN_OR_RETURN(const LinkMetrics metrics,
                        RankLinks(split, ModelScorer(trained.model), ranking));
    return metrics.mean_average_precision;
  }
  FS_ASSIGN_OR_RETURN(const NodeLabels labels, MakeLabels(graph, {&label, 1}));
  FS_ASSIGN_OR_RETURN(const TrainedEmbedding trained, train(graph));
  FS_ASSIGN_OR_RETURN(
      const auto results,
      EvaluateClassification(trained.model.vectors, labels,
                             {.training_shares = {0.8}, .random_seed = options.random_seed}));
  return results[0].mean.micro;
}

}  // namespace

absl::Status Presets(Bench& bench) {
  using enum Preset;
  if (bench.presets.empty())
    bench.presets = {kElaine, kGf, kSdne, kHope, kNode2Vec, kSpectral, kAutoencoder};
  PrintHeader({"Graph", "Measure", "Preset", "Score", "CPU seconds"});
  for (const PresetTask& task : std::initializer_list<PresetTask>{
           {"hep-th"}, {"enron"}, {"rice"}, {"lastfm", "country"}, {"villages", "caste"}}) {
    if (!bench.graph.empty() && bench.graph.find(task.graph) == std::string::npos) continue;
    FS_ASSIGN_OR_RETURN(const Graph graph, ReadPublicGraph(task.graph));
    for (const Preset preset : bench.presets) {
      Figure score;
      Figure cpu_seconds;
      for (uint64_t seed = 1; seed <= bench.repeats.value_or(3); ++seed) {
        FS_ASSIGN_OR_RETURN(
            const double value,
            ScorePreset(graph, task.label, bench.Options(preset, seed), cpu_seconds));
        score.Add(value);
      }
      PrintRow({task.graph, task.label.empty() ? "MAP" : "micro F1", PresetName(preset),
                score.Text(), absl::StrFormat("%.2f", cpu_seconds.mean())});
    }
  }
  return absl::OkStatus();
}

}  // namespace fairseed
