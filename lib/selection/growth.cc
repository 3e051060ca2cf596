#include "lib/selection/growth.h"

#include <algorithm>
#include <cmath>

#include "lib/base/status_macros.h"
#include "lib/selection/candidates.h"
#include "lib/selection/sentinel.h"

namespace fairseed {
namespace {

// Fresh samples confirm the seeds if each figure that matters rests on enough hits among them, and
// the objective falls short of its promise by no more than a share.
struct Standard {
  double hits;
  double shortfall;
};

Standard StandardFor(const Judge& judge, Effort effort) {
  if (effort == Effort::kQuick) return {3000, 0.055};
  // Fewer for each of many groups, as the sample grows with their number.
  const double groups = judge.steering().size();
  return {groups == 1 ? 27'000 : std::clamp(160'000 / groups, 8'000.0, 18'000.0), 0.022};
}

// The next step on the way to growing `needed` times. The last step is to be one of about 4, so
// that most of the samples are fresh when they judge.
double StepToward(double needed) {
  while (needed > 6) needed /= 4;
  return needed;
}

struct Trial {
  double hits = 0;
  double shortfall = 0;
};

// Compares `promised` reach with `fresh` samples, and fills in the rest of `evidence`.
Trial Try(const Judge& judge, std::vector<double> promised, const std::vector<Hits>& fresh,
          Evidence& evidence) {
  evidence.reach = promised;
  for (size_t g = 0; g < fresh.size(); ++g) {
    if (fresh[g].samples > 0) evidence.reach[g] = fresh[g].share();
  }
  const auto shortfall = [](double kept, double all) { return all > 0 ? 1 - kept / all : 0; };
  evidence.optimism = std::max(shortfall(judge.Total(evidence.reach), judge.Total(promised)), 0.0);

  const Goal& goal = judge.goal();
  const auto samples = static_cast<double>(fresh[judge.steering()[0]].samples);
  // Where no seed reaches anyone there is nothing to confirm, once many samples have shown it.
  Trial trial{.hits =
                  judge.Total(promised) > 0 ? judge.Total(evidence.reach) * samples : samples / 64};
  std::vector<double> kept = evidence.reach;
  for (const size_t g : judge.steering()) {
    const bool matters = goal.kind != Goal::Kind::kReach || !goal.bands.empty() ||
                         (!goal.floors.empty() && goal.floors[g] > 0);
    if (!matters) continue;
    if (promised[g] == 0 && kept[g] == 0) {
      promised[g] = kept[g] = 1;  // Out of reach, and so no test of the others.
    } else {
      trial.hits = std::min<double>(trial.hits, fresh[g].hits);
    }
  }
  trial.shortfall = shortfall(judge.Value(kept), judge.Value(promised));
  return trial;
}

}  // namespace

absl::StatusOr<Selection> GrowAndSolve(SamplePool& pool, const Judge& judge, const Method& method,
                                       const Control& control) {
  Selection selection;
  selection.per_group = kFirstSamples;
  FS_RETURN_IF_ERROR(pool.Grow(selection.per_group, {control.stop}));
  // How many times larger the pool may yet become.
  const auto room = [&pool, &caps = method.caps] {
    return std::min({caps.entries / (pool.entries() + 1), caps.samples / pool.samples(),
                     caps.visits / pool.visits()});
  };
  const auto grow = [&](double factor) -> absl::StatusOr<bool> {
    const auto per_group = static_cast<int64_t>(selection.per_group * factor);
    const absl::Status status = pool.Grow(per_group, control);
    if (absl::IsDeadlineExceeded(status)) return false;
    FS_RETURN_IF_ERROR(status);
    selection.per_group = per_group;
    return true;
  };
  for (bool grown = true; grown && selection.per_group < 4096;) {
    while (!method.candidates) {
      const std::optional<NodeId> sentinel = FindSentinel(pool, judge, selection.sentinels);
      if (!sentinel) break;
      pool.Require(selection.sentinels.emplace_back(*sentinel));
    }
    // Vast samples go on in small steps, which may yet show a sentinel.
    const bool hopeful =
        selection.sentinels.empty() && !method.candidates && AllowsSentinel(pool, judge, {});
    if (room() < (hopeful ? 2 : 8)) break;
    FS_ASSIGN_OR_RETURN(grown, grow(room() < 8 ? 2 : 4));
  }

  const Standard standard = StandardFor(judge, method.effort);
  Evidence evidence;
  double growth = 4;
  while (true) {
    Coverage coverage(
        pool, method.candidates ? method.candidates() : ChooseCandidates(pool, evidence.seeds));
    method.solve(coverage, evidence);
    FS_RETURN_IF_ERROR(control.Check());
    selection.seeds = evidence.seeds = coverage.SeedNodes();
    selection.reach = coverage.Reach();
    control.Report("selecting", pool.samples(), 0);
    if (selection.confirmed || room() < 1.5) break;

    const int64_t before = selection.per_group;
    const size_t first_new_block = pool.blocks().size();
    FS_ASSIGN_OR_RETURN(const bool grown, grow(std::min(growth, room())));
    if (!grown) break;
    const Trial trial =
        Try(judge, selection.reach, pool.CountHits(selection.seeds, first_new_block), evidence);
    // Confirmed seeds get one more round on all the samples. The shortfall is noise, so there it
    // will be smaller by the root of their growth.
    const double shortfall = trial.shortfall * std::sqrt(1.0 * before / selection.per_group);
    selection.confirmed = trial.hits >= standard.hits && shortfall <= standard.shortfall &&
                          (!method.suffices || method.suffices(evidence));
    const double rate = (trial.hits + 1) / (selection.per_group - before);
    const double for_hits = 1.1 * standard.hits / rate / selection.per_group;
    const double excess = std::max(shortfall, 0.0) / standard.shortfall;
    growth = for_hits > 5 ? StepToward(for_hits * 4 / 3)
                          : std::max({1 + for_hits, 2.0, std::min(excess * excess, 4.0)});
  }
  // The caller's own required seeds come first.
  const auto is_sentinel = [&](NodeId seed) {
    return std::ranges::count(selection.sentinels, seed) > 0;
  };
  std::ranges::stable_partition(std::span(selection.seeds).first(pool.rules().required.size()),
                                std::not_fn(is_sentinel));
  selection.samples = pool.samples();
  selection.time_limited = control.out_of_time();
  return selection;
}

}  // namespace fairseed
