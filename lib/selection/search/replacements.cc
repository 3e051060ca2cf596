#include "lib/selection/search/replacements.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "lib/base/top_scores.h"
#include "lib/selection/search/lazy_greedy.h"

namespace fairseed {
namespace {

// With no more seeds than this, a removal shifts the groups' weights too far for a list to hold.
constexpr size_t kFewSeeds = 64;

}  // namespace

// A list of length m for each of G groups costs m G for each seed, and the C candidates are scanned
// every m swaps, so the sum is least near m = sqrt(C / G).
Replacements::Replacements(Coverage& coverage)
    : coverage_(coverage),
      by_cost_(coverage.num_candidates()),
      length_(4 + static_cast<size_t>(
                      std::sqrt(1.0 * by_cost_.size() / (coverage.num_groups() + 1)) / 2)),
      in_list_(coverage.num_candidates()) {
  std::iota(by_cost_.begin(), by_cost_.end(), 0);
  const ValueQuotas& quotas = coverage.rules().quotas;
  for (Candidate c = 0; c < by_cost_.size() && !quotas.empty(); ++c)
    by_value_[quotas.value_of[coverage.node(c)]].push_back(c);
  if (coverage.rules().has_budget())
    std::ranges::stable_sort(by_cost_, {}, [&](Candidate c) { return coverage.cost(c); });
}

void Replacements::Reset() {
  listing_ = coverage_.chosen().size() > kFewSeeds;
  swaps_left_ = 0;
}

void Replacements::Refresh(std::span<const double> weights) {
  std::ranges::fill(in_list_, 0);
  list_.clear();
  const auto add = [&](Candidate c) {
    if (std::exchange(in_list_[c], 1) == 0) list_.push_back(c);
  };
  const size_t groups = coverage_.num_groups();
  const bool priced = coverage_.rules().has_budget();
  // A list for every price is some ten times as long as one for the highest.
  const size_t length = priced ? 2 + length_ / 8 : length_;
  std::vector<TopScores> tops(groups, TopScores(length));
  tops.emplace_back(2 * length);
  for (const Candidate c : by_cost_) {
    if (coverage_.is_seed(c)) continue;
    const std::span<const int32_t> gains = coverage_.gains(c);
    bool entered = tops.back().Offer(Weighted(weights, gains), c);
    for (size_t g = 0; g < groups; ++g) entered |= gains[g] > 0 && tops[g].Offer(gains[g], c);
    if (entered && priced) add(c);
  }
  for (const TopScores& top : tops) std::ranges::for_each(top.items(), add);
  listed_ = list_.size();
  swaps_left_ = priced ? 2 * length_ : length_;
  coverage_.AddWork(by_cost_.size() * (4 + 2 * groups));
}

std::span<const Candidate> Replacements::For(Candidate seed) {
  if (!listing_) return by_cost_;
  for (; list_.size() > listed_; list_.pop_back()) in_list_[list_.back()] = 0;
  if (coverage_.is_seed(seed)) return list_;
  const auto add = [&](Candidate c) {
    if (std::exchange(in_list_[c], 1) == 0) list_.push_back(c);
  };
  coverage_.ForEachSubstitute(seed, add);
  if (by_value_.empty()) return list_;
  // A value with more candidates than this has its part of the list.
  constexpr size_t kMostOfAValue = 1024;
  const std::vector<Candidate>& alike =
      by_value_[coverage_.rules().quotas.value_of[coverage_.node(seed)]];
  if (alike.size() <= kMostOfAValue) std::ranges::for_each(alike, add);
  return list_;
}

}  // namespace fairseed
