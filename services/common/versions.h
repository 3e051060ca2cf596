// A version rises whenever the same request would give another answer. Step keys hold it, so
// stored results of the old algorithm are not reused, and workers refuse any but their own.
#ifndef FAIRSEED_SERVICES_COMMON_VERSIONS_H_
#define FAIRSEED_SERVICES_COMMON_VERSIONS_H_

#include "lib/embedding/options.h"

namespace fairseed {

// The second term rises when the vectors stay the same but other runs fail, as diverged ones do,
// and when learning from a log or inferring groups changes.
inline constexpr int kTrainerVersion = kEmbeddingAlgorithmVersion + 4;
inline constexpr int kSelectorVersion = 9;
inline constexpr int kSimulatorVersion = 10;  // Covers the stopping rule and the intervals too.

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_COMMON_VERSIONS_H_
