#include "lib/selection/search/forward_plan.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "lib/base/status_macros.h"
#include "lib/estimation/reach.h"
#include "lib/selection/baselines.h"
#include "lib/selection/objective/goal.h"
#include "lib/selection/search/candidates.h"
#include "lib/selection/search/shortlist.h"

namespace fairseed {
namespace {

// Makes forward the groups for which that costs least, and says whether there are any. The worlds
// serve all groups at once, so those that need the most stay with reverse samples.
// `reverse_work` is that of one sample for each group.
bool ChooseGroups(const SamplePool& pool, double reverse_work, double work_of_world,
                  ForwardPlan& plan) {
  const Groups& groups = pool.groups();
  const auto worlds_for = [&](size_t g) {
    return pool.Portion(g) * plan.dispersions[g] / groups[g].size();
  };
  std::vector<size_t> steering = groups.Steering();
  std::ranges::stable_sort(steering, {}, worlds_for);
  plan.groups.clear();
  plan.worlds_per_sample = 0;
  double least_work = reverse_work;
  for (size_t i = 0; i < steering.size(); ++i) {
    // Hits are counted in 31 bits, which must hold them however correlated they are.
    if (plan.dispersions[steering[i]] > 1 << 12) break;
    const double work = reverse_work * (steering.size() - i - 1) / steering.size() +
                        2 * work_of_world * worlds_for(steering[i]);
    if (work >= least_work) continue;
    least_work = work;
    plan.worlds_per_sample = worlds_for(steering[i]);
  }
  for (size_t g = 0; g < groups.size(); ++g)
    plan.groups.push_back(!groups[g].steers || worlds_for(g) <= plan.worlds_per_sample);
  return plan.worlds_per_sample > 0;
}

// A plan that has only the dispersions of the cascades from `seeds`, which reach about this many
// `people`. There is none if `work` pays for too few of those, or if a shortlist of `quota` would
// not pay though it spread no further than they do.
absl::StatusOr<std::optional<ForwardPlan>> Pilot(const SamplePool& pool,
                                                 std::span<const NodeId> seeds, double people,
                                                 double work, double reverse_work, size_t quota,
                                                 const Control& control) {
  const Groups& groups = pool.groups();
  const auto cascades = static_cast<int64_t>(work / (people + groups.size()) / 2);
  if (cascades < kFirstSamples) return std::nullopt;
  const SampleRange range{.stream = ~pool.stream(),
                          .end = std::min(cascades, kFirstSamples * kFirstSamples)};
  FS_ASSIGN_OR_RETURN(const Tally pilot, pool.source().Count(seeds, range, {control.stop}));
  ForwardPlan plan;
  for (size_t g = 0; g < groups.size(); ++g) {
    // The design effect of cluster sampling: the variance of a world's hits over their mean.
    const double weight = groups[g].weight();
    const double mean = pilot.groups[g].sum / weight / pilot.samples - pool.reached_before()[g];
    const double variance = Variance(pilot.groups[g], pilot.samples, groups[g].weight());
    plan.dispersions.push_back(1 + (mean > 0 ? variance * groups[g].size() / mean : 0));
  }
  if (!ChooseGroups(pool, reverse_work, WorkOf(1.0 * pilot.visits / pilot.samples, quota), plan))
    return std::nullopt;
  return plan;
}

// Whether most visits of these forward samples are the first to their person in their world.
bool SeldomMeet(const Samples& worlds) {
  double roots = 0;
  double repeats = 0;
  for (const SampleBlock& block : worlds.blocks) {
    for (const auto& [node, count] : block.singles) roots += count;
    roots += block.size();
    repeats += block.nodes.size() - block.size();
  }
  return repeats < roots;
}

}  // namespace

absl::Status TurnForwardIfCheaper(SamplePool& pool, int64_t per_group, std::vector<NodeId> seeds,
                                  std::span<const NodeId> keep, const Control& control) {
  const Groups& groups = pool.groups();
  std::ranges::sort(seeds);
  const double people = Judge(groups, {}).Total(pool.ReachOf(seeds)) * groups.people;
  const double reverse_work = pool.work() / per_group;
  // Scores have no noise, so half of the usual quota will do.
  const size_t quota = CandidateQuota(pool.rules()) / 2;
  FS_ASSIGN_OR_RETURN(std::optional<ForwardPlan> plan,
                      Pilot(pool, seeds, people, pool.work(), reverse_work, quota, control));
  if (!plan) return absl::OkStatus();

  // The samples so far add those who are best in a part of the graph that the scores' best miss.
  FS_ASSIGN_OR_RETURN(const SampledProbabilities probabilities, pool.source().probabilities());
  std::vector<NodeId> kept =
      HighestScores(pool.source(), probabilities, pool.rules(), quota).people;
  kept.insert(kept.end(), keep.begin(), keep.end());
  plan->shortlist = ChooseCandidates(pool, kept, quota / 4);
  const absl::StatusOr<Samples> worlds =
      pool.source().DrawForward({plan->shortlist, ~pool.stream(), 0, 2}, plan->groups, control);
  absl::Status status = worlds.status();
  if (status.ok() && ChooseGroups(pool, reverse_work, worlds->visits / 2.0, *plan))
    status = pool.TurnForward(*std::move(plan), per_group, control);
  const bool late = control.NoteCut(absl::IsDeadlineExceeded(status));
  return late || absl::IsResourceExhausted(status) ? absl::OkStatus() : status;
}

absl::StatusOr<int64_t> StartForwardIfCheaper(SamplePool& pool, double work,
                                              std::span<const NodeId> keep,
                                              const Control& control) {
  const SampleSource& source = pool.source();
  if (!pool.rules().quotas.empty()) return 0;  // Scores do not rank each value's people.
  const double reverse_work = WorkOf(1, 1) * pool.groups().Steering().size();  // At the least.
  const size_t quota = CandidateQuota(pool.rules()) / 2;
  std::optional<ForwardPlan> plan;
  const auto serves_all = [&] { return plan && std::ranges::count(plan->groups, false) == 0; };
  const auto pilot = [&](std::span<const NodeId> seeds) -> absl::Status {
    FS_ASSIGN_OR_RETURN(const Tally one, source.Count(seeds, {.end = 1}, control));
    FS_ASSIGN_OR_RETURN(plan, Pilot(pool, seeds, one.visits, work, reverse_work, quota, control));
    return absl::OkStatus();
  };
  std::vector<NodeId> by_degree = HighestDegree(source.graph().out(), pool.rules());
  std::ranges::sort(by_degree);
  FS_RETURN_IF_ERROR(pilot(by_degree));
  if (!serves_all()) return 0;

  FS_ASSIGN_OR_RETURN(const SampledProbabilities probabilities, source.probabilities());
  auto [kept, best, may_lack_seeds] = HighestScores(source, probabilities, pool.rules(), quota);
  if (may_lack_seeds) return 0;
  FS_RETURN_IF_ERROR(pilot(best));
  if (!serves_all()) return 0;
  kept.insert(kept.end(), keep.begin(), keep.end());
  plan->shortlist = ChooseCandidates(pool, kept, 0);
  const absl::StatusOr<Samples> worlds =
      source.DrawForward({plan->shortlist, ~pool.stream(), 0, 2}, plan->groups, control);
  if (absl::IsResourceExhausted(worlds.status())) return 0;
  FS_RETURN_IF_ERROR(worlds.status());
  ChooseGroups(pool, reverse_work, worlds->visits / 2.0, *plan);
  if (!serves_all() || !SeldomMeet(*worlds)) return 0;
  const auto per_group = static_cast<int64_t>(std::ceil(2 / plan->worlds_per_sample));
  FS_RETURN_IF_ERROR(pool.TurnForward(*std::move(plan), per_group, control));
  return per_group;
}

}  // namespace fairseed
