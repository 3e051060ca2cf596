// Chooses seeds on reverse-reachable samples. Seeds fit the noise of the sample that chose them,
// so the sample grows until new, independent samples confirm the value that it promised, or until
// it reaches a cap on memory. The result does not depend on the number of threads.
#ifndef FAIRSEED_LIB_SELECTION_OPTIMIZER_H_
#define FAIRSEED_LIB_SELECTION_OPTIMIZER_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/control.h"
#include "lib/base/random.h"
#include "lib/diffusion/network.h"
#include "lib/graph/groups.h"

namespace fairseed {

struct OptimizerOptions {
  size_t k = 1;  // 1 to the number of nodes.
  uint64_t random_seed = kDefaultRandomSeed;
};

struct Selection {
  std::vector<NodeId> seeds;  // Distinct; each adds the most to those before it.
  int64_t samples = 0;
  bool confirmed = false;  // False if the cap came first.
};

// The maximin objective of maximin.h.
absl::StatusOr<Selection> Optimize(const Network& reverse, const Groups& groups,
                                   const OptimizerOptions& options, const Control& control = {});

// The most total reach, with no regard to groups (Kempe et al. 2003).
absl::StatusOr<Selection> Greedy(const Network& reverse, const OptimizerOptions& options,
                                 const Control& control = {});

}  // namespace fairseed

#endif  // FAIRSEED_LIB_SELECTION_OPTIMIZER_H_
