#include "lib/io/append.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "lib/base/errors.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "lib/graph/history.h"
#include "lib/graph/overlay.h"
#include "lib/io/filter.h"
#include "lib/io/limits.h"
#include "lib/io/node_table.h"

namespace fairseed {

bool IsOfLogAlone(const Graph& graph) {
  const ArcHistory& history = graph.history();
  if (!graph.attributes().empty() ||
      std::cmp_less(std::ranges::count(history.referred, 1), graph.num_arcs()))
    return false;
  std::vector<bool> in_log(graph.num_nodes());
  for (const NodeId person : graph.log().people) in_log[person] = true;
  return std::ranges::find(in_log, false) == in_log.end();
}

absl::Status CheckTakesEvents(const Graph& base) {
  if (base.log().empty() || !base.log().items.empty()) return absl::OkStatus();
  return InvalidArgument(
      "this graph was stored by an earlier release, which did not keep the names of the log's "
      "items; upload it whole once more, and then append");
}

absl::StatusOr<Graph::Parts> AppendTables(const Graph::Parts& added, const EdgeTimes& times,
                                          const ImportOptions& options, ImportSummary& summary) {
  const Graph& base = *options.base;
  FS_ASSIGN_OR_RETURN(const Graph::Parts endings, times.LoneEndings(added.ids));
  Graph::Parts rows = WithRows(added, endings);
  std::vector<bool> kept(rows.ids.size(), true);
  std::vector<std::string_view> ungrouped;
  for (NodeId node = 0; node < kept.size(); ++node) {
    const std::string_view id = rows.ids[node];
    if (base.ids().Find(id)) continue;
    kept[node] = !(options.is_erased && options.is_erased(id));
    summary.erased += !kept[node];
    const auto lists = [&](const Attribute& attribute) { return attribute.codes[node] >= 0; };
    if (kept[node] && !base.attributes().empty() && std::ranges::none_of(rows.attributes, lists))
      ungrouped.push_back(id);
  }
  summary.only_in_edges = SummarizeIds(std::move(ungrouped));
  if (summary.erased > 0) rows = Subgraph(Graph(std::move(rows)), kept).parts();
  // An edge that these rows end and make again is a new one.
  FS_ASSIGN_OR_RETURN(const Graph::Parts of_base, times.LoneEndings(IdTable()));
  Graph::Parts parts =
      WithBlanks(of_base.ids.size() == 0 ? WithRows(base.parts(), rows)
                                         : WithRows(WithRows(base.parts(), of_base), rows));
  if (parts.ids.size() > kMaxNodes || parts.out.neighbors.size() > kMaxArcs / (1 + parts.directed))
    return InvalidArgument("with these rows the graph is too large: the limit is ", kMaxNodes,
                           " people, and as many edges");
  return parts;
}

absl::Status CheckProbabilitiesStayWhole(const Graph& base, const Graph::Parts& parts) {
  const auto has_gaps = [](const Graph::Parts& graph) {
    return std::ranges::any_of(graph.edge_columns, [](const EdgeColumn& column) {
      return column.name == kProbabilityColumn &&
             std::ranges::any_of(column.values, [](float p) { return std::isnan(p); });
    });
  };
  if (!parts.log.empty() || !has_gaps(parts) || has_gaps(base.parts())) return absl::OkStatus();
  return InvalidArgument(
      "with these rows only some of the graph's edges would have a probability; give one for every "
      "edge, or for none");
}

absl::Status AppendEvents(EventReader events, std::string_view name, Graph::Parts& parts,
                          ImportSummary& summary) {
  for (const std::string& item : parts.backtest_log.items) {
    if (events.items().Find(item)) {
      return InvalidArgument("the item ", Quoted(item), " of ", name,
                             " is in the graph's backtest log, which is never learned from");
    }
  }
  FS_ASSIGN_OR_RETURN(const EventLog rows,
                      std::move(events).Finish(parts.ids, parts.log, parts.waiting, name,
                                               summary.log, summary.notes));
  parts.log = WithRows(parts.log, rows);
  if (parts.log.size() <= kMaxEvents && parts.log.categories.size() <= kMaxCategories)
    return absl::OkStatus();
  return InvalidArgument("with ", name, " the log would pass a limit: it may have ", kMaxEvents,
                         " events and ", kMaxCategories, " categories");
}

}  // namespace fairseed
