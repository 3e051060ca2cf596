#include "lib/selection/optimizer.h"

#include <algorithm>
#include <iterator>
#include <set>

#include "lib/base/status_macros.h"
#include "lib/selection/baselines.h"
#include "lib/selection/greedy.h"
#include "lib/selection/objective/standing.h"
#include "lib/selection/search/candidates.h"
#include "lib/selection/search/hedge.h"
#include "lib/selection/search/lazy_greedy.h"
#include "lib/selection/search/margins.h"
#include "lib/selection/search/search.h"
#include "lib/selection/search/stopping.h"

namespace fairseed {
namespace {

// A search may cost a part of what its samples did. Each further group or constraint makes more
// local optima, and so it explores for longer.
SearchOptions SearchFor(const SamplePool& pool, const Goal& goal, Accuracy accuracy, double slack,
                        std::vector<Start> starts) {
  constexpr size_t kMostConstraints = 8;
  const bool rugged = goal.has_targets() || pool.rules().has_budget();
  const size_t constraints =
      rugged ? kMostConstraints : std::min(pool.groups().Steering().size() - 1, kMostConstraints);
  const double exploring =
      std::min(pool.work(), 4 * Budget::For(pool.source().graph(), accuracy, {}).first);
  return {static_cast<int64_t>(2 * pool.work()),
          static_cast<int64_t>(exploring * constraints * kStepsOfAVisit / 2), slack,
          std::move(starts)};
}

// The same seeds, each the one who adds the most total reach to those before.
std::vector<NodeId> Ranked(const SamplePool& pool, std::vector<NodeId> seeds,
                           const Control& control) {
  std::ranges::sort(seeds);
  Coverage coverage(pool, seeds);
  AddGreedily(coverage, [&](Candidate c) { return TotalGain(coverage, c); }, 0, control);
  // With a budget, greedy leaves out those who add nothing.
  for (Candidate c = 0; c < seeds.size(); ++c) {
    if (!coverage.is_seed(c)) coverage.Add(c);
  }
  return coverage.SeedNodes();
}

// By the epsilon-constraint method: the most total reach under evenly spaced floors.
std::vector<std::vector<NodeId>> Frontier(const SamplePool& pool, const Margins& tightened,
                                          const std::vector<NodeId>& start, int points,
                                          Accuracy accuracy, Random& random,
                                          const Control& control) {
  const Groups& groups = pool.groups();
  Coverage coverage(pool, ChooseCandidates(pool, start));
  std::vector<Start> starts = {MakeStart(pool, start)};
  std::vector<std::vector<NodeId>> frontier(points);
  std::vector<size_t> reached = groups.Steering();
  // The points found so far are among the starts of the next.
  const auto find = [&](int point, MakeObjective* objective, double level) {
    Goal goal{.objective = objective, .floors = tightened.goal.floors};
    if (level > 0) {
      goal.floors.resize(groups.size());
      for (const size_t g : reached) goal.floors[g] = std::max(goal.floors[g], level);
    }
    const double slack = tightened.goal.floors.empty() ? kTieTolerance * level : tightened.slack;
    Search(coverage, Judge(groups, goal), SearchFor(pool, goal, accuracy, slack, starts), random,
           control);
    frontier[point] = coverage.SeedNodes();
    starts.push_back(MakeStart(pool, frontier[point]));
  };
  const auto worst = [&] {
    const std::vector<double> reach = coverage.Reach();
    double least = 1;
    for (const size_t g : reached) least = std::min(least, reach[g]);
    return least;
  };
  find(points - 1, Maximin, 0);
  std::erase_if(reached, [&](size_t g) { return coverage.covered()[g] == 0; });
  const double highest = worst();
  find(0, TotalReach, 0);
  const double lowest = worst();
  for (int point = 1; point < points - 1; ++point) {
    find(point, TotalReach, lowest + (highest - lowest) * point / (points - 1));
  }
  return frontier;
}

// The previous seeds as they are come first if they still keep the rules, as the pool's own plans
// all hold its sentinels.
std::vector<std::vector<NodeId>> FromPrevious(const SamplePool& pool, const Judge& judge,
                                              const OptimizerOptions& options,
                                              std::vector<NodeId> keep,
                                              const std::vector<NodeId>& fresh,
                                              const Control& control) {
  keep.insert(keep.end(), fresh.begin(), fresh.end());
  Coverage coverage(pool, ChooseCandidates(pool, keep));
  std::vector<std::vector<NodeId>> plans =
      Departures(coverage, judge, options.previous, fresh, control);
  const SeedRules& rules = options.rules;
  std::vector<NodeId> free;
  std::ranges::set_difference(options.previous, rules.required, std::back_inserter(free));
  const std::vector<NodeId> same = TakeInOrder(free, rules);
  if (same.size() == rules.required.size() + free.size() && Room(rules, same).owed() == 0 &&
      (rules.has_budget() || same.size() == rules.k)) {
    plans.insert(plans.begin(), same);
  }
  for (std::vector<NodeId>& plan : plans) {
    if (std::ranges::includes(std::set(plan.begin(), plan.end()), pool.rules().required))
      plan = Ranked(pool, plan, control);
    std::ranges::stable_partition(
        plan, [&](NodeId node) { return std::ranges::binary_search(rules.required, node); });
  }
  plans.erase(std::ranges::unique(plans).begin(), plans.end());
  return plans;
}

}  // namespace

absl::StatusOr<Selection> Optimize(const SampleSource& source, const OptimizerOptions& options,
                                   const Control& control) {
  const Groups& groups = source.groups();
  SamplePool pool(source, options.rules,
                  StreamKey(options.random_seed, Purpose::kSelectionSamples));
  Random random(options.random_seed, Purpose::kSearch);
  const Judge judge(groups, options.goal);
  Goal watched = options.goal;
  // Every group then matters, and no hub is sure to be a seed.
  if (options.frontier > 0 || !options.lower_budgets.empty()) watched.bands.push_back({.ratio = 0});
  const auto margins = [&](const Goal& goal, const Validation& last) {
    return AddMargins(goal, pool, last, options.accuracy);
  };
  Margins aimed{options.goal};
  // With the sentinels, if there are any, as the samples cannot measure seeds without them.
  std::vector<NodeId> by_degree;
  size_t fixed = SIZE_MAX;
  Solver solver{.beside = options.beside};
  solver.keep = [&] {
    if (std::exchange(fixed, pool.rules().required.size()) != pool.rules().required.size())
      by_degree = HighestDegree(source.graph().out(), pool.rules());
    std::vector<NodeId> kept = by_degree;
    kept.insert(kept.end(), options.previous.begin(), options.previous.end());
    return kept;
  };
  solver.baselines = {[&](Coverage& coverage, const Validation&, const Control&) {
                        coverage.Assign(coverage.WithRequired(by_degree));
                      },
                      [](Coverage& coverage, const Validation&, const Control& round) {
                        FillGreedily(coverage, round);
                      }};
  solver.search = [&](Coverage& coverage, const Validation& last, const Control& round) {
    aimed = margins(options.goal, last);
    SearchOptions search =
        SearchFor(pool, aimed.goal, options.accuracy, aimed.slack, {MakeStart(pool, by_degree)});
    if (!last.seeds.empty()) search.starts.push_back(MakeStart(pool, last.seeds));
    Search(coverage, Judge(groups, aimed.goal), search, random, round);
  };
  if (groups.inferred() && judge.objective().IsWorstGroup()) {
    solver.finish = [&](Coverage& coverage, const Validation&, const Control& round) {
      HedgeGuesses(pool, Judge(groups, aimed.goal), coverage, round);
    };
  }
  solver.other_error = [&](const Validation& last) {
    return margins(options.frontier > 0 ? watched : options.goal, last).error;
  };
  const Control timed = control.Within(options.frontier > 0 ? 0.5 : 1);
  FS_ASSIGN_OR_RETURN(Selection selection,
                      StopAndStare(pool, Judge(groups, watched), solver, options.accuracy,
                                   Budget::For(source.graph(), options.accuracy, timed)));
  if (!options.previous.empty())
    selection.departures = FromPrevious(pool, Judge(groups, aimed.goal), options, solver.keep(),
                                        selection.seeds, control);
  if (options.frontier > 0) {
    aimed.goal.bands.clear();
    selection.frontier =
        Frontier(pool, aimed, selection.seeds, options.frontier, options.accuracy, random, control);
  }
  // The required seeds and the sentinels keep their order.
  const std::vector<NodeId> ranked = Ranked(pool, selection.seeds, control);
  std::ranges::copy(std::span(ranked).subspan(fixed), selection.seeds.begin() + fixed);
  for (const int64_t budget : options.lower_budgets) {
    pool.SetBudget(budget);
    Coverage coverage(pool, ChooseCandidates(pool, selection.seeds));
    // Together these searches take about as long as the first. Each goes on from the one before.
    SearchOptions search = SearchFor(pool, aimed.goal, options.accuracy, aimed.slack, {});
    search.exploring /= std::ssize(options.lower_budgets);
    if (!selection.cheaper.empty())
      search.starts.push_back(MakeStart(pool, selection.cheaper.back()));
    Search(coverage, Judge(groups, aimed.goal), search, random, control);
    selection.cheaper.push_back(Ranked(pool, coverage.SeedNodes(), control));
  }
  FS_RETURN_IF_ERROR(control.Check());
  return selection;
}

}  // namespace fairseed
