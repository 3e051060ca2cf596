// A social graph in compressed sparse rows, in canonical order.
#ifndef FAIRSEED_LIB_GRAPH_GRAPH_H_
#define FAIRSEED_LIB_GRAPH_GRAPH_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/graph/event_log.h"
#include "lib/graph/waiting_rows.h"

namespace fairseed {

using NodeId = uint32_t;  // A person's rank in the canonical order of ids.
using ArcId = uint32_t;   // A position in Adjacency::neighbors.

inline constexpr size_t kMaxNodes = 1'000'000'000;
inline constexpr size_t kMaxArcs = 2'000'000'000;

// The canonical order of ids and labels: shorter first, then by bytes. So "9" precedes "10".
inline bool CanonicalLess(std::string_view a, std::string_view b) {
  return a.size() != b.size() ? a.size() < b.size() : a < b;
}

// Distinct ids. Id i is text[offsets[i], offsets[i + 1]).
struct IdTable {
  std::string text;
  std::vector<uint64_t> offsets = {0};

  size_t size() const { return offsets.size() - 1; }
  std::string_view operator[](NodeId node) const {
    return std::string_view(text).substr(offsets[node], offsets[node + 1] - offsets[node]);
  }
  void Append(std::string_view id) {
    text += id;
    offsets.push_back(text.size());
  }
  // They must be in canonical order, as a graph's are.
  std::optional<NodeId> Find(std::string_view id) const;
};

// Node v's arcs are [offsets[v], offsets[v + 1]), by ascending neighbor, with no loop or repeat.
struct Adjacency {
  std::vector<ArcId> offsets = {0};
  std::vector<NodeId> neighbors;

  size_t num_nodes() const { return offsets.size() - 1; }
  uint32_t degree(NodeId node) const { return offsets[node + 1] - offsets[node]; }
  std::span<const NodeId> operator[](NodeId node) const {
    return {neighbors.data() + offsets[node], degree(node)};
  }
  // The arc must exist.
  ArcId Find(NodeId from, NodeId to) const;
};

// The same arcs, each turned around.
Adjacency Transpose(const Adjacency& arcs);

// A property of people, such as their age group.
struct Attribute {
  static constexpr int32_t kBlank = -1;

  std::string name;
  // Distinct, each held by someone, and in canonical order once letter case is folded.
  std::vector<std::string> values;
  std::vector<int32_t> codes;  // For each node, an index into `values`, or kBlank.
};

// A number on each arc of Graph::out(); NaN where it is not known.
struct EdgeColumn {
  std::string name;  // Lower case.
  std::vector<float> values;
};

// The edge columns that mean something to the product.
inline constexpr std::string_view kProbabilityColumn = "probability";
inline constexpr std::string_view kSharesColumn = "shares";
inline constexpr std::string_view kExposuresColumn = "exposures";
inline constexpr std::string_view kWeightColumn = "weight";

// When arcs were made, and those that are gone. Times are as in an EventLog. The two arcs of an
// undirected edge have the same history.
struct ArcHistory {
  static constexpr int64_t kAlways = INT64_MIN;  // For a time of making that is not known.

  struct Ended {
    NodeId source;
    NodeId target;
    int64_t made;
    int64_t ended;

    auto operator<=>(const Ended&) const = default;
  };

  std::vector<int64_t> made;  // By arc of Graph::out(); empty if no time is known.
  // By arc: 1 if the edge table lacks it, and only a referral in the log shows it. Empty if none
  // is.
  std::vector<uint8_t> referred;
  // Ascending, at most one for a source and a target, and none of them an arc of Graph::out().
  std::vector<Ended> ended;

  bool IsReferred(ArcId arc) const { return !referred.empty() && referred[arc] != 0; }
  bool operator==(const ArcHistory&) const = default;
};

// Immutable, and so thread-safe. An arc u -> v means that u influences v. An undirected edge is
// two arcs that carry the same column values.
class Graph {
 public:
  struct Parts {
    IdTable ids;
    bool directed = false;
    Adjacency out;
    std::vector<Attribute> attributes;     // By name, in canonical order.
    std::vector<EdgeColumn> edge_columns;  // By name, in canonical order.
    EventLog log;                          // May be empty.
    EventLog backtest_log;                 // Other items, to test on what `log` teaches.
    // Each referral of `log` runs along an arc of `out`, or along one that has ended since.
    ArcHistory history;
    WaitingRows waiting;
  };

  // `parts` must satisfy the invariants stated above.
  explicit Graph(Parts parts);

  size_t num_nodes() const { return parts_.ids.size(); }
  size_t num_arcs() const { return parts_.out.neighbors.size(); }
  size_t num_edges() const { return directed() ? num_arcs() : num_arcs() / 2; }
  bool directed() const { return parts_.directed; }
  const IdTable& ids() const { return parts_.ids; }
  const Adjacency& out() const { return parts_.out; }
  const Adjacency& in() const { return directed() ? in_ : parts_.out; }
  const std::vector<Attribute>& attributes() const { return parts_.attributes; }
  const std::vector<EdgeColumn>& edge_columns() const { return parts_.edge_columns; }
  const EventLog& log() const { return parts_.log; }
  const EventLog& backtest_log() const { return parts_.backtest_log; }
  const ArcHistory& history() const { return parts_.history; }
  const Parts& parts() const { return parts_; }

  Graph WithLogs(EventLog log, EventLog backtest_log = {}) && {
    parts_.log = std::move(log);
    parts_.backtest_log = std::move(backtest_log);
    return std::move(*this);
  }

  // Null if there is none. Names match in any letter case and normal form.
  const Attribute* FindAttribute(std::string_view name) const;
  const EdgeColumn* FindEdgeColumn(std::string_view name) const;

  // Calls visit(source, target, arc of out()) once for each edge; if undirected, from its lower
  // end.
  template <typename Visit>
  void ForEachEdge(const Visit& visit) const {
    for (NodeId node = 0; node < num_nodes(); ++node) {
      for (ArcId arc = out().offsets[node]; arc < out().offsets[node + 1]; ++arc) {
        if (directed() || node < out().neighbors[arc]) visit(node, out().neighbors[arc], arc);
      }
    }
  }

  // Calls visit(position in out(), position in in()) for each arc. The arcs into one node come in
  // the order in which in() lists them.
  template <typename Visit>
  void ForEachArc(const Visit& visit) const {
    std::vector<ArcId> next = in().offsets;
    for (ArcId arc = 0; arc < num_arcs(); ++arc) visit(arc, next[out().neighbors[arc]]++);
  }

  size_t MemoryBytes() const;

 private:
  Parts parts_;
  Adjacency in_;  // Empty if the graph is undirected.
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_GRAPH_GRAPH_H_
