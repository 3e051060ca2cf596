#include "tests/support/oracles.h"

#include <cmath>
#include <functional>
#include <map>

namespace fairseed {
namespace {

struct Arc {
  NodeId source;
  NodeId target;
};

// Outcomes that exclude each other: one arc is live, or with the remaining probability none is.
using Choice = std::vector<std::pair<Arc, double>>;

std::vector<uint32_t> SourcesOfEachNode(size_t nodes, const std::vector<Arc>& live, size_t hops) {
  std::vector<uint32_t> sources(nodes);
  for (NodeId node = 0; node < nodes; ++node) sources[node] = 1U << node;
  for (std::vector<uint32_t> before; hops > 0 && before != sources; --hops) {
    before = sources;
    for (const Arc& arc : live) sources[arc.target] |= before[arc.source];
  }
  return sources;
}

}  // namespace

ExactReach::ExactReach(const Graph& graph, const Probabilities& probabilities)
    : acceptance_(probabilities.accepts) {
  const size_t nodes = graph.num_nodes();
  const bool threshold = probabilities.options.model == Model::kLinearThreshold;
  std::vector<Choice> choices(threshold ? nodes : graph.num_arcs());
  for (NodeId node = 0; node < nodes; ++node) {
    for (ArcId arc = graph.out().offsets[node]; arc < graph.out().offsets[node + 1]; ++arc) {
      const NodeId target = graph.out().neighbors[arc];
      choices[threshold ? target : arc].emplace_back(Arc{node, target},
                                                     probabilities.Of(graph, arc));
    }
  }

  std::vector<std::map<uint32_t, double>> found(nodes);
  std::vector<Arc> live;
  const std::function<void(size_t, double)> enumerate = [&](size_t next, double weight) {
    if (weight <= 0) return;
    if (next == choices.size()) {
      const std::vector<uint32_t> sources =
          SourcesOfEachNode(nodes, live, probabilities.options.max_hops.value_or(nodes));
      for (NodeId node = 0; node < nodes; ++node) found[node][sources[node]] += weight;
      return;
    }
    double none = 1;
    for (const auto& [arc, probability] : choices[next]) {
      live.push_back(arc);
      enumerate(next + 1, weight * probability);
      live.pop_back();
      none -= probability;
    }
    enumerate(next + 1, weight * none);
  };
  enumerate(0, 1);
  for (const auto& sets : found) sources_.emplace_back(sets.begin(), sets.end());
}

std::vector<double> ExactReach::ByNode(std::span<const NodeId> seeds) const {
  std::vector<double> reach(sources_.size());
  for (NodeId node = 0; node < reach.size(); ++node) {
    for (const auto& [set, weight] : sources_[node]) {
      double missed = 1;
      for (const NodeId seed : seeds) {
        if ((set >> seed & 1) != 0) missed *= acceptance_.empty() ? 0 : 1 - acceptance_[seed];
      }
      reach[node] += weight * (1 - missed);
    }
  }
  return reach;
}

std::vector<double> ExactReach::ByGroup(std::span<const NodeId> seeds, const Groups& groups) const {
  const std::vector<double> by_node = ByNode(seeds);
  std::vector<double> reach;
  for (const Group& group : groups.list) {
    double sum = 0;
    uint64_t before = 0;
    for (size_t i = 0; i < group.members.size(); ++i) {
      const uint64_t through = group.cumulative.empty() ? i + 1 : group.cumulative[i];
      sum += by_node[group.members[i]] * (through - std::exchange(before, through));
    }
    reach.push_back(sum / group.weight());
  }
  return reach;
}

TextbookSimulator::TextbookSimulator(const Graph& graph, const Probabilities& probabilities)
    : graph_(graph), model_(probabilities.options.model), generator_(graph.num_arcs()) {
  for (ArcId arc = 0; arc < graph.num_arcs(); ++arc) {
    probabilities_.push_back(probabilities.Of(graph, arc));
  }
}

const std::vector<NodeId>& TextbookSimulator::Cascade(std::span<const NodeId> seeds) {
  std::uniform_real_distribution<double> uniform;
  const bool threshold = model_ == Model::kLinearThreshold;
  reached_.assign(graph_.num_nodes(), 0);
  if (threshold) resistance_.assign(graph_.num_nodes(), NAN);
  queue_.assign(seeds.begin(), seeds.end());
  for (const NodeId seed : seeds) reached_[seed] = 1;
  const Adjacency& out = graph_.out();
  for (size_t head = 0; head < queue_.size(); ++head) {
    const NodeId node = queue_[head];
    for (ArcId arc = out.offsets[node], end = out.offsets[node + 1]; arc < end; ++arc) {
      const NodeId target = out.neighbors[arc];
      if (reached_[target] != 0) continue;
      if (threshold && std::isnan(resistance_[target])) resistance_[target] = uniform(generator_);
      if (threshold) resistance_[target] -= probabilities_[arc];
      if (threshold ? resistance_[target] < 0 : uniform(generator_) < probabilities_[arc]) {
        reached_[target] = 1;
        queue_.push_back(target);
      }
    }
  }
  return queue_;
}

}  // namespace fairseed
