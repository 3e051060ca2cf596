#include "lib/selection/certificate/relaxation.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <numeric>
#include <utility>

#include "lib/base/huge_pages.h"
#include "lib/base/parallel.h"
#include "lib/selection/objective/room.h"
#include "lib/selection/search/candidates.h"

namespace fairseed {
namespace {

// Unlike std::min, it compiles to no branch.
float Lesser(float a, float b) { return (a + b - std::abs(a - b)) / 2; }

// The slope of min(1, t), with its corner rounded.
double Slope(float t) {
  constexpr float kRounding = 0.125F;
  const float x = (1 + kRounding - t) / (2 * kRounding);
  return std::clamp((std::abs(x) - std::abs(x - 1) + 1) / 2, 0.0F, 1.0F);
}

// The most of some people's scores that a fractional choice within the rules can collect.
class Collector {
 public:
  struct Best {
    double bound = 0;
    std::vector<std::pair<uint32_t, double>>
        shares;  // Of the free choices, by their place in `nodes`.
  };

  Collector(const SeedRules& rules, std::span<const NodeId> nodes, std::span<const double> scores)
      : rules_(rules),
        nodes_(nodes),
        scores_(scores),
        money_(rules.budget - rules.Cost(rules.required)) {
    for (uint32_t i = 0; i < nodes.size(); ++i) {
      if (std::ranges::binary_search(rules.required, nodes[i])) {
        of_required_ += scores[i];
      } else if (Cost(i) <= money_) {
        free_.push_back(i);
      }
    }
  }

  Best Collect() {
    Pick over = Choose(0);
    Pick within = over;
    double share_over = 0;
    if (over.cost > money_) {
      // Every price gives a bound. The best is where the pick just fits the budget.
      double low = 0;
      double high = 0;
      for (const uint32_t i : free_) {
        if (Cost(i) > 0) high = std::max(high, 2 * scores_[i] / Cost(i));
      }
      within = Choose(high);
      for (int round = 0; round < 20; ++round) {
        const double price = low > 0 ? (low + high) / 2 : high / 8;
        Pick pick = Choose(price);
        const bool fits = pick.cost <= money_;
        (fits ? high : low) = price;
        (fits ? within : over) = std::move(pick);
        if (!fits) std::erase_if(free_, [&](uint32_t i) { return scores_[i] <= low * Cost(i); });
      }
      share_over = (money_ - within.cost) / (over.cost - within.cost);
    }
    Best best{of_required_ + std::min(within.bound, over.bound)};
    for (const uint32_t i : within.places) best.shares.emplace_back(i, 1 - share_over);
    for (const uint32_t i : over.places) best.shares.emplace_back(i, share_over);
    return best;
  }

 private:
  struct Pick {
    std::vector<uint32_t> places;
    double cost = 0;
    double bound = 0;
  };

  double Cost(uint32_t i) const { return rules_.Cost(nodes_[i]); }

  // The best free choices, when each unit of cost has this price.
  Pick Choose(double price) {
    const auto profit = [&](uint32_t i) { return std::pair(scores_[i] - price * Cost(i), i); };
    Pick pick{.bound = price * money_};
    std::ranges::copy_if(free_, std::back_inserter(pick.places),
                         [&](uint32_t i) { return profit(i).first > 0; });
    if (!rules_.quotas.empty()) {
      // Greedy is exact on a matroid. A place that is set aside and stays empty only lifts the
      // bound.
      std::ranges::sort(pick.places, std::greater(), profit);
      Room room(rules_, rules_.required);
      for (const uint32_t i : std::exchange(pick.places, {})) {
        if (room.HasPlace(nodes_[i])) room.Add(nodes_[pick.places.emplace_back(i)]);
      }
    } else if (const size_t places = rules_.k - rules_.required.size();
               pick.places.size() > places) {
      std::ranges::nth_element(pick.places, pick.places.begin() + places, std::greater(), profit);
      pick.places.resize(places);
      std::ranges::sort(pick.places);
    }
    for (const uint32_t i : pick.places) {
      pick.cost += Cost(i);
      pick.bound += profit(i).first;
    }
    return pick;
  }

