#include "services/orchestrator/calls/middle_course.h"

#include <vector>

namespace fairseed {
namespace {

// The smallest group that has most of the seeds, and at least twice as many as greedy gives it.
const Group* MostSeededGroup(const Groups& groups, const CampaignRun::Pair& pair) {
  // Of very few seeds, that would tell each one's inferred group.
  if (groups.inferred() && pair.main.result.seeds_size() < kFewestShown) return nullptr;
  const std::vector<double> seeds = groups.PeopleIn(pair.main.seeds());
  const std::vector<double> of_greedy = groups.PeopleIn(pair.greedy.seeds());
  const Group* found = nullptr;
  for (const size_t g : groups.Steering()) {
    if (2 * seeds[g] > pair.main.result.seeds_size() && seeds[g] >= 2 * of_greedy[g] &&
        (found == nullptr || groups[g].people < found->people))
      found = &groups[g];
  }
  return found;
}

}  // namespace

absl::StatusOr<std::optional<v1::MiddleCourse>> FindMiddleCourse(
    const v1::FindFairSeedsRequest& request, const Campaign& campaign, const Graph& graph,
    const CampaignRun::Pair& pair, CampaignRun& run, double share) {
  const v1::Reach& fair = pair.main.result.reach();
  const v1::Reach& greedy = pair.greedy.result.reach();
  const double before = campaign.ReachedBefore();
  if (request.objective() != v1::OBJECTIVE_MAXIMIN || fair.groups_size() < 2 ||
      run.counts_newcomers() || request.has_target_reach() ||
      fair.total().fraction() - before >= 0.75 * (greedy.total().fraction() - before) ||
      fair.worst_group().fraction() <= greedy.worst_group().fraction()) {
    return std::nullopt;
  }
  const Group* group = MostSeededGroup(*campaign.groups, pair);
  if (group == nullptr) return std::nullopt;
  v1::MiddleCourse middle;
  middle.set_attribute(group->attribute);
  middle.set_value(group->value);
  middle.set_floor((fair.worst_group().fraction() + greedy.worst_group().fraction()) / 2);
  v1::Targets targets = request.targets();
  for (const v1::GroupReach& each : fair.groups()) {
    v1::Targets::Floor& floor = *targets.add_floors();
    floor.set_attribute(each.attribute());
    floor.set_value(each.value());
    floor.set_fraction(middle.floor());
  }
  FS_ASSIGN_OR_RETURN(const Contender contender, Contender::Resolve({request.method(), request.k(),
                                                                     v1::OBJECTIVE_REACH, targets},
                                                                    request, campaign, graph));
  FS_ASSIGN_OR_RETURN(const CampaignRun::Outcome outcome,
                      run.Run(contender, [&] { return pair.greedy.seeds(); }, share));
  *middle.mutable_result() = outcome.result;
  return middle;
}

}  // namespace fairseed
