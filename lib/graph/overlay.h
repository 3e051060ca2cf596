// Lays one graph over another: a day's rows over a stored graph, or stored changes over their base.
//
// *Changes* have the form of a graph, and hold only the people, arcs and events that differ. In
// their attributes a blank stands for no change, and the value "" for a change to blank. They have
// all the waiting rows. Each function takes time in proportion to the two graphs, which must agree
// on being directed.
#ifndef FAIRSEED_LIB_GRAPH_OVERLAY_H_
#define FAIRSEED_LIB_GRAPH_OVERLAY_H_

#include <optional>
#include <vector>

#include "lib/graph/event_log.h"
#include "lib/graph/graph.h"

namespace fairseed {

// The changes `above`, applied to a graph or to earlier changes. This is associative. Apply
// WithBlanks to a result that is a whole graph.
Graph::Parts Overlay(const Graph::Parts& below, const Graph::Parts& above);

// The same for new rows, which may be late or repeated. So an edge's times are those that both tell
// together, and a missing value of an edge changes nothing. Labels keep their spelling, and items
// their category.
Graph::Parts WithRows(const Graph::Parts& below, const Graph::Parts& rows);
// For two logs of the same people.
EventLog WithRows(const EventLog& below, const EventLog& rows);

Graph::Parts WithBlanks(Graph::Parts parts);

// Each of `ids`' place among `all`; nothing if one is missing.
std::optional<std::vector<NodeId>> PlacesAmong(const IdTable& ids, const IdTable& all);

// The changes whose Overlay on `before` is `after`, which came from it by WithRows. Nothing if
// a person or an arc has been taken out since.
std::optional<Graph::Parts> ChangesBetween(const Graph& before, const Graph& after);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_GRAPH_OVERLAY_H_
