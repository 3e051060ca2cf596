#include "lib/selection/search/stopping.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "lib/base/parallel.h"
#include "lib/base/status_macros.h"
#include "lib/estimation/intervals.h"
#include "lib/selection/objective/standing.h"
#include "lib/selection/search/candidates.h"
#include "lib/selection/search/forward_plan.h"
#include "lib/selection/search/sentinel.h"

namespace fairseed {
namespace {

// A test tells how many samples are needed, but no further ahead than this many times its own.
constexpr double kMostGrowth = 4;
constexpr double kCheapPart = 10;

class StopAndStareLoop {
 public:
  StopAndStareLoop(SamplePool& pool, const Judge& judge, const Solver& solver, Accuracy accuracy,
                   const Budget& budget)
      : pool_(pool), judge_(judge), solver_(solver), accuracy_(accuracy), budget_(budget) {}

  absl::StatusOr<Selection> Run() {
    FS_RETURN_IF_ERROR(DrawFirstSamples());
    const Solver::Fill* winner = &solver_.search;
    while (true) {
      TakeSentinels();
      if (Affordable() < 2) break;
      FS_RETURN_IF_ERROR(MakePlans());
      const size_t first_fresh = pool_.blocks().size();
      FS_ASSIGN_OR_RETURN(const bool grown, Grow(2));
      if (!grown) break;
      const double excess = Validate(first_fresh) / accuracy_.epsilon;
      // A small part of the budget is always worth spending, and more so the more groups must
      // agree.
      const double cheap = budget_.usual / kCheapPart * std::sqrt(judge_.steering().size());
      double growth = std::max(excess * excess, cheap / pool_.work());
      winner = Winner(first_fresh, growth <= kMostGrowth);
      const double within_budget = 2 * budget_.usual / pool_.work();
      if (HasLeveledOff(first_fresh)) growth = std::min(growth, within_budget);
      if (growth > 1) FS_RETURN_IF_ERROR(Economize(growth));
      // A baseline that beats the search on these samples need not beat it on more.
      selection_.confirmed = growth <= (winner == &solver_.search ? kMostGrowth : 1);
      // Otherwise it goes as far as should bring the end within sight of the next test.
      const double ahead = std::min(growth, within_budget) / kMostGrowth / 2;
      const double step = selection_.confirmed ? std::min(growth, Affordable())
                                               : std::min({ahead, kMostGrowth, Affordable() / 2});
      if (step > 1) FS_RETURN_IF_ERROR(Grow(step).status());
      if (selection_.confirmed) break;
    }
    if (!tested_ && control_.cut_short() && !solver_.baselines.empty())
      winner = solver_.baselines.data();
    return Finish(*winner);
  }

 private:
  using Clock = std::chrono::steady_clock;

  // How many times larger the pool may become, and still leave time for a round on it.
  double Affordable() const {
    const double within_caps = std::min(pool_.Headroom(), budget_.most / pool_.work());
    const double spent = std::chrono::duration<double>(Clock::now() - start_).count();
    const double in_time = control_.seconds_left() / spent;
    control_.NoteCut(in_time < std::min(within_caps, 2 * kMostGrowth));
    return std::min(within_caps, in_time);
  }

  // False if the samples were too late or too large.
  absl::StatusOr<bool> Grow(double factor) {
    const auto per_group = static_cast<int64_t>(std::ceil(selection_.per_group * factor));
    const absl::Status status = pool_.Grow(per_group, control_);
    if (control_.NoteCut(absl::IsDeadlineExceeded(status)) ||
        (absl::IsResourceExhausted(status) && !pool_.blocks().empty()))
      return false;
    FS_RETURN_IF_ERROR(status);
    selection_.per_group = per_group;
    return true;
  }

  absl::Status DrawFirstSamples() {
    if (WorkOfPreparing(pool_.source().graph()) > budget_.first) {
      FS_ASSIGN_OR_RETURN(selection_.per_group,
                          StartForwardIfCheaper(pool_, budget_.first, Kept(), {control_.stop}));
    }
    if (!pool_.forward()) FS_RETURN_IF_ERROR(pool_.Grow(selection_.per_group = 1, {control_.stop}));
    start_ = Clock::now();  // Those also prepared the arcs.
    FS_ASSIGN_OR_RETURN(bool grown, Grow(pool_.forward() ? 2 : kFirstSamples));
    while (grown) {
      TakeSentinels();
      if (pool_.work() > budget_.first / kMostGrowth || Affordable() < 2 * kMostGrowth) break;
      FS_ASSIGN_OR_RETURN(grown,
                          Grow(std::clamp(budget_.first / 2 / pool_.work(), 2.0, kMostGrowth)));
    }
    return absl::OkStatus();
  }

