// Decides how many samples a selection needs, by stop-and-stare (Nguyen, Thai and Dinh 2016).
//
// Seeds fit the noise of the samples that chose them, so their value on those training samples is
// on average above that of the best seeds. Fresh samples bound their true value from below. So:
//
//   loop: search on all the samples so far, and draw as many fresh ones
//         gap = how far the lower bound falls short of the training value
//         the gap falls at least as the root of the samples, so (gap / epsilon)^2 times as many do
//         if that is at most four times as many, draw them, search once more, and stop
//
// The last search loses a small part of epsilon. Among people who are nearly equal, seeds go on
// fitting noise long after more samples have ceased to find better ones. So once a round gains less
// than epsilon on the one before, no more samples are asked for than the budget usually allows.
// Without a time limit, threads and machines change nothing.
#ifndef FAIRSEED_LIB_SELECTION_SEARCH_STOPPING_H_
#define FAIRSEED_LIB_SELECTION_SEARCH_STOPPING_H_

#include <cstdint>
#include <functional>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/estimation/budget.h"
#include "lib/selection/objective/goal.h"
#include "lib/selection/search/coverage.h"
#include "lib/selection/selection.h"

namespace fairseed {

// What fresh samples showed of the last round's seeds; empty in the first.
struct Validation {
  std::vector<NodeId> seeds;
  std::vector<double> reach;  // By group.
  double optimism = 0;        // The share of their total reach in training that did not hold up.
};

// How a method chooses seeds on one round's samples.
struct Solver {
  // Each fills a coverage that holds only the required seeds, whatever time is left.
  using Fill = std::function<void(Coverage&, const Validation&, const Control&)>;
  Fill search;
  // Simpler ways, which fit less noise. One that beats the search on the last fresh samples makes
  // the last choice in its place, and the first does if there is no time for fresh samples.
  std::vector<Fill> baselines;
  // The rest may be empty.
  Fill finish;                                // Improves the last choice.
  std::function<std::vector<NodeId>()> keep;  // People who must be among the candidates.
  // The largest relative error of any other figure that the choice depends on.
  std::function<double(const Validation&)> other_error;
  // Runs beside the last search, which draws no samples, and gets the seeds of the round before.
  std::function<void(const Selection&, const SamplePool&)> beside;
};

// The seeds in the order in which `solver` left them.
absl::StatusOr<Selection> StopAndStare(SamplePool& pool, const Judge& judge, const Solver& solver,
                                       Accuracy accuracy, const Budget& budget);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_SELECTION_SEARCH_STOPPING_H_
