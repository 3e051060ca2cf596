#include "lib/selection/search.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "lib/selection/lazy_greedy.h"
#include "lib/selection/soft_score.h"

namespace fairseed {
namespace {

constexpr int kSharpest = SoftScore::kSharpest;

// A quick look at a swap leaves the old seed in place, and so misses what the newcomer would take
// over from them. It underrates reach, but touches no sample unless it finds a swap worth making.
enum class Look { kQuick, kExact };

// How a set of seeds meets the goal itself.
struct Standing {
  double missed = 0;
  std::vector<double> ranks;  // For maximin the groups from the worst up, and else the value.
  double total = 0;

  bool Beats(const Standing& other, double tolerance) const {
    if (missed != other.missed) return missed < other.missed;
    for (size_t i = 0; i < ranks.size(); ++i) {
      if (other.ranks[i] < ranks[i] * (1 - tolerance)) return true;
      if (ranks[i] < other.ranks[i] * (1 - tolerance)) return false;
    }
    return total > other.total;
  }
};

class Searcher {
 public:
  Searcher(Coverage& coverage, const Judge& judge, const SearchOptions& options,
           const Control& control)
      : coverage_(coverage), judge_(judge), options_(options), control_(control) {}

  void Climb(Random& random) {
    deadline_ = coverage_.work() + options_.work;
    if (coverage_.chosen().empty()) {
      Fill(0, 0.5);
      for (const int sharpness : {1, 3}) SwapSoftly(sharpness, Look::kExact);
    }
    for (const int sharpness : {5, kSharpest}) SwapSoftly(sharpness, Look::kQuick);
    SwapSoftly(kSharpest, Look::kExact);

    // Targets and budgets make the landscape rugged.
    const size_t patience =
        (judge_.goal().has_targets() || coverage_.rules().has_budget() ? 4 : 1) *
        std::min<size_t>(60, coverage_.num_candidates());
    for (size_t failures = 0; failures < patience && !Tired();) {
      const bool improved = KeepIfBetter(kSharpest, [&] {
        Shake(random);
        for (int sharpness = 2 + random.Below(kSharpest - 1); sharpness < kSharpest;
             sharpness += 2) {
          SwapSoftly(sharpness, Look::kQuick);
        }
        SwapSoftly(kSharpest, Look::kQuick);
      });
      failures = improved ? 0 : failures + 1;
    }
  }

  void Polish() {
    deadline_ = coverage_.work() + options_.work;
    const bool maximin = judge_.goal().kind == Goal::Kind::kMaximin;
    // Ties within a tolerance are not transitive, so the worst group is also held near its best.
    double floor = 0;
    Standing best;
    Standing other;
    Sweep(4, Look::kExact, [&](Candidate removed, Counts covered, const auto& is_open) {
      Stand(covered, removed, best);
      const bool holds_floor = maximin && best.missed == 0;
      if (holds_floor) floor = std::max(floor, best.ranks[0] * (1 - kTieTolerance));
      Candidate chosen = removed;
      for (Candidate c = 0; c < coverage_.num_candidates(); ++c) {
        const auto sinks = [&](size_t g) {
          return (covered[g] + coverage_.gains(c)[g]) * coverage_.group_units()[g] < floor;
        };
        if ((holds_floor && std::ranges::any_of(judge_.steering(), sinks)) || !is_open(c)) continue;
        Stand(covered, c, other);
        if (other.Beats(best, maximin ? kTieTolerance : 0)) {
          chosen = c;
          std::swap(other, best);
        }
      }
      return chosen;
    });
  }

 private:
  bool Tired() const {
    return coverage_.work() > deadline_ || control_.stopped() || control_.out_of_time();
  }

  // Runs `change`, and undoes it unless the score has risen.
  template <typename Change>
  bool KeepIfBetter(int sharpness, const Change& change) {
    const std::vector<Candidate> seeds = coverage_.seeds();
    std::vector<int32_t> counts(coverage_.covered().begin(), coverage_.covered().end());
    const SoftScore score(coverage_, judge_, counts, sharpness);
    change();
    std::ranges::transform(coverage_.covered(), counts, counts.begin(), std::minus());
    if (score.Rise(counts) > 0) return true;
    coverage_.Assign(seeds);
    return false;
  }

  void Fill(int sharpness, double thrift) {
    SoftScore score(coverage_, judge_, coverage_.covered(), sharpness);
    size_t seeds = coverage_.seeds().size();
    const auto rise = [&](Candidate c) {
      if (std::exchange(seeds, coverage_.seeds().size()) != coverage_.seeds().size()) {
        score.StartFrom(coverage_.covered());
      }
      return score.Rise(coverage_.gains(c));
    };
    AddGreedily(coverage_, rise, thrift, control_);
  }

