#include "lib/selection/certificate/verifier.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "lib/base/huge_pages.h"
#include "lib/base/portable_math.h"
#include "lib/base/status_macros.h"
#include "lib/sampling/walk_sums.h"
#include "lib/selection/certificate/collect.h"

namespace fairseed {

double VerifiedBound(const SamplePool& pool, const Witness& witness, double hits, double risk) {
  double outright = 0;
  std::vector<double> by_node = HugeVector<double>(pool.groups().num_nodes());
  for (const SampleBlock& block : pool.blocks()) {
    for (size_t j = 0; j < block.size(); ++j) {
      const double y = std::clamp(witness(block[j]), 0.0, 1.0);
      outright += 1 - y;
      for (const NodeId node : block[j]) by_node[node] += y;
    }
  }
  std::vector<NodeId> nodes;
  std::vector<double> scores;
  for (NodeId node = 0; node < by_node.size(); ++node) {
    if (by_node[node] == 0) continue;
    nodes.push_back(node);
    scores.push_back(by_node[node]);
  }
  const double most_hits = outright + MostCollected(pool.rules(), nodes, scores).bound;

  const double log_risk = -PortableLog(risk);
  const double rate = std::min(std::sqrt(2 * log_risk / hits), 2.0);
  double bound = (rate * most_hits + log_risk) / (1 - PortableExp(-rate));
  // Those who had heard already have empty samples, and count for all seeds alike.
  for (size_t g = 0; g < pool.groups().size(); ++g)
    bound += pool.count(g) * pool.reached_before()[g];
  return bound;
}

absl::StatusOr<double> WalkBound(const SamplePool& pool, std::span<const double> weights,
                                 double slack, const Control& control) {
  const Groups& groups = pool.groups();
  std::vector<float> own(groups.num_nodes());
  for (NodeId node = 0; node < own.size(); ++node) {
    groups.ForEachShare(node, [&](GroupId g, uint32_t weight) {
      own[node] += static_cast<float>(weights[g] * weight / groups[g].weight());
    });
  }
  FS_ASSIGN_OR_RETURN(const SampledProbabilities probabilities, pool.source().probabilities());
  const SeedRules& rules = pool.rules();
  const auto collect = [&](std::span<const NodeId> nodes, std::span<const float> sums) {
    std::vector<double> scores;
    for (const NodeId node : nodes) scores.push_back(probabilities.OfAccepting(node) * sums[node]);
    return MostCollected(rules, nodes, scores);
  };
  // Any caps give a bound. The lowest comes where no one is a better buy than the last of the best.
  const auto cap = [&](std::span<float> sums) {
    const auto price = [&](NodeId node) {
      return (rules.Cost(node) + 1) / probabilities.OfAccepting(node);
    };
    double last = INFINITY;
    for (const auto& [place, share] : collect(pool.only(), sums).shares)
      last = std::min(last, sums[pool.only()[place]] / price(pool.only()[place]));
    for (const NodeId node : pool.only()) {
      if (last * price(node) < sums[node]) sums[node] = static_cast<float>(last * price(node));
    }
  };
  FS_ASSIGN_OR_RETURN(const WalkSums sums, SumWalks(pool.source().graph().out(), probabilities, own,
                                                    {slack, cap}, control));
  if (sums.capped.empty()) return INFINITY;
  std::vector<NodeId> allowed;
  for (NodeId node = 0; node < own.size(); ++node) {
    if (rules.Allows(node)) allowed.push_back(node);
  }
  double bound = sums.excess + collect(allowed, sums.capped).bound;
  for (size_t g = 0; g < groups.size(); ++g) bound += weights[g] * pool.reached_before()[g];
  return bound;
}

}  // namespace fairseed
