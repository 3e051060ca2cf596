// Seeds fit the noise of the sample that chose them. So the sample grows until new, independent
// samples confirm what it promised, or until it reaches a cap or the time limit.
#ifndef FAIRSEED_LIB_SELECTION_GROWTH_H_
#define FAIRSEED_LIB_SELECTION_GROWTH_H_

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/control.h"
#include "lib/selection/coverage.h"
#include "lib/selection/goal.h"
#include "lib/selection/selection.h"

namespace fairseed {

// What the last round found out; empty in the first.
struct Evidence {
  std::vector<NodeId> seeds;
  std::vector<double> reach;  // Of those seeds by group, on fresh samples.
  double optimism = 0;        // The share of their promised reach that did not hold up.
};

// For each group. They are drawn whatever the caps, as one sample may cover most of the graph.
inline constexpr int64_t kFirstSamples = 16;

// Of a pool.
struct Caps {
  double entries = 1 << 26;
  double samples = 1 << 24;
  double visits = 1 << 29;  // A sample may keep little of a long walk.
};

struct Method {
  // Fills a coverage that holds only the required seeds.
  std::function<void(Coverage&, const Evidence&)> solve;
  // Whom it chooses from. By default, ChooseCandidates; only then may there be sentinels.
  std::function<std::vector<NodeId>()> candidates;
  // Whether the sample is large enough for more than the objective; may be empty.
  std::function<bool(const Evidence&)> suffices;
  Effort effort = Effort::kStandard;
  Caps caps;
};

// The seeds in the order in which `method` left them.
absl::StatusOr<Selection> GrowAndSolve(SamplePool& pool, const Judge& judge, const Method& method,
                                       const Control& control);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_SELECTION_GROWTH_H_