  // Replaces a few seeds: one by chance, and the others greedily.
  void Shake(Random& random) {
    const auto drop = [&] {
      coverage_.Remove(coverage_.chosen()[random.Below(coverage_.chosen().size())]);
    };
    for (size_t n = 2 + random.Below(4); n > 0 && !coverage_.chosen().empty(); --n) drop();
    const Candidate stranger = random.Below(coverage_.num_candidates());
    const SeedRules& rules = coverage_.rules();
    if (!coverage_.is_seed(stranger) && coverage_.seeds().size() < rules.k &&
        coverage_.cost(stranger) <= rules.budget - rules.Cost(rules.required)) {
      while (coverage_.cost(stranger) > coverage_.budget_left()) drop();
      coverage_.Add(stranger);
    }
    const int sharpness = random.Below(4);
    Fill(sharpness, random.Unit());
    coverage_.AddWork(1000);
  }

  // Replaces each chosen seed in turn by choose(seed, what the others cover, who may take the
  // place), until a round changes nothing.
  template <typename Choose>
  void Sweep(size_t rounds, Look look, const Choose& choose, int sharpness = kSharpest) {
    std::vector<Candidate> seeds(coverage_.chosen().begin(), coverage_.chosen().end());
    std::vector<int32_t> others(coverage_.num_groups());
    const size_t count = seeds.size();
    for (size_t step = 0, calm = 0; step < rounds * count && calm < count && !Tired(); ++step) {
      Candidate& seed = seeds[step % count];
      std::ranges::transform(coverage_.covered(), coverage_.gains(seed), others.begin(),
                             std::minus());
      const int64_t allowance = coverage_.budget_left() + coverage_.cost(seed);
      const auto is_open = [&](Candidate c) {
        return !coverage_.is_seed(c) && coverage_.cost(c) <= allowance;
      };
      if (look == Look::kExact) coverage_.Remove(seed);
      Candidate chosen = choose(seed, others, is_open);
      coverage_.AddWork(coverage_.num_candidates() * (2 + coverage_.num_groups()));
      if (look == Look::kExact) {
        coverage_.Add(chosen);
      } else if (chosen != seed) {
        // More reach than was foreseen can widen a gap.
        const auto swap = [&] {
          coverage_.Remove(seed);
          coverage_.Add(chosen);
        };
        if (!KeepIfBetter(sharpness, swap)) chosen = seed;
      }
      calm = std::exchange(seed, chosen) == chosen ? calm + 1 : 0;
    }
  }

  void SwapSoftly(int sharpness, Look look) {
    const auto choose = [&](Candidate removed, Counts covered, const auto& is_open) {
      const SoftScore score(coverage_, judge_, covered, sharpness);
      const std::vector<double> slopes = score.Slopes();
      Candidate best = removed;
      double best_rise = score.Rise(coverage_.gains(removed));
      size_t rises = slopes.size();
      for (Candidate c = 0; c < coverage_.num_candidates(); ++c) {
        if (Weighted(slopes, coverage_.gains(c)) <= best_rise || !is_open(c)) continue;
        ++rises;
        if (const double rise = score.Rise(coverage_.gains(c)); rise > best_rise) {
          best = c;
          best_rise = rise;
        }
      }
      coverage_.AddWork(rises * score.cost_of_rise());
      return best;
    };
    Sweep(16, look, choose, sharpness);
    if (coverage_.rules().has_budget()) Fill(sharpness, 0.5);  // A swap may have freed money.
  }

  // With `added` as one more seed.
  void Stand(Counts covered, Candidate added, Standing& standing) {
    reach_.resize(covered.size());
    for (size_t g = 0; g < covered.size(); ++g) {
      reach_[g] = (covered[g] + coverage_.gains(added)[g]) * coverage_.group_units()[g];
    }
    standing.missed = judge_.Missed(reach_, options_.slack).squares;
    standing.total = judge_.Total(reach_);
    standing.ranks.clear();
    if (judge_.goal().kind == Goal::Kind::kMaximin) {
      for (const size_t g : judge_.steering()) standing.ranks.push_back(reach_[g]);
      std::ranges::sort(standing.ranks);
    } else {
      standing.ranks.push_back(judge_.Value(reach_));
    }
    coverage_.AddWork(24 * covered.size());
  }

  Coverage& coverage_;
  const Judge& judge_;
  const SearchOptions& options_;
  const Control& control_;
  int64_t deadline_ = 0;
  std::vector<double> reach_;
};

}  // namespace

void Search(Coverage& coverage, const Judge& judge, const SearchOptions& options, Random& random,
            const Control& control) {
  Searcher searcher(coverage, judge, options, control);
  searcher.Climb(random);
  searcher.Polish();
}

}  // namespace fairseed