  void TakeSentinels() {
    while (pool_.only().empty() && !control_.out_of_time()) {
      const std::optional<NodeId> sentinel = FindSentinel(pool_, judge_, selection_.sentinels);
      if (!sentinel) return;
      pool_.Require(selection_.sentinels.emplace_back(*sentinel));
      validation_ = {};  // The samples can no longer measure seeds without them.
    }
  }

  std::vector<NodeId> Kept() const {
    std::vector<NodeId> kept = solver_.keep ? solver_.keep() : std::vector<NodeId>();
    kept.insert(kept.end(), validation_.seeds.begin(), validation_.seeds.end());
    return kept;
  }

  absl::Status MakePlans() {
    Coverage coverage(pool_, ChooseCandidates(pool_, Kept()));
    // More samples are worth more than a longer search on these.
    const Control control = control_.Within(1 / (2 * kMostGrowth));
    rivals_.clear();
    for (const Solver::Fill& baseline : solver_.baselines) {
      baseline(coverage, validation_, control);
      rivals_.push_back(coverage.SeedNodes());
      coverage.Assign(coverage.WithRequired({}));
    }
    solver_.search(coverage, validation_, control);
    selection_.seeds = coverage.SeedNodes();
    selection_.reach = coverage.Reach();
    control_.Report("selecting", pool_.samples(), 0);
    return control_.Check();
  }

  // A group that no seed can help is no test of the others, so it counts as fully reached.
  std::vector<double> Testable(std::vector<double> reach) const {
    for (const size_t g : out_of_reach_) reach[g] = 1;
    return reach;
  }

  // Returns how far the lower bound on the seeds' value falls short of their training value, as a
  // share of it.
  double Validate(size_t first_fresh) {
    const std::vector<double>& trained = selection_.reach;
    const std::vector<double> fresh = pool_.ReachOf(selection_.seeds, first_fresh);
    const std::vector<double>& before = pool_.reached_before();
    earlier_seeds_ = std::move(validation_.seeds);
    validation_ = {selection_.seeds, fresh};
    if (judge_.Total(trained) > judge_.Total(fresh))
      validation_.optimism = 1 - judge_.Total(fresh) / judge_.Total(trained);
    tested_ = true;

    out_of_reach_.clear();
    for (const size_t g : judge_.steering()) {
      const double rounding = before[g] > 0 ? 2.0 / pool_.count(g) : 0;
      if (judge_.goal().objective != TotalReach &&
          std::max(trained[g], fresh[g]) <= before[g] + rounding)
        out_of_reach_.push_back(g);
    }
    const std::vector<double> weights = judge_.objective().Supergradient(Testable(fresh));
    double variance = 0;  // Of the value, on the fresh half of the pool.
    for (size_t g = 0; g < weights.size(); ++g)
      variance += 2 * weights[g] * weights[g] * pool_.Variance(g, fresh[g]);
    error_ = std::sqrt(variance);
    const double trained_value = judge_.Value(Testable(trained));
    // Fresh samples can be lucky too, so the gap is never taken to be less than their noise.
    const double low = std::min(judge_.Value(Testable(fresh)) - error_,
                                trained_value - NormalBound(accuracy_.delta) * error_);
    // In a second wave, only what the seeds add can tell them apart.
    const double added = std::max(low - judge_.Value(before), low / kFirstSamples);
    return std::max(added > 0                   ? (trained_value - low) / added
                    : judge_.Total(trained) > 0 ? INFINITY
                                                : 0,
                    solver_.other_error ? solver_.other_error(validation_) : 0);
  }

  bool HasLeveledOff(size_t first_fresh) const {
    if (earlier_seeds_.empty()) return false;
    return judge_.Value(Testable(pool_.ReachOf(earlier_seeds_, first_fresh))) >=
           (1 - accuracy_.epsilon) * judge_.Value(Testable(validation_.reach));
  }