  const SeedRules& rules_;
  std::span<const NodeId> nodes_;
  std::span<const double> scores_;
  const double money_;
  double of_required_ = 0;
  std::vector<uint32_t> free_;
};

}  // namespace

Relaxation::Relaxation(const SamplePool& pool, std::span<const NodeId> seeds)
    : pool_(pool),
      nodes_(ChooseCandidates(pool, seeds)),
      choice_(nodes_.size()),
      covered_(pool.groups().size()) {
  Narrowed narrowed(pool, nodes_);
  alone_ = std::move(narrowed.alone);
  std::vector<std::vector<std::vector<Candidate>>> by_size(covered_.size());
  for (const SampleBlock& block : narrowed.shared) {
    auto& sizes = by_size[block.group];
    for (size_t i = 0; i < block.size(); ++i) {
      if (block[i].size() >= sizes.size()) sizes.resize(block[i].size() + 1);
      sizes[block[i].size()].insert(sizes[block[i].size()].end(), block[i].begin(), block[i].end());
    }
    work_ += block.nodes.size() + 2 * block.size();
  }
  for (size_t group = 0; group < by_size.size(); ++group) {
    for (size_t size = 0; size < by_size[group].size(); ++size) {
      if (!by_size[group][size].empty())
        buckets_.push_back({static_cast<GroupId>(group), size, std::move(by_size[group][size])});
    }
  }
  work_ += alone_.size() + nodes_.size() * (pool.rules().has_budget() ? 100 : 6);
  const auto place = [&](NodeId node) {
    return std::ranges::lower_bound(nodes_, node) - nodes_.begin();
  };
  for (const NodeId seed : seeds) choice_[place(seed)] = 1;
  for (const NodeId seed : pool.rules().required) choice_[place(seed)] = 2;
}

double Relaxation::Step(std::span<const double> weights) {
  last_ = {choice_, {weights.begin(), weights.end()}};
  std::vector<double> scores(nodes_.size());
  covered_ = pool_.reached_before();
  const size_t groups = covered_.size();
  for (size_t group = 0; group < groups; ++group) {
    const double unit = 1.0 / pool_.count(group);
    for (Candidate c = 0; c < nodes_.size(); ++c) {
      scores[c] += weights[group] * unit * alone_[c * groups + group];
      covered_[group] += std::min(choice_[c], 1.0F) * unit * alone_[c * groups + group];
    }
  }
  double bound =
      std::inner_product(weights.begin(), weights.end(), pool_.reached_before().begin(), 0.0);
  for (const auto& [group, size, members] : buckets_) {
    const double unit = 1.0 / pool_.count(group);
    const double worth = weights[group] * unit;
    double covered = 0;
    double outright = 0;
    for (size_t first = 0; first < members.size(); first += size) {
      const auto sample = std::span(members).subspan(first, size);
      float t = 0;
      for (const Candidate c : sample) t += choice_[c];
      covered += Lesser(t, 1);
      const double y = Slope(t);
      outright += 1 - y;
      for (const Candidate c : sample) scores[c] += worth * y;
    }
    covered_[group] += covered * unit;
    bound += outright * worth;
  }

  const Collector::Best best = Collector(pool_.rules(), nodes_, scores).Collect();
  const float step = 1.0F / (12 + steps_++);
  for (float& share : choice_) share *= share > 1.5F ? 1 : 1 - step;
  for (const auto& [c, share] : best.shares) choice_[c] += step * share;
  return bound + best.bound;
}

double Relaxation::BoundForAll() const {
  const size_t people = pool_.groups().num_nodes();
  std::vector<float> choice(people);
  std::vector<bool> is_candidate(people);
  for (Candidate c = 0; c < nodes_.size(); ++c) {
    choice[nodes_[c]] = kept_.choice[c];
    is_candidate[nodes_[c]] = true;
  }
  // Each half adds up its own blocks in order, so that threads change no bit.
  std::array<std::vector<double>, 2> scores;
  std::array<double, 2> bounds{};
  ParallelFor(2, [&](size_t half) {
    scores[half] = HugeVector<double>(people);
    for (size_t index = half; index < pool_.blocks().size(); index += 2) {
      const SampleBlock& block = pool_.blocks()[index];
      const double worth = kept_.weights[block.group] / pool_.count(block.group);
      double outright = 0;
      for (size_t i = 0; i < block.size(); ++i) {
        float t = 0;
        size_t candidates = 0;
        for (const NodeId node : block[i]) {
          if (!is_candidate[node]) continue;
          t += choice[node];
          ++candidates;
        }
        const double y = candidates == 1 && t < 1.5F ? 1 : Slope(t);  // As in the steps.
        outright += 1 - y;
        if (y == 0) continue;
        for (const NodeId node : block[i]) scores[half][node] += worth * y;
      }
      bounds[half] += outright * worth;
    }
  });
  std::vector<NodeId> nodes;
  std::vector<double> sums;
  for (NodeId node = 0; node < people; ++node) {
    if (scores[0][node] + scores[1][node] == 0) continue;
    nodes.push_back(node);
    sums.push_back(scores[0][node] + scores[1][node]);
  }
  const double sure = std::inner_product(kept_.weights.begin(), kept_.weights.end(),
                                         pool_.reached_before().begin(), 0.0);
  return sure + bounds[0] + bounds[1] + Collector(pool_.rules(), nodes, sums).Collect().bound;
}

}  // namespace fairseed
