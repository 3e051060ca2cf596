// The part of a graph that filters keep.
#ifndef FAIRSEED_LIB_IO_FILTER_H_
#define FAIRSEED_LIB_IO_FILTER_H_

#include <span>

#include "absl/status/statusor.h"
#include "lib/graph/graph.h"
#include "lib/graph/people.h"

namespace fairseed {

// The people who match every filter, and the edges among them. INVALID_ARGUMENT if there are none.
absl::StatusOr<Graph> KeepMatching(const Graph& graph, std::span<const PeopleFilter> filters);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_IO_FILTER_H_
