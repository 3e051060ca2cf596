#include "lib/selection/search/shortlist.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "lib/base/top_scores.h"
#include "lib/sampling/walk_sums.h"

namespace fairseed {
namespace {

// Beyond this many steps, the walks that turn back to a hub outweigh those that reach anyone new.
constexpr uint32_t kScoreRounds = 3;
constexpr int kLongestChain = 32;

// The best people by score, and with a budget by score for each unit of cost.
class Ranking {
 public:
  Ranking(const SeedRules& rules, size_t count) : rules_(rules), plain_(count), per_cost_(count) {}

  void Offer(NodeId node, double score) {
    plain_.Offer(score, node);
    if (rules_.has_budget()) per_cost_.Offer(score / (rules_.Cost(node) + 1), node);
  }

  bool MayTake(NodeId node, double score) const {
    return score > plain_.threshold() ||
           (rules_.has_budget() && score / (rules_.Cost(node) + 1) > per_cost_.threshold());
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

}  // namespace

Shortlist HighestScores(const SampleSource& source, const SampledProbabilities& probabilities,
                        const SeedRules& rules, size_t count) {
  const Groups& groups = source.groups();
  const Adjacency& out = source.graph().out();
  std::vector<float> own(groups.num_nodes());
  for (NodeId node = 0; node < own.size(); ++node)
    own[node] = groups.partitions[0][node] == Groups::kOutside ? 0 : groups.WeightOf(node);
  std::vector<float> before;  // The scores of two rounds ago.
  std::vector<float> onward(own.size());
  std::vector<float> scores = own;
  for (const NodeId node : probabilities.options.reached) scores[node] = 0;
  for (uint32_t round = 0; round < std::min(kScoreRounds, probabilities.options.hop_limit());
       ++round) {
    before = std::exchange(onward, std::move(scores));
    scores = OneArcFurther(out, probabilities, own, onward);
  }
  TopScores best(rules.k);
  Ranking overall(rules, count);
  std::vector<Ranking> by_group;
  by_group.reserve(groups.size());
  for (const Group& group : groups.list)
    by_group.emplace_back(rules, 4 + count * group.weight() / groups.weight);
  const std::vector<size_t> steering = groups.Steering();
  std::vector<double> sums(groups.size());
  const auto add = [&](NodeId person, double term) {
    groups.ForEachShare(person, [&](GroupId group, uint32_t weight) {
      sums[group] += groups.inferred() ? term * weight / groups.WeightOf(person) : term;
    });
  };
  for (NodeId node = 0; node < groups.num_nodes(); ++node) {
    if (!rules.Allows(node) || rules.Cost(node) > rules.budget) continue;
    const double accepts = probabilities.OfAccepting(node);
    best.Offer(accepts * scores[node], node);
    overall.Offer(node, accepts * scores[node]);
    // No group has more of a score than the whole.
    const auto may_take = [&](size_t g) {
      return by_group[g].MayTake(node, accepts * scores[node]);
    };
    if (steering.size() < 2 || std::ranges::none_of(steering, may_take)) continue;
    add(node, own[node]);
    for (ArcId arc = out.offsets[node]; arc < out.offsets[node + 1]; ++arc)
      add(out.neighbors[arc], probabilities.OfArc(arc) * onward[out.neighbors[arc]]);
    for (const size_t g : steering) {
      if (sums[g] > 0) by_group[g].Offer(node, accepts * sums[g]);
    }
    std::ranges::fill(sums, 0);
  }
  Shortlist shortlist{.best = best.items()};
  overall.AppendTo(shortlist.people);
  for (const Ranking& ranking : by_group) ranking.AppendTo(shortlist.people);
  const uint32_t hops = probabilities.options.hop_limit();
  if (hops <= kScoreRounds) return shortlist;
  std::vector<bool> listed(own.size());
  for (const NodeId node : shortlist.people) listed[node] = true;
  for (NodeId node = 0; node < own.size() && !shortlist.may_lack_seeds; ++node) {
    // Aitken's extrapolation: the rises go on falling by the same ratio.
    const double rise = scores[node] - onward[node];
    const double fall = onward[node] - before[node] - rise;
    if (listed[node] || rise <= 0 || fall < -1e-3 * rise || !rules.Allows(node)) continue;
    const double further = rise / std::max(fall / rise, 1.0 / kLongestChain);
    shortlist.may_lack_seeds =
        probabilities.OfAccepting(node) * (scores[node] + further) > best.threshold();
  }
  return shortlist;
}

}  // namespace fairseed
