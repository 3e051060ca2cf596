#include "lib/selection/optimizer.h"

#include <algorithm>
#include <functional>

#include "lib/base/status_macros.h"
#include "lib/selection/candidates.h"
#include "lib/selection/coverage.h"
#include "lib/selection/lazy_greedy.h"
#include "lib/selection/maximin.h"
#include "lib/selection/sample_pool.h"

namespace fairseed {
namespace {

constexpr size_t kEntryCap = size_t{1} << 26;
constexpr int64_t kSampleCap = int64_t{1} << 24;

// Fresh samples confirm the seeds if the worst group has this many hits among them, and falls
// short of its promise by no more than this share.
constexpr int64_t kConfirmingHits = 18'000;
constexpr double kShortfall = 0.025;

// Leaves k seeds in a coverage that has none. `previous` are the last round's, or empty.
using Solver = std::function<void(Coverage&, const std::vector<Candidate>& previous)>;

Hits Worst(const std::vector<Hits>& hits, const Groups& groups) {
  Hits worst{.hits = 2, .samples = 1};
  for (size_t g = 0; g < groups.size(); ++g) {
    if (groups[g].steers && hits[g].hits * worst.samples < worst.hits * hits[g].samples) {
      worst = hits[g];
    }
  }
  return worst;
}

double Share(Hits hits) { return static_cast<double>(hits.hits) / hits.samples; }

// How many times larger the pool may yet become.
double Room(const SamplePool& pool) {
  return std::min(static_cast<double>(kEntryCap) / pool.entries(),
                  static_cast<double>(kSampleCap) / pool.samples());
}

void AddByTotalReach(Coverage& coverage, size_t k, const Control& control) {
  const auto gain = [&](Candidate c) {
    return Weighted(coverage.total_units(), coverage.gains(c));
  };
  AddGreedily(coverage, k, gain, control);
}

std::vector<NodeId> SeedNodes(const Coverage& coverage) {
  std::vector<NodeId> nodes;
  for (const Candidate seed : coverage.seeds()) nodes.push_back(coverage.node(seed));
  return nodes;
}

absl::StatusOr<Selection> GrowAndSolve(SamplePool& pool, size_t k, const Solver& solve,
                                       const Control& control) {
  // The first steps are small, as one sample may cover most of the graph.
  int64_t per_group = 16;
  FS_RETURN_IF_ERROR(pool.Grow(per_group, control));
  while (per_group < 4096 && Room(pool) >= 8)
    FS_RETURN_IF_ERROR(pool.Grow(per_group *= 4, control));

  Selection selection;
  double growth = 4;
  while (true) {
    Coverage coverage(pool, ChooseCandidates(pool, k, selection.seeds));
    std::vector<Candidate> previous;
    for (const NodeId seed : selection.seeds) previous.push_back(coverage.candidate(seed));
    solve(coverage, previous);
    FS_RETURN_IF_ERROR(control.Check());
    selection.seeds = SeedNodes(coverage);
    selection.samples = pool.samples();
    control.Report("selecting", selection.samples, 0);
    if (selection.confirmed || Room(pool) < 1.5) return selection;

    std::vector<Hits> promised;
    for (size_t g = 0; g < coverage.num_groups(); ++g) {
      promised.push_back({coverage.covered()[g], pool.count(g)});
    }
    const size_t first_new_block = pool.blocks().size();
    per_group = static_cast<int64_t>(per_group * std::min(growth, Room(pool)));
    FS_RETURN_IF_ERROR(pool.Grow(per_group, control));
    const Hits fresh = Worst(pool.CountHits(selection.seeds, first_new_block), pool.groups());
    const double shortfall =
        1 - Share(fresh) / std::max(Share(Worst(promised, pool.groups())), 1e-12);
    // Confirmed seeds get one more round, which can only gain from the samples that it adds.
    selection.confirmed =
        fresh.samples > 1 && fresh.hits >= kConfirmingHits && shortfall <= kShortfall;
    growth = 3 * fresh.hits < kConfirmingHits || shortfall > 4 * kShortfall ? 4 : 2;
  }
}

}  // namespace

absl::StatusOr<Selection> Optimize(const Network& reverse, const Groups& groups,
                                   const OptimizerOptions& options, const Control& control) {
  SamplePool pool(reverse, groups, StreamKey(options.random_seed, Purpose::kSelectionSamples));
  Random random(options.random_seed, Purpose::kSearch);
  const Solver solve = [&](Coverage& coverage, const std::vector<Candidate>& previous) {
    coverage.Assign(previous);
    const int64_t budget = 80'000'000 + 4 * (pool.entries() + 4 * pool.samples());
    SearchMaximin(coverage, groups, options.k, budget, random, control);
  };
  FS_ASSIGN_OR_RETURN(Selection selection, GrowAndSolve(pool, options.k, solve, control));

  std::ranges::sort(selection.seeds);
  Coverage ranking(pool, selection.seeds);
  AddByTotalReach(ranking, options.k, control);
  FS_RETURN_IF_ERROR(control.Check());
  selection.seeds = SeedNodes(ranking);
  return selection;
}

absl::StatusOr<Selection> Greedy(const Network& reverse, const OptimizerOptions& options,
                                 const Control& control) {
  const Groups everyone = Everyone(reverse.num_nodes());
  SamplePool pool(reverse, everyone, StreamKey(options.random_seed, Purpose::kSelectionSamples));
  const Solver solve = [&](Coverage& coverage, const std::vector<Candidate>&) {
    AddByTotalReach(coverage, options.k, control);
  };
  return GrowAndSolve(pool, options.k, solve, control);
}

}  // namespace fairseed
