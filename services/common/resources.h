// What this process may use, and what a step needs.
#ifndef FAIRSEED_SERVICES_COMMON_RESOURCES_H_
#define FAIRSEED_SERVICES_COMMON_RESOURCES_H_

#include <cstddef>
#include <memory>

#include "absl/status/status.h"
#include "lib/embedding/options.h"
#include "lib/graph/graph.h"

namespace fairseed {

// The container's limit, or else the machine's memory.
size_t MemoryLimit();

// Limits the process's parallel work to `threads` while the result lives. 0 means the container's
// CPU limit, rounded up, or else all cores.
std::shared_ptr<void> LimitThreads(int threads);
size_t ThreadLimit();

// Bytes, with the graph's own. A selection also has its samples, of up to kSamplePoolBytes.
size_t SamplingBytes(const Graph& graph);
size_t TrainingBytes(const Graph& graph, const TrainOptions& options);
inline constexpr size_t kSamplePoolBytes = size_t{1200} << 20;

// kTooLarge if not.
absl::Status CheckFits(size_t bytes, size_t limit);

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_COMMON_RESOURCES_H_
