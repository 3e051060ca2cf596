#include "lib/graph/graph.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

#include "lib/base/huge_pages.h"
#include "lib/graph/names.h"

namespace fairseed {
namespace {

template <typename Column>
const Column* FindByName(const std::vector<Column>& columns, std::string_view name) {
  const auto found = std::ranges::find_if(
      columns, [&](const Column& column) { return SameName(column.name, name); });
  return found == columns.end() ? nullptr : &*found;
}

}  // namespace

std::optional<NodeId> IdTable::Find(std::string_view id) const {
  const auto nodes = std::views::iota(NodeId{0}, static_cast<NodeId>(size()));
  const auto found = std::ranges::partition_point(
      nodes, [&](NodeId node) { return CanonicalLess((*this)[node], id); });
  if (found == nodes.end() || (*this)[*found] != id) return std::nullopt;
  return *found;
}

ArcId Adjacency::Find(NodeId from, NodeId to) const {
  const std::span<const NodeId> row = (*this)[from];
  return offsets[from] + (std::ranges::lower_bound(row, to) - row.begin());
}

Adjacency Transpose(const Adjacency& arcs) {
  Adjacency result;
  result.offsets.assign(arcs.offsets.size(), 0);
  for (const NodeId target : arcs.neighbors) ++result.offsets[target + 1];
  std::partial_sum(result.offsets.begin(), result.offsets.end(), result.offsets.begin());
  result.neighbors.resize(arcs.neighbors.size());
  std::vector<ArcId> next = result.offsets;
  for (NodeId source = 0; source < arcs.num_nodes(); ++source) {
    for (const NodeId target : arcs[source]) result.neighbors[next[target]++] = source;
  }
  return result;
}

Graph::Graph(Parts parts) : parts_(std::move(parts)) {
  if (directed()) in_ = Transpose(parts_.out);
  for (const auto* array : {&out().offsets, &out().neighbors, &in().offsets, &in().neighbors}) {
    PreferHugePages(array->data(), array->size() * sizeof(array->front()));
  }
}

const Attribute* Graph::FindAttribute(std::string_view name) const {
  return FindByName(parts_.attributes, name);
}

const EdgeColumn* Graph::FindEdgeColumn(std::string_view name) const {
  return FindByName(parts_.edge_columns, name);
}

size_t Graph::MemoryBytes() const {
  const size_t sides = directed() ? 2 : 1;
  size_t bytes = ids().text.size() + num_nodes() * (8 + 4 * (sides + attributes().size())) +
                 num_arcs() * 4 * (sides + edge_columns().size()) + log().MemoryBytes() +
                 backtest_log().MemoryBytes() + 8 * history().made.size() +
                 history().referred.size() + sizeof(ArcHistory::Ended) * history().ended.size();
  for (const Attribute& attribute : attributes()) {
    for (const std::string& value : attribute.values) bytes += sizeof(std::string) + value.size();
  }
  for (const auto& [name, item] : parts_.waiting)
    bytes += 128 + name.size() + sizeof(WaitingRow) * item.rows.size();
  return bytes;
}

}  // namespace fairseed
