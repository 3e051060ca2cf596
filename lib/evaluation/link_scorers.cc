#include "lib/evaluation/link_scorers.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "lib/evaluation/keys.h"
#include "lib/evaluation/ties.h"

namespace fairseed {

LinkScorer CosineScorer(const NodeVectors& vectors) {
  const auto unit = std::make_shared<Eigen::MatrixXf>(Eigen::Map<const Eigen::MatrixXf>(
      vectors.values.data(), vectors.dimensions, vectors.num_nodes()));
  for (auto column : unit->colwise()) column.stableNormalize();
  return [unit](NodeId node, std::span<float> scores) {
    for (Eigen::Index other = 0; other < unit->cols(); ++other) {
      scores[other] = unit->col(other).dot(unit->col(node));
    }
  };
}

LinkScorer AdamicAdarScorer(const Graph& graph) {
  return [ties = std::make_shared<Adjacency>(Ties(graph))](NodeId node, std::span<float> scores) {
    std::ranges::fill(scores, 0.0F);
    for (const NodeId common : (*ties)[node]) {
      if (ties->degree(common) < 2) continue;
      const auto weight = static_cast<float>(1 / std::log(ties->degree(common)));
      for (const NodeId other : (*ties)[common]) scores[other] += weight;
    }
  };
}

NodeVectors RandomVectors(size_t nodes, size_t dimensions, uint64_t random_seed) {
  Random random(evaluation::Key(random_seed, evaluation::Stream::kRandomVectors));
  NodeVectors vectors{.dimensions = dimensions, .values = std::vector<float>(nodes * dimensions)};
  for (float& value : vectors.values) value = static_cast<float>(2 * random.Unit() - 1);
  return vectors;
}

std::vector<ScoredLink> LikeliestLinks(const Graph& graph, const LinkScorer& scorer, NodeId node,
                                       size_t count) {
  std::vector<float> scores(graph.num_nodes());
  scorer(node, scores);
  std::vector<bool> excluded(graph.num_nodes());
  excluded[node] = true;
  for (const NodeId other : graph.out()[node]) excluded[other] = true;
  for (const NodeId other : graph.in()[node]) excluded[other] = true;
  std::vector<ScoredLink> links;
  for (NodeId other = 0; other < graph.num_nodes(); ++other) {
    if (!excluded[other] && !std::isnan(scores[other])) links.push_back({other, scores[other]});
  }
  const auto end = links.begin() + std::min(count, links.size());
  std::ranges::partial_sort(
      links, end, {}, [](const ScoredLink& link) { return std::pair(-link.score, link.node); });
  return {links.begin(), end};
}

}  // namespace fairseed