  // Seeds that have passed the test give way only to a baseline that is better beyond noise.
  const Solver::Fill* Winner(size_t first_fresh, bool passed) const {
    const Solver::Fill* winner = &solver_.search;
    Standing best;
    best.Measure(judge_, validation_.reach, passed ? NormalBound(accuracy_.delta) * error_ : 0);
    double tolerance =
        passed && error_ > 0 ? error_ / judge_.Value(Testable(validation_.reach)) : 0;
    for (size_t i = 0; i < rivals_.size(); ++i) {
      Standing rival;
      rival.Measure(judge_, pool_.ReachOf(rivals_[i], first_fresh));
      // One that ties on the worst group must not trail it, and win by the next worst alone.
      if (!rival.Beats(best, tolerance, tolerance) ||
          (rival.missed == best.missed && rival.ranks[0] < best.ranks[0]))
        continue;
      winner = &solver_.baselines[i];
      best = std::move(rival);
      tolerance = 0;
    }
    return winner;
  }

  // Makes further samples cheaper, where the pool is to grow `growth` times in all.
  absl::Status Economize(double growth) {
    if (!pool_.only().empty()) return absl::OkStatus();
    // A plan takes a few passes over the arcs, so it waits until reverse samples have cost as much.
    const double planning = (budget_.first + pool_.source().graph().num_arcs()) / kStepsOfAVisit;
    const double coming = std::min(growth * pool_.work(), budget_.usual);
    if (may_turn_ && selection_.sentinels.empty() && coming > budget_.usual / 2 &&
        Affordable() > kMostGrowth) {
      if (pool_.work() < planning) return absl::OkStatus();
      may_turn_ = false;
      FS_RETURN_IF_ERROR(
          TurnForwardIfCheaper(pool_, selection_.per_group, validation_.seeds, Kept(), control_));
    }
    // Most of a sample's people are no candidates. Once more samples would hardly change who is,
    // those people are dropped where the samples are drawn, and so are never sent or stored.
    if (pool_.only().empty() && coming < 2 * kMostGrowth * pool_.work() &&
        !MayNeedSentinel(pool_, judge_, selection_.sentinels))
      pool_.KeepOnly(ChooseCandidates(pool_, Kept()));
    return absl::OkStatus();
  }

  absl::StatusOr<Selection> Finish(const Solver::Fill& winner) {
    const auto choose = [&] {
      Coverage coverage(pool_, ChooseCandidates(pool_, Kept()));
      winner(coverage, validation_, control_);
      if (solver_.finish) solver_.finish(coverage, validation_, control_);
      selection_.seeds = coverage.SeedNodes();
      selection_.reach = coverage.Reach();
    };
    if (!solver_.beside) {
      choose();
    } else if (validation_.seeds.empty()) {
      choose();
      solver_.beside(selection_, pool_);
    } else {
      InParallel(choose, [&, tested = selection_] { solver_.beside(tested, pool_); });
    }
    FS_RETURN_IF_ERROR(control_.Check());
    selection_.samples = pool_.samples();
    // The caller's own required seeds come first.
    std::ranges::stable_partition(
        std::span(selection_.seeds).first(pool_.rules().required.size()),
        [&](NodeId seed) { return std::ranges::count(selection_.sentinels, seed) == 0; });
    return std::move(selection_);
  }

  SamplePool& pool_;
  const Judge& judge_;
  const Solver& solver_;
  const Accuracy accuracy_;
  const Budget& budget_;
  const Control& control_ = budget_.control;
  Clock::time_point start_;
  Selection selection_;
  std::vector<std::vector<NodeId>> rivals_;  // The baselines' seeds in this round.
  Validation validation_;
  double error_ = 0;                   // The standard error of its value.
  std::vector<size_t> out_of_reach_;   // Groups.
  std::vector<NodeId> earlier_seeds_;  // Of the round before.
  bool tested_ = false;
  bool may_turn_ = true;  // To forward samples; that is considered once.
};

}  // namespace

absl::StatusOr<Selection> StopAndStare(SamplePool& pool, const Judge& judge, const Solver& solver,
                                       Accuracy accuracy, const Budget& budget) {
  return StopAndStareLoop(pool, judge, solver, accuracy, budget).Run();
}

}  // namespace fairseed
