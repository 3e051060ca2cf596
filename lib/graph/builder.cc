#include "lib/graph/builder.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <numeric>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "lib/base/status_macros.h"

namespace fairseed {
namespace {

using Rows = std::vector<std::pair<NodeId, NodeId>>;

// A row, filed under one of its ends.
struct Entry {
  NodeId other;
  uint32_t row;

  auto operator<=>(const Entry&) const = default;
};

// Appends one value to each of `merged` for the rows of one edge: `forth` in one direction, and the
// rest in the other.
absl::Status MergeValues(const std::vector<EdgeColumn>& columns, std::span<Entry> rows,
                         size_t forth, const GraphBuilder::RowPlace& place,
                         std::vector<EdgeColumn>& merged) {
  // Sorting by value makes the sums independent of the order of rows.
  const auto by_values = [&](Entry a, Entry b) {
    for (const EdgeColumn& column : columns) {
      const auto x = std::bit_cast<uint32_t>(column.values[a.row]);
      const auto y = std::bit_cast<uint32_t>(column.values[b.row]);
      if (x != y) return x < y;
    }
    return false;
  };
  if (rows.size() > 1) {
    std::ranges::sort(rows.first(forth), by_values);
    std::ranges::sort(rows.subspan(forth), by_values);
    const auto same = [&](Entry a, Entry b) { return !by_values(a, b) && !by_values(b, a); };
    const bool mirrored = std::ranges::equal(rows.first(forth), rows.subspan(forth), same);
    if (mirrored) rows = rows.first(forth);
    std::ranges::sort(rows, by_values);
  }

  for (size_t c = 0; c < columns.size(); ++c) {
    const auto& [name, values] = columns[c];
    double sum = 0;
    int known = 0;
    uint32_t previous = 0;
    for (const Entry entry : rows) {
      const float value = values[entry.row];
      if (std::isnan(value)) continue;
      if (known > 0 && name == kProbabilityColumn && value != values[previous]) {
        return absl::InvalidArgumentError(absl::StrCat(
            "two probabilities for one edge: ", values[previous], " at ", place(previous), " and ",
            value, " at ", place(entry.row),
            "; if these are its two directions, the direction is influences or follows"));
      }
      sum += value;
      ++known;
      previous = entry.row;
    }
    const bool adds = name == kSharesColumn || name == kExposuresColumn || name == kWeightColumn;
    const double value = adds ? std::clamp<double>(sum, -FLT_MAX, FLT_MAX) : sum / known;
    merged[c].values.push_back(known == 0 ? NAN : static_cast<float>(value));
  }
  return absl::OkStatus();
}

// Keeps one arc for each edge. An undirected edge goes from its lower end to its higher.
absl::Status MergeRows(const Rows& rows, const std::vector<EdgeColumn>& columns,
                       const GraphBuilder::RowPlace& place, Graph::Parts& parts,
                       EdgeCounts& counts) {
  const auto ends = [&](uint32_t row) {
    const auto [a, b] = rows[row];
    return parts.directed || a < b ? std::pair(a, b) : std::pair(b, a);
  };
  std::vector<uint32_t> next(parts.ids.size() + 1);
  for (uint32_t row = 0; row < rows.size(); ++row) ++next[ends(row).first + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<Entry> entries(rows.size());
  for (uint32_t row = 0; row < rows.size(); ++row) {
    const auto [node, other] = ends(row);
    entries[next[node]++] = {other, row};
  }

  parts.out.neighbors.reserve(rows.size());
  auto begin = entries.begin();
  for (NodeId node = 0; node < parts.ids.size(); ++node) {
    const auto node_end = entries.begin() + next[node];
    std::sort(begin, node_end);
    while (begin != node_end) {
      const NodeId other = begin->other;
      const std::span<Entry> edge(
          begin, std::find_if(begin, node_end, [&](Entry entry) { return entry.other != other; }));
      begin += std::ssize(edge);
      if (other == node) {
        counts.self_loops += std::ssize(edge);
        continue;
      }
      size_t forth = edge.size();
      if (edge.size() > 1) {
        const NodeId source = rows[edge[0].row].first;
        forth -= std::ranges::partition(edge, [&](Entry entry) {
                   return rows[entry.row].first == source;
                 }).size();
        const bool both_ways = forth < edge.size();
        counts.both_ways += both_ways;
        counts.repeats += std::ssize(edge) - 1 - both_ways;
      }
      parts.out.neighbors.push_back(other);
      if (!columns.empty()) {
        FS_RETURN_IF_ERROR(MergeValues(columns, edge, forth, place, parts.edge_columns));
      }
    }
    parts.out.offsets.push_back(parts.out.neighbors.size());
  }
  return absl::OkStatus();
}

// Adds the reverse of each arc. Arcs lead upward, so every list comes out ascending.
void Symmetrize(Graph::Parts& parts) {
  const Adjacency half = std::exchange(parts.out, {});
  Adjacency& full = parts.out;
  full.offsets.assign(half.offsets.size(), 0);
  for (NodeId node = 0; node < half.num_nodes(); ++node) full.offsets[node + 1] = half.degree(node);
  for (const NodeId other : half.neighbors) ++full.offsets[other + 1];
  std::partial_sum(full.offsets.begin(), full.offsets.end(), full.offsets.begin());

  const auto for_each_edge = [&](const auto& place) {
    std::vector<ArcId> next = full.offsets;
    for (NodeId node = 0; node < half.num_nodes(); ++node) {
      for (ArcId edge = half.offsets[node]; edge < half.offsets[node + 1]; ++edge) {
        place(node, edge, next[node]++, next[half.neighbors[edge]]++);
      }
    }
  };
  full.neighbors.resize(2 * half.neighbors.size());
  for_each_edge([&](NodeId node, ArcId edge, ArcId up, ArcId down) {
    full.neighbors[up] = half.neighbors[edge];
    full.neighbors[down] = node;
  });
  for (EdgeColumn& column : parts.edge_columns) {
    std::vector<float> values(full.neighbors.size());
    for_each_edge([&](NodeId, ArcId edge, ArcId up, ArcId down) {
      values[up] = values[down] = column.values[edge];
    });
    column.values = std::move(values);
  }
}

template <typename Column>
void SortByName(std::vector<Column>& columns) {
  std::ranges::sort(columns, [](const Column& a, const Column& b) {
    return CanonicalLess(absl::AsciiStrToLower(a.name), absl::AsciiStrToLower(b.name));
  });
}

}  // namespace

absl::StatusOr<Graph> GraphBuilder::Build(const RowPlace& place, EdgeCounts* counts) && {
  if (people_.ids().size() > kMaxNodes || rows_.size() > kMaxArcs / 2) {
    return absl::InvalidArgumentError(absl::StrCat("the graph is too large: the limits are ",
                                                   kMaxNodes, " people and ", kMaxArcs / 2,
                                                   " edges"));
  }
  Graph::Parts parts{.directed = direction_ != Direction::kUndirected};
  const std::vector<NodeId> rank = std::move(people_).Sort(parts.ids);
  for (auto& [source, target] : rows_) {
    source = rank[source];
    target = rank[target];
    if (direction_ == Direction::kFollows) std::swap(source, target);
  }

  SortByName(columns_);
  for (const EdgeColumn& column : columns_) parts.edge_columns.push_back({.name = column.name});
  EdgeCounts counted;
  const RowPlace by_number = [](size_t row) { return absl::StrCat("edge ", row + 1); };
  FS_RETURN_IF_ERROR(
      MergeRows(std::exchange(rows_, {}), columns_, place ? place : by_number, parts, counted));
  if (counts != nullptr) *counts = counted;
  if (!parts.directed) Symmetrize(parts);

  SortByName(attributes_);
  for (Attribute& attribute : attributes_) {
    std::vector<int32_t> codes(rank.size(), Attribute::kBlank);
    for (size_t i = 0; i < attribute.codes.size(); ++i) codes[rank[i]] = attribute.codes[i];
    attribute.codes = std::move(codes);
  }
  parts.attributes = std::move(attributes_);
  return Graph(std::move(parts));
}

}  // namespace fairseed
