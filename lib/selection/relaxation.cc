#include "lib/selection/relaxation.h"

#include <algorithm>
#include <utility>

namespace fairseed {

Relaxation::Relaxation(const SamplePool& pool, std::span<const NodeId> seeds)
    : pool_(pool),
      places_(pool.rules().k - pool.rules().required.size()),
      money_(pool.rules().budget - pool.rules().Cost(pool.rules().required)),
      choice_(pool.groups().num_nodes()),
      scores_(choice_.size()),
      covered_(pool.groups().size()) {
  std::vector<bool> sampled(choice_.size());
  for (const SampleBlock& block : pool.blocks()) {
    for (const NodeId node : block.nodes) sampled[node] = true;
  }
  free_ = FreeChoices(choice_.size(), pool.rules());
  std::erase_if(free_,
                [&](NodeId node) { return !sampled[node] || pool.rules().Cost(node) > money_; });
  for (const NodeId seed : seeds) choice_[seed] = 1;
  for (const NodeId seed : pool.rules().required) choice_[seed] = 2;
}

int64_t Relaxation::work() const {
  return pool_.entries() + 2 * pool_.samples() +
         free_.size() * (pool_.rules().has_budget() ? 100 : 6);
}

double Relaxation::Step(std::span<const double> weights) {
  // The slope of min(1, t), with its corner rounded over this width on each side.
  constexpr float kRounding = 0.125F;
  std::ranges::fill(scores_, 0);
  std::ranges::fill(covered_, 0);
  double bound = 0;
  for (const SampleBlock& block : pool_.blocks()) {
    const double unit = 1.0 / pool_.count(block.group);
    const double worth = weights[block.group] * unit;
    double covered = 0;
    double outright = 0;
    for (size_t i = 0; i < block.size(); ++i) {
      const std::span<const NodeId> sample = block[i];
      float t = 0;
      for (const NodeId node : sample) t += choice_[node];
      covered += std::min(t, 1.0F);
      const double y =
          sample.size() == 1 ? 1 : std::clamp((1 + kRounding - t) / (2 * kRounding), 0.0F, 1.0F);
      outright += 1 - y;
      if (y == 0) continue;
      for (const NodeId node : sample) scores_[node] += worth * y;
    }
    covered_[block.group] += covered * unit;
    bound += outright * worth;
  }
  for (const NodeId seed : pool_.rules().required) bound += scores_[seed];
  return bound + Advance();
}

Relaxation::Pick Relaxation::Choose(double price) {
  const SeedRules& rules = pool_.rules();
  const auto profit = [&](NodeId node) {
    return std::pair(scores_[node] - price * rules.Cost(node), node);
  };
  Pick pick{.bound = price * money_};
  const auto end = free_.begin() + std::min(places_, free_.size());
  std::ranges::nth_element(free_, end, std::greater(), profit);
  std::sort(free_.begin(), end);
  for (const NodeId node : std::span(free_.begin(), end)) {
    if (profit(node).first <= 0) continue;
    pick.nodes.push_back(node);
    pick.cost += rules.Cost(node);
    pick.bound += profit(node).first;
  }
  return pick;
}

double Relaxation::Advance() {
  Pick over = Choose(0);
  Pick within = over;
  double share_over = 0;
  if (over.cost > money_) {
    // Every price gives a bound. The best is where the pick just fits the budget.
    double low = 0;
    double high = 0;
    for (const NodeId node : free_) {
      if (const int64_t cost = pool_.rules().Cost(node); cost > 0)
        high = std::max(high, 2 * scores_[node] / cost);
    }
    within = Choose(high);
    for (int i = 0; i < 20; ++i) {
      const double price = low > 0 ? (low + high) / 2 : high / 8;
      Pick pick = Choose(price);
      const bool fits = pick.cost <= money_;
      (fits ? high : low) = price;
      (fits ? within : over) = std::move(pick);
    }
    share_over = (money_ - within.cost) / (over.cost - within.cost);
  }

  const float step = 1.0F / (12 + steps_++);
  for (const NodeId node : free_) choice_[node] *= 1 - step;
  for (const NodeId node : within.nodes) choice_[node] += step * (1 - share_over);
  for (const NodeId node : over.nodes) choice_[node] += step * share_over;
  return std::min(within.bound, over.bound);
}

}  // namespace fairseed
