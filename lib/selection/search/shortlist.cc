#include "lib/selection/search/shortlist.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "lib/base/parallel.h"
#include "lib/selection/search/top_scores.h"

namespace fairseed {
namespace {

// Beyond this many steps, the walks that turn back to a hub outweigh those that reach anyone new.
constexpr uint32_t kScoreRounds = 3;

// The best people by score, and with a budget by score for each unit of cost.
class Ranking {
 public:
  Ranking(const SeedRules& rules, size_t count) : rules_(rules), plain_(count), per_cost_(count) {}

  void Offer(NodeId node, double score) {
    plain_.Offer(score, node);
    if (rules_.has_budget()) per_cost_.Offer(score / (rules_.Cost(node) + 1), node);
  }

  void AppendTo(std::vector<NodeId>& nodes) const {
    for (const TopScores* top : {&plain_, &per_cost_})
      std::ranges::copy(top->items(), std::back_inserter(nodes));
  }

 private:
  const SeedRules& rules_;
  TopScores plain_;
  TopScores per_cost_;
};

class Scorer {
 public:
  Scorer(const SampleSource& source, const SampledProbabilities& probabilities)
      : arcs_(source.graph().out()),
        groups_(source.groups()),
        probabilities_(probabilities),
        onward_(groups_.num_nodes()) {
    for (uint32_t round = 0; round < std::min(kScoreRounds, probabilities.options.hop_limit());
         ++round) {
      std::vector<float> next(onward_.size());
      ParallelFor(next.size(), [&](NodeId node) {
        double sum = 0;
        ForEachTerm(node, [&](NodeId, double term) { sum += term; });
        next[node] = static_cast<float>(sum);
      });
      for (const NodeId node : probabilities.options.reached) next[node] = 0;
      onward_ = std::move(next);
    }
  }

  // Calls add(person, term) for the terms of the node's score: their own, and each target's.
  template <typename Add>
  void ForEachTerm(NodeId node, const Add& add) const {
    if (groups_.partitions[0][node] != Groups::kOutside) add(node, groups_.WeightOf(node));
    for (ArcId arc = arcs_.offsets[node]; arc < arcs_.offsets[node + 1]; ++arc)
      add(arcs_.neighbors[arc], probabilities_.OfArc(arc) * onward_[arcs_.neighbors[arc]]);
  }

 private:
  const Adjacency& arcs_;
  const Groups& groups_;
  const SampledProbabilities probabilities_;
  std::vector<float> onward_;  // By node: the score of the round before the last.
};

}  // namespace

std::vector<NodeId> HighestScores(const SampleSource& source,
                                  const SampledProbabilities& probabilities, const SeedRules& rules,
                                  size_t count) {
  const Groups& groups = source.groups();
  const Scorer scorer(source, probabilities);
  Ranking overall(rules, count);
  std::vector<Ranking> by_group;
  by_group.reserve(groups.size());
  for (const Group& group : groups.list)
    by_group.emplace_back(rules, 4 + count * group.weight() / groups.weight);
  const bool several = groups.Steering().size() > 1;
  std::vector<double> sums(groups.size());
  std::vector<GroupId> touched;
  for (NodeId node = 0; node < groups.num_nodes(); ++node) {
    if (!rules.Allows(node) || rules.Cost(node) > rules.budget) continue;
    const double accepts = probabilities.OfAccepting(node);
    double total = 0;
    scorer.ForEachTerm(node, [&](NodeId person, double term) {
      total += term;
      if (!several || term == 0) return;
      groups.ForEachShare(person, [&](GroupId group, uint32_t weight) {
        if (sums[group] == 0) touched.push_back(group);
        sums[group] += groups.inferred() ? term * weight / groups.WeightOf(person) : term;
      });
    });
    overall.Offer(node, accepts * total);
    for (const GroupId g : touched) {
      const double sum = std::exchange(sums[g], 0);
      if (groups[g].steers) by_group[g].Offer(node, accepts * sum);
    }
    touched.clear();
  }
  std::vector<NodeId> nodes;
  overall.AppendTo(nodes);
  for (const Ranking& ranking : by_group) ranking.AppendTo(nodes);
  return nodes;
}

}  // namespace fairseed
