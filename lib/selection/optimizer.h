// Chooses the k seeds that best meet a goal, such as the most reach for the worst-off group.
//
// The method is reverse influence sampling (Borgs et al. 2014) with a local search. The
// reverse-reachable (RR) set of a random person holds all who would reach them in one random
// outcome, so the share of a group's RR sets that hold a seed estimates the group's reach. That
// turns the choice of seeds into a coverage problem with one count for each group. Greedy solves
// that well for the total (Kempe et al. 2003), but the least of several counts is not submodular
// (Tsang et al. 2019), so greedy is only where the search starts. A round goes:
//
//   1. Draw RR sets for each group.                             search/sample_pool.h
//   2. Keep the few people who could be seeds,                  search/candidates.h
//      and index the sets by them.                              search/narrowed.h, coverage.h
//   3. Smooth the goal into a score that can be climbed.        search/soft_score.h
//   4. Fill the places by lazy greedy (Minoux 1978),            search/lazy_greedy.h
//      and improve them by iterated local search.               search/search.h, replacements.h
//   5. Test the seeds on new sets, as they fit the noise of     search/stopping.h
//      the old. If they hold up, search once more on all the
//      sets and stop; if not, go back to 2 (Nguyen et al. 2016).
//
// Two shortcuts keep step 1 cheap at the extremes. Where RR sets are huge, a hub is fixed as a
// seed, and sets end on meeting them (search/sentinel.h; Guo et al. 2020). Where nearly all are
// tiny, they are made from the cascades of a shortlist (search/forward_plan.h, shortlist.h).
// Where groups are inferred, maximin ends by hedging against wrong guesses (search/hedge.h).
//
// objective/ says what is wanted: objective.h what to maximize, goal.h the targets, rules.h who
// may be a seed, and standing.h which of two answers is better. certificate/ bounds how good any
// seeds could be.
//
// Time and memory are in proportion to the sizes of the sets, which the Budget limits. There
// is no approximation guarantee beforehand; the certificate gives one afterward. Unless it runs out
// of time, the result does not depend on the number of threads or on the machine.
//
// Borgs, Brautbar, Chayes, Lucier 2014: Maximizing Social Influence in Nearly Optimal Time.
// Guo, Wang, Wei, Chen 2020: Influence Maximization Revisited.
// Kempe, Kleinberg, Tardos 2003: Maximizing the Spread of Influence through a Social Network.
// Minoux 1978: Accelerated Greedy Algorithms for Maximizing Submodular Set Functions.
// Nguyen, Thai, Dinh 2016: Stop-and-Stare.
// Tsang, Wilder, Rice, Tambe, Zick 2019: Group-Fairness in Influence Maximization.
#ifndef FAIRSEED_LIB_SELECTION_OPTIMIZER_H_
#define FAIRSEED_LIB_SELECTION_OPTIMIZER_H_

#include <cstdint>
#include <functional>

#include "absl/status/statusor.h"
#include "lib/base/control.h"
#include "lib/base/random.h"
#include "lib/estimation/budget.h"
#include "lib/sampling/sample_source.h"
#include "lib/selection/objective/goal.h"
#include "lib/selection/objective/rules.h"
#include "lib/selection/selection.h"

namespace fairseed {

class SamplePool;

struct OptimizerOptions {
  SeedRules rules;
  Goal goal;
  uint64_t random_seed = kDefaultRandomSeed;
  // 0, or at least 2: also find this many seed sets on the same sample, from the most total reach
  // to maximin. Each has the most reach that keeps every group above a level. The goal's floors
  // hold for them, and its bands do not.
  int frontier = 0;
  Accuracy accuracy;
  std::vector<NodeId> previous;  // Last time's seeds, ascending; none is excluded.
  // Ascending, below the rules' own: also find seeds for these, on the same samples. Each pays for
  // the required seeds and any quotas.
  std::vector<int64_t> lower_budgets;
  // Gets nearly the final selection and its samples, and may draw others while the last search
  // runs.
  std::function<void(const Selection&, const SamplePool&)> beside;
};

// Targets are aimed at with a margin for sampling error, so that they hold on fresh samples.
// Greedy's seeds, or the people of highest degree, are returned if fresh samples show them to meet
// the goal better.
absl::StatusOr<Selection> Optimize(const SampleSource& source, const OptimizerOptions& options,
                                   const Control& control = {});

}  // namespace fairseed

#endif  // FAIRSEED_LIB_SELECTION_OPTIMIZER_H_
