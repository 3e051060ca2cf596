// The steps by which an import adds its tables to ImportOptions::base.
#ifndef FAIRSEED_LIB_IO_APPEND_H_
#define FAIRSEED_LIB_IO_APPEND_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "lib/io/edge_times.h"
#include "lib/io/event_table.h"
#include "lib/io/import.h"

namespace fairseed {

// Whether the graph came from a log alone, so that everyone in a further log belongs in it.
bool IsOfLogAlone(const Graph& graph);

// Refuses events for a log that lacks its items' names.
absl::Status CheckTakesEvents(const Graph& base);

// The base with the edges and people of `added`, and the endings among their `times`, without the
// new people who are erased. Also counts those, and the new people who are in no group.
absl::StatusOr<Graph::Parts> AppendTables(const Graph::Parts& added, const EdgeTimes& times,
                                          const ImportOptions& options, ImportSummary& summary);

// Without a log, calls use the edges' probabilities, and would fail if only some edges had one.
absl::Status CheckProbabilitiesStayWhole(const Graph& base, const Graph::Parts& parts);

// Adds to `parts` what `events` has read. `name` is the table's.
absl::Status AppendEvents(EventReader events, std::string_view name, Graph::Parts& parts,
                          ImportSummary& summary);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_IO_APPEND_H_
