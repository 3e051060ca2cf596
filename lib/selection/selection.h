// What the methods that sample return.
#ifndef FAIRSEED_LIB_SELECTION_SELECTION_H_
#define FAIRSEED_LIB_SELECTION_SELECTION_H_

#include <cstdint>
#include <vector>

#include "lib/graph/graph.h"

namespace fairseed {

struct Selection {
  // Distinct: the required ones, the sentinels, and then each who adds the most to those before.
  std::vector<NodeId> seeds;
  std::vector<double> reach;  // By group, on the sample that chose them, and so a little too high.
  std::vector<std::vector<NodeId>> frontier;  // If asked for; from the most reach to the most fair.

  std::vector<std::vector<NodeId>> cheaper;  // One for each of any lower budgets.

  std::vector<NodeId> sentinels;  // The seeds that were fixed early; see sentinel.h.

  // If there were previous seeds: plans that depart from them more and more. `seeds` ignore them.
  std::vector<std::vector<NodeId>> departures;

  int64_t samples = 0;     // The reverse-reachable sets that the last round held.
  int64_t per_group = 0;   // How many independent ones they are worth, on average for each group.
  bool confirmed = false;  // False if a cap on the samples, or the time limit, came first.
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_SELECTION_SELECTION_H_
