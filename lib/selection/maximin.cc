#include "lib/selection/maximin.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "lib/selection/lazy_greedy.h"

namespace fairseed {
namespace {

using Counts = std::span<const int32_t>;

// -sum((scale / reach)^q) over the groups that steer, with q = 2^squarings.
class SoftMinimum {
 public:
  // The scale, which only keeps the powers in range, is the worst reach in `covered`.
  SoftMinimum(const Coverage& coverage, Counts covered, std::span<const size_t> steering,
              int squarings)
      : units_(coverage.group_units()), steering_(steering), squarings_(squarings) {
    for (const size_t g : steering) scale_ = std::min(scale_, Reach(g, covered[g]));
  }

  // Taken group by group, so that a group far behind that does not move drowns out nothing.
  double Rise(Counts from, Counts gains) const {
    double rise = 0;
    for (const size_t g : steering_) {
      if (gains[g] != 0) rise += Penalty(g, from[g]) - Penalty(g, from[g] + gains[g]);
    }
    return rise;
  }

  // Rise(from, gains) <= Weighted(Slopes(from), gains), as the function is concave.
  std::vector<double> Slopes(Counts from) const {
    std::vector<double> slopes(from.size());
    for (const size_t g : steering_) slopes[g] = Penalty(g, from[g]) - Penalty(g, from[g] + 1);
    return slopes;
  }

 private:
  double Reach(size_t group, int32_t count) const { return (count + 1) * units_[group]; }

  double Penalty(size_t group, int32_t count) const {
    double power = scale_ / Reach(group, count);
    for (int i = 0; i < squarings_; ++i) power *= power;
    return power;
  }

  std::span<const double> units_;
  std::span<const size_t> steering_;
  int squarings_;
  double scale_ = 2;
};

// A quick look at a swap leaves the old seed in place, and so misses what the newcomer would take
// over from them. It underrates swaps, but touches no sample unless it finds one worth making.
enum class Look { kQuick, kExact };

class Search {
 public:
  Search(Coverage& coverage, const Groups& groups, size_t k, const Control& control)
      : coverage_(coverage), k_(k), control_(control) {
    for (size_t group = 0; group < groups.size(); ++group) {
      if (groups[group].steers) steering_.push_back(group);
    }
  }

  void Climb(int64_t budget, Random& random) {
    constexpr int kSharpest = 7;
    const int patience = std::min<size_t>(60, coverage_.num_candidates());
    deadline_ = coverage_.work() + budget;
    if (coverage_.seeds().size() < k_) {
      Fill(0);
      for (const int squarings : {1, 3}) SwapSoftly(squarings, Look::kExact);
    }
    for (const int squarings : {5, kSharpest}) SwapSoftly(squarings, Look::kQuick);
    SwapSoftly(kSharpest, Look::kExact);

    for (int failures = 0; failures < patience && !Tired(); ++failures) {
      const std::vector<Candidate> best = coverage_.seeds();
      const std::vector<int32_t> before(coverage_.covered().begin(), coverage_.covered().end());
      const SoftMinimum judge(coverage_, before, steering_, kSharpest);
      Shake(random);
      for (int squarings = 2 + random.Below(kSharpest - 1); squarings < kSharpest; squarings += 2) {
        SwapSoftly(squarings, Look::kQuick);
      }
      SwapSoftly(kSharpest, Look::kQuick);
      std::vector<int32_t> change(before.size());
      std::ranges::transform(coverage_.covered(), before, change.begin(), std::minus());
      if (judge.Rise(before, change) > 0) {
        failures = -1;
      } else {
        coverage_.Assign(best);
      }
    }
  }

  // Ties within a tolerance are not transitive, so the worst group is also held near its best.
  void Polish(int64_t budget) {
    deadline_ = coverage_.work() + budget;
    const std::span<const double> units = coverage_.group_units();
    double floor = 0;
    std::vector<double> best_profile;
    std::vector<double> profile;
    Sweep(4, Look::kExact, [&](Candidate removed, Counts covered) {
      Profile(covered, removed, best_profile);
      floor = std::max(floor, best_profile[0] * (1 - kTieTolerance));
      Candidate best = removed;
      for (Candidate c = 0; c < coverage_.num_candidates(); ++c) {
        const Counts gains = coverage_.gains(c);
        const auto holds = [&](size_t g) { return (covered[g] + gains[g]) * units[g] >= floor; };
        if (coverage_.is_seed(c) || !std::ranges::all_of(steering_, holds)) continue;
        Profile(covered, c, profile);
        coverage_.AddWork(16 * steering_.size());
        if (IsBetter(profile, best_profile)) {
          best = c;
          std::swap(profile, best_profile);
        }
      }
      return best;
    });
  }

