// Whether a large graph learns as much from its few large steps as from steps of one block.
#include <numeric>
#include <span>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "bench/embedding/benchmarks.h"
#include "lib/base/status_macros.h"
#include "lib/embedding/embedder.h"
#include "lib/embedding/model.h"
#include "lib/evaluation/leakage.h"
#include "lib/evaluation/link_prediction.h"
#include "tests/support/graphs.h"

namespace fairseed {
namespace {

// A generated power law has no links to predict but those of its hubs. Here each person makes 2 to
// 13 ties: 70% in a circle of 100 whose first members are popular, 20% in a town of 5,000, and the
// rest anywhere. Attribute "a" is 1 for most people in every third circle, and for few elsewhere.
Graph Circles(NodeId people) {
  constexpr NodeId kCircle = 100;
  constexpr NodeId kTown = 5000;
  Random random(5);
  std::vector<NodeId> nodes(people);  // By place, so that a node's number says nothing.
  std::iota(nodes.begin(), nodes.end(), 0);
  random.Shuffle(std::span(nodes));
  TestGraph plan{.nodes = people, .attributes = {std::vector<int32_t>(people)}};
  for (NodeId place = 0; place < people; ++place) {
    plan.attributes[0][nodes[place]] = random.Unit() < (place / kCircle % 3 == 0 ? 0.7 : 0.1);
    for (size_t ties = 2 + random.Below(12); ties > 0; --ties) {
      const double kind = random.Unit();
      const double rank = random.Unit();
      const size_t other =
          kind < 0.7   ? place - place % kCircle + static_cast<size_t>(kCircle * rank * rank)
          : kind < 0.9 ? place - place % kTown + random.Below(kTown)
                       : random.Below(people);
      if (other < people) plan.edges.push_back({nodes[place], nodes[other]});
    }
  }
  return plan.Build();
}

// Prints a row, and returns its MAP.
absl::StatusOr<double> TrainAndScore(const LinkSplit& split, const TrainOptions& options) {
  FS_ASSIGN_OR_RETURN(const TrainedEmbedding trained, TrainEmbedding(split.training, options));
  FS_ASSIGN_OR_RETURN(const LinkMetrics links, RankLinks(split, ModelScorer(trained.model), {}));
  FS_ASSIGN_OR_RETURN(const LeakageReport leakage,
                      EvaluateLeakage(split.training, trained.model.vectors, "a"));
  PrintRow({PresetName(options.preset), absl::StrCat(trained.recipe.batch_size),
            absl::StrCat(trained.last.steps), absl::StrFormat("%.3f", links.mean_average_precision),
            absl::StrFormat("%.2f, %.2f, %.2f", leakage.probes.linear, leakage.probes.mlp,
                            leakage.probes.neighbors)});
  return links.mean_average_precision;
}

}  // namespace

absl::Status LargeSteps(Bench& bench) {
  FS_ASSIGN_OR_RETURN(const LinkSplit split, HideLinks(Circles(250'000), {}));
  const Preset preset = bench.presets.empty() ? Preset::kAdversarial : bench.presets.front();
  TrainOptions options = bench.Options(preset, 1, {"a"});
  PrintHeader({"Preset", "Batch", "Steps", "MAP", "The three probes"});
  FS_ASSIGN_OR_RETURN(const double large, TrainAndScore(split, options));
  options.batch_size = kBlockItems;
  FS_ASSIGN_OR_RETURN(const double small, TrainAndScore(split, options));
  bench.Target("the share of the small steps' MAP that is lost", 1 - large / small, -1, 0.1);
  return absl::OkStatus();
}

}  // namespace fairseed
