#include "tests/support/graphs.h"

#include <algorithm>
#include <map>
#include <utility>

namespace fairseed {

Graph TestGraph::Build() const {
  std::vector<std::map<NodeId, float>> rows(nodes);
  for (const TestEdge& edge : edges) {
    if (edge.source == edge.target) continue;
    rows[edge.source].emplace(edge.target, edge.probability);
    if (!directed) rows[edge.target].emplace(edge.source, edge.probability);
  }
  Graph::Parts parts{.directed = directed};
  EdgeColumn column{.name = std::string(kProbabilityColumn)};
  for (NodeId node = 0; node < nodes; ++node) {
    parts.ids.Append(std::to_string(node));
    for (const auto& [target, probability] : rows[node]) {
      parts.out.neighbors.push_back(target);
      column.values.push_back(probability);
    }
    parts.out.offsets.push_back(parts.out.neighbors.size());
  }
  if (!edges.empty() && edges.front().probability >= 0) parts.edge_columns.push_back(column);
  for (const std::vector<int32_t>& codes : attributes) {
    Attribute attribute{.name = {static_cast<char>('a' + parts.attributes.size())}, .codes = codes};
    for (int32_t value = 0, last = std::ranges::max(codes); value <= last; ++value) {
      attribute.values.push_back(std::to_string(value));
    }
    parts.attributes.push_back(std::move(attribute));
  }
  return Graph(std::move(parts));
}

std::vector<TestEdge> RandomEdges(size_t nodes, size_t count, Random& random) {
  std::vector<TestEdge> edges(count);
  for (TestEdge& edge : edges) {
    edge.source = random.Below(nodes);
    edge.target = random.Below(nodes);
  }
  return edges;
}

}  // namespace fairseed
