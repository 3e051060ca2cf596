#include "tests/support/planted_trial.h"

#include <algorithm>
#include <memory>

#include "lib/estimation/estimate.h"
#include "lib/estimation/uncertainty.h"
#include "lib/selection/optimizer.h"

namespace fairseed {
namespace {

LocalSource SourceUnder(const Graph& graph, const std::vector<float>& probabilities,
                        const Groups& groups) {
  return {graph, {.source = ProbabilitySource::kColumn, .by_arc = probabilities}, groups};
}

std::vector<NodeId> MaximinSeeds(const SampleSource& source, size_t k, uint64_t random_seed) {
  std::vector<NodeId> seeds =
      Optimize(source, {.rules = {.k = k}, .random_seed = random_seed}).value().seeds;
  std::ranges::sort(seeds);
  return seeds;
}

}  // namespace

PlantedTrial RunPlantedTrial(const Graph& graph, const std::vector<float>& truth,
                             const Groups& groups, size_t k, uint64_t random_seed) {
  std::vector<std::vector<float>> draws;
  const LearnControl control{.on_draw = [&](const std::vector<float>& draw) {
    draws.push_back(draw);
    return absl::OkStatus();
  }};
  PlantedTrial trial{LearnInfluence(graph, groups, {.random_seed = random_seed}, control).value()};
  const LocalSource learned = SourceUnder(graph, trial.learned.probabilities, groups);
  const std::vector<NodeId> seeds = MaximinSeeds(learned, k, random_seed);
  const auto source_of = [&](size_t draw) {
    return std::make_unique<LocalSource>(SourceUnder(graph, draws[draw], groups));
  };
  trial.promised = WidenByDraws(EstimateReach(learned, seeds, {.random_seed = random_seed}).value(),
                                seeds, draws.size(), source_of, random_seed)
                       .value();
  trial.achieved = EstimateReach(SourceUnder(graph, truth, groups), seeds, {}).value();
  return trial;
}

Reach ReachKnowingTheTruth(const Graph& graph, const std::vector<float>& truth,
                           const Groups& groups, size_t k, uint64_t random_seed) {
  const LocalSource source = SourceUnder(graph, truth, groups);
  return EstimateReach(source, MaximinSeeds(source, k, random_seed), {}).value();
}

}  // namespace fairseed
