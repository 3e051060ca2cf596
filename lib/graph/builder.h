// Turns rows in any order into the canonical graph, in O(m log(degree) + n log n).
#ifndef FAIRSEED_LIB_GRAPH_BUILDER_H_
#define FAIRSEED_LIB_GRAPH_BUILDER_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/graph/graph.h"

namespace fairseed {

// What the row "a, b" means.
enum class Direction {
  kUndirected,  // Each influences the other.
  kInfluences,  // a influences b.
  kFollows,     // a follows b, so b influences a.
};

// What was done with rows that are not simply one more edge.
struct EdgeCounts {
  int64_t self_loops = 0;  // Dropped; the person stays.
  int64_t repeats = 0;     // Rows that repeat an earlier source and target; merged.
  int64_t both_ways = 0;   // Undirected only: pairs listed as "a, b" and as "b, a"; merged.
};

// Rows of one edge are merged: shares, exposures and weights add up, probabilities must agree, and
// other columns are averaged. If an undirected edge has the same rows as "a, b" and as "b, a", one
// listing mirrors the other and is not counted.
class GraphBuilder {
 public:
  explicit GraphBuilder(Direction direction) : direction_(direction) {}

  // Adds a person if they are new. Until Build, people are numbered in order of appearance.
  NodeId Intern(std::string_view id);
  // Intern for many ids, with their cache misses overlapped.
  std::vector<NodeId> InternAll(std::span<const std::string_view> ids);
  std::optional<NodeId> Find(std::string_view id) const;
  const IdTable& ids() const { return ids_; }

  void AddEdge(NodeId source, NodeId target) { rows_.emplace_back(source, target); }
  size_t num_rows() const { return rows_.size(); }

  // One value for each call of AddEdge.
  void AddEdgeColumn(EdgeColumn column) { columns_.push_back(std::move(column)); }
  // Codes by Intern's numbers; people beyond their end are blank.
  void AddAttribute(Attribute attribute) { attributes_.push_back(std::move(attribute)); }

  // `place` names the i-th call of AddEdge in a message, as in "edges.csv line 7".
  using RowPlace = std::function<std::string(size_t row)>;
  absl::StatusOr<Graph> Build(const RowPlace& place = nullptr, EdgeCounts* counts = nullptr) &&;

 private:
  // Of an open-addressed table. A hash map of strings is larger and hides where a long id's bytes
  // are, so that they cannot be fetched ahead; those cache misses would be most of an import.
  struct Slot {
    static constexpr NodeId kFree = ~NodeId{0};

    uint64_t key = 0;  // An id of up to 8 bytes; else 24 bits of its hash, and its place in ids_.
    uint32_t size = 0;
    NodeId number = kFree;
  };

  // The slot that holds `id`, or the free one where it belongs.
  size_t Probe(std::string_view id, uint64_t hash) const;
  NodeId Insert(std::string_view id, uint64_t hash);
  void MakeRoom(size_t more);

  Direction direction_;
  IdTable ids_;                                      // In order of appearance.
  std::vector<Slot> slots_ = std::vector<Slot>(16);  // A power of two, at most half in use.
  std::vector<std::pair<NodeId, NodeId>> rows_;
  std::vector<EdgeColumn> columns_;
  std::vector<Attribute> attributes_;
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_GRAPH_BUILDER_H_
