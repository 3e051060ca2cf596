#include "lib/io/filter.h"

#include <utility>
#include <vector>

#include "lib/base/errors.h"
#include "lib/base/status_macros.h"
#include "lib/graph/history.h"
#include "lib/graph/log_events.h"

namespace fairseed {
namespace {

// Without the values that none of `people` holds.
Attribute Restrict(const Attribute& attribute, std::span<const NodeId> people) {
  Attribute result{.name = attribute.name, .values = attribute.values};
  for (const NodeId person : people) result.codes.push_back(attribute.codes[person]);
  DropUnusedValues(result.values, result.codes);
  return result;
}

// `rank` is kNoOne for those who go.
EventLog Restrict(const EventLog& log, std::span<const NodeId> rank) {
  EventLog result{.categories = log.categories};
  const LogEvents events(log, rank);
  for (size_t item = 0; item < log.num_items(); ++item) {
    for (uint32_t i = log.offsets[item]; i < log.offsets[item + 1]; ++i) {
      if (rank[log.people[i]] != EventLog::kNoOne) AppendEvent(events[i], result);
    }
    result.EndItem();
    if (result.category_of.size() == result.num_items()) continue;
    result.category_of.push_back(log.category(item));
    if (!log.items.empty()) result.items.push_back(log.items[item]);
  }
  Compact(result);
  return result;
}

}  // namespace

Graph Subgraph(const Graph& graph, const std::vector<bool>& kept) {
  Graph::Parts parts{.directed = graph.directed(), .waiting = graph.parts().waiting};
  std::vector<NodeId> people;
  std::vector<NodeId> rank(kept.size(), EventLog::kNoOne);
  for (NodeId node = 0; node < kept.size(); ++node) {
    if (!kept[node]) continue;
    rank[node] = people.size();
    people.push_back(node);
    parts.ids.Append(graph.ids()[node]);
  }
  parts.log = Restrict(graph.log(), rank);
  parts.backtest_log = Restrict(graph.backtest_log(), rank);
  for (const Attribute& attribute : graph.attributes()) {
    parts.attributes.push_back(Restrict(attribute, people));
  }
  const std::vector<EdgeColumn>& columns = graph.edge_columns();
  for (const EdgeColumn& column : columns) parts.edge_columns.push_back({.name = column.name});
  const ArcHistory& history = graph.history();
  const auto& [offsets, neighbors] = graph.out();
  for (const NodeId node : people) {
    for (ArcId arc = offsets[node]; arc < offsets[node + 1]; ++arc) {
      if (!kept[neighbors[arc]]) continue;
      parts.out.neighbors.push_back(rank[neighbors[arc]]);
      if (!history.made.empty()) parts.history.made.push_back(history.made[arc]);
      if (!history.referred.empty()) parts.history.referred.push_back(history.referred[arc]);
      for (size_t c = 0; c < columns.size(); ++c) {
        parts.edge_columns[c].values.push_back(columns[c].values[arc]);
      }
    }
    parts.out.offsets.push_back(parts.out.neighbors.size());
  }
  for (const auto& [source, target, made, ended] : history.ended) {
    if (kept[source] && kept[target])
      parts.history.ended.push_back({rank[source], rank[target], made, ended});
  }
  Compact(parts.history);
  return Graph(std::move(parts));
}

EventLog WithoutOutsiders(const EventLog& log, std::span<const uint64_t> marks) {
  EventLog rest = log;
  rest.outsider_marks.clear();
  const LogEvents events(log);
  for (size_t i = 0; i < log.size(); ++i) {
    for (const uint64_t mark : events[i].outsider_marks) {
      if (std::ranges::binary_search(marks, mark)) {
        --rest.outsiders[i];
      } else {
        rest.outsider_marks.push_back(mark);
      }
    }
  }
  Compact(rest);
  return rest;
}

absl::StatusOr<Graph> KeepMatching(const Graph& graph, std::span<const PeopleFilter> filters) {
  FS_ASSIGN_OR_RETURN(const std::vector<bool> kept, MatchingAll(graph, filters));
  Graph part = Subgraph(graph, kept);
  if (part.num_nodes() == 0) return InvalidArgument("no one matches every ", OptionName("keep"));
  if (part.num_arcs() == 0) {
    return InvalidArgument("there is no edge among the people whom ", OptionName("keep"),
                           " leaves");
  }
  return part;
}

}  // namespace fairseed
