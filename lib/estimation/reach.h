// Reach in total and in each group, and the gap between groups.
#ifndef FAIRSEED_LIB_ESTIMATION_REACH_H_
#define FAIRSEED_LIB_ESTIMATION_REACH_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "lib/estimation/disparity.h"
#include "lib/graph/groups.h"
#include "lib/sampling/tally.h"

namespace fairseed {

// Shares of people, seeds included. The disparity is among the groups that steer.
struct Reach : Disparity {
  Estimate total;
  std::vector<Estimate> groups;
  // The gap within single cascades: its 5th, 50th and 95th percentile. Empty if there is one group.
  std::vector<double> cascade_gaps;

  Tally traced;     // Of the first cascades, with the detail that was asked for.
  Tally campaigns;  // Of single campaigns, `singly`, if those were asked for.

  Flow flow = Flow::kForward;
  int64_t samples = 0;
  bool converged = false;  // Whether the intervals are as narrow as was wanted.
  bool time_limited = false;
};

// Each interval fails with probability `error`, whatever the number of samples. Cascades may
// have a `ceiling`, which is SampleSource::Ceiling.
Reach Summarize(const Tally& tally, Flow flow, const Groups& groups, double error,
                double ceiling = 1);

// By node, from a tally `by_person`. Those who were `reached` before have 1.
std::vector<float> ChancesOf(const Tally& tally, size_t nodes, std::span<const NodeId> reached);

// What would go unreached without each seed, from a tally `by_seed`: a share of the audience for
// each, or if it was traced `in_groups`, of each group.
std::vector<double> ContributionsOf(const Tally& traced, const Groups& groups, bool in_groups);

// Reach::cascade_gaps of a forward tally.
std::vector<double> GapPercentiles(const Tally& tally);

// The variance of `count / size` over the samples.
double Variance(const Moments& count, int64_t samples, size_t size);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_ESTIMATION_REACH_H_