 private:
  bool Tired() const { return coverage_.work() > deadline_ || control_.stopped(); }

  void Fill(int squarings) {
    const SoftMinimum soft(coverage_, coverage_.covered(), steering_, squarings);
    const auto score = [&](Candidate c) {
      return soft.Rise(coverage_.covered(), coverage_.gains(c));
    };
    AddGreedily(coverage_, k_, score, control_);
  }

  // Replaces a few seeds: one by chance, and the others greedily.
  void Shake(Random& random) {
    for (size_t n = std::min<size_t>(k_, 2 + random.Below(4)); n > 0; --n) {
      coverage_.Remove(coverage_.seeds()[random.Below(coverage_.seeds().size())]);
    }
    const Candidate stranger = random.Below(coverage_.num_candidates());
    if (!coverage_.is_seed(stranger)) coverage_.Add(stranger);
    Fill(random.Below(4));
  }

  // Replaces each seed in turn by choose(seed, what the others cover), until a round changes
  // nothing.
  template <typename Choose>
  void Sweep(size_t rounds, Look look, const Choose& choose) {
    std::vector<Candidate> seeds = coverage_.seeds();
    std::vector<int32_t> others(coverage_.num_groups());
    for (size_t step = 0, calm = 0; step < rounds * k_ && calm < k_ && !Tired(); ++step) {
      Candidate& seed = seeds[step % k_];
      std::ranges::transform(coverage_.covered(), coverage_.gains(seed), others.begin(),
                             std::minus());
      if (look == Look::kExact) coverage_.Remove(seed);
      const Candidate chosen = choose(seed, others);
      coverage_.AddWork(coverage_.num_candidates() * (2 + coverage_.num_groups()));
      if (look == Look::kQuick && chosen != seed) coverage_.Remove(seed);
      if (!coverage_.is_seed(chosen)) coverage_.Add(chosen);
      calm = std::exchange(seed, chosen) == chosen ? calm + 1 : 0;
    }
  }

  void SwapSoftly(int squarings, Look look) {
    Sweep(16, look, [&](Candidate removed, Counts covered) {
      const SoftMinimum soft(coverage_, covered, steering_, squarings);
      const std::vector<double> slopes = soft.Slopes(covered);
      Candidate best = removed;
      double best_rise = soft.Rise(covered, coverage_.gains(removed));
      for (Candidate c = 0; c < coverage_.num_candidates(); ++c) {
        if (Weighted(slopes, coverage_.gains(c)) <= best_rise || coverage_.is_seed(c)) continue;
        coverage_.AddWork(16 * steering_.size());
        if (const double rise = soft.Rise(covered, coverage_.gains(c)); rise > best_rise) {
          best = c;
          best_rise = rise;
        }
      }
      return best;
    });
  }

  // With `added` as one more seed: the groups' reach from the worst up, then the total.
  void Profile(Counts covered, Candidate added, std::vector<double>& profile) const {
    const Counts gains = coverage_.gains(added);
    profile.clear();
    for (const size_t g : steering_) {
      profile.push_back((covered[g] + gains[g]) * coverage_.group_units()[g]);
    }
    std::ranges::sort(profile);
    profile.push_back(Weighted(coverage_.total_units(), covered) +
                      Weighted(coverage_.total_units(), gains));
  }

  static bool IsBetter(const std::vector<double>& a, const std::vector<double>& b) {
    for (size_t i = 0; i + 1 < a.size(); ++i) {
      if (b[i] < a[i] * (1 - kTieTolerance)) return true;
      if (a[i] < b[i] * (1 - kTieTolerance)) return false;
    }
    return a.back() > b.back();
  }

  Coverage& coverage_;
  size_t k_;
  const Control& control_;
  std::vector<size_t> steering_;
  int64_t deadline_ = 0;
};

}  // namespace

void SearchMaximin(Coverage& coverage, const Groups& groups, size_t k, int64_t budget,
                   Random& random, const Control& control) {
  Search search(coverage, groups, k, control);
  search.Climb(budget, random);
  if (!control.stopped()) search.Polish(budget);
}

}  // namespace fairseed
