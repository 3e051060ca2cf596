// Tests seeds on samples that did not choose them.
#ifndef FAIRSEED_LIB_SELECTION_SEARCH_VALIDATION_H_
#define FAIRSEED_LIB_SELECTION_SEARCH_VALIDATION_H_

#include <vector>

#include "lib/selection/objective/goal.h"
#include "lib/selection/search/sample_pool.h"
#include "lib/selection/selection.h"

namespace fairseed {

// A hit is a sample that holds a seed, and the seeds' promise is their objective on the samples
// that chose them. Fresh samples confirm seeds if each figure that matters rests on enough hits
// among them, and the objective falls short of its promise by no more than a share.
// The figures that matter are the total, and the reach of each group that the goal depends on.
double HitsNeeded(const Judge& judge, Effort effort);
// The least that will do once the samples have taken CostlyWork, this many times.
double FewestHits(const Judge& judge, Effort effort, double times_costly);
double ShortfallAllowed(double hits, Effort effort);

struct Validation {
  std::vector<double> reach;  // By group.
  double hits = 0;            // The fewest of any figure that matters, as independent samples.
  double shortfall = 0;       // Of the objective, as a share of its promise.
  double optimism = 0;        // The same for the total, and at least 0.
};

// `promised` is the seeds' reach on the samples that chose them, and `fresh` their hits on others.
Validation Validate(const SamplePool& pool, const Judge& judge, std::vector<double> promised,
                    const std::vector<Hits>& fresh);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_SELECTION_SEARCH_VALIDATION_H_
