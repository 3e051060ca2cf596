// Decides how many samples a selection needs, by stop-and-stare (Nguyen, Thai and Dinh 2016).
//
// Seeds fit the noise of the sample that chose them, so it overrates them. Each round therefore
// solves on the samples so far, and then draws more, on which those seeds are tested. It ends when
// the two estimates agree (validation.h), or at a cap or the time limit. Without a time limit,
// threads and machines change nothing.
#ifndef FAIRSEED_LIB_SELECTION_SEARCH_GROWTH_H_
#define FAIRSEED_LIB_SELECTION_SEARCH_GROWTH_H_

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/control.h"
#include "lib/selection/objective/goal.h"
#include "lib/selection/search/coverage.h"
#include "lib/selection/selection.h"

namespace fairseed {

// What the last round found out; empty in the first.
struct Evidence {
  std::vector<NodeId> seeds;
  std::vector<double> reach;  // Of those seeds by group, on fresh samples.
  double optimism = 0;        // The share of their estimated reach that did not hold up.
  bool last_round = false;    // Whether the coming round is known to be the last.
};

// How many samples each group starts with. They are drawn whatever the caps, as one sample may
// cover most of the graph.
inline constexpr int64_t kFirstSamples = 16;

// A pool that would pass one of these stops growing, and its seeds are returned unconfirmed.
struct Caps {
  double entries = 1 << 26;  // The people in all samples: 256 MiB, at 4 bytes each.
  double samples = 1 << 24;  // Another 256 MiB, at 16 bytes each in a Coverage.
  double visits = 1 << 29;   // People visited, as a sample may keep little of a long walk.
};

// How a method chooses seeds on one round's samples.
struct Solver {
  // Fills a coverage that holds only the required seeds, whatever time the control leaves.
  std::function<void(Coverage&, const Evidence&, const Control&)> solve;
  // People who must be among the candidates; may be empty.
  std::function<std::vector<NodeId>()> keep;
  // Whether the sample is large enough for more than the objective; may be empty.
  std::function<bool(const Evidence&)> suffices;
  Effort effort = Effort::kStandard;
  Caps caps;
};

// The seeds in the order in which `solver` left them.
absl::StatusOr<Selection> StopAndStare(SamplePool& pool, const Judge& judge, const Solver& solver,
                                       const Control& control);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_SELECTION_SEARCH_GROWTH_H_
