#include "lib/selection/diversity.h"

#include <algorithm>

#include "lib/base/random.h"
#include "lib/base/status_macros.h"
#include "lib/selection/greedy.h"
#include "lib/selection/sample_pool.h"

namespace fairseed {
namespace {

Network WithinGroups(const Graph& graph, Probabilities probabilities,
                     const std::vector<GroupId>& partition) {
  std::vector<float> stays;
  stays.reserve(graph.num_arcs());
  for (NodeId node = 0; node < graph.num_nodes(); ++node) {
    for (const NodeId other : graph.out()[node])
      stays.push_back(partition[node] == partition[other] ? 1 : 0);
  }
  probabilities.Multiply(graph, std::move(stays));
  return MakeNetwork(graph, probabilities, Flow::kReverse);
}

SeedRules ShareOf(const SeedRules& rules, const Groups& groups, size_t group) {
  const uint64_t weight = groups[group].weight();
  SeedRules share{
      .k = 0,
      .excluded = std::vector<bool>(groups.num_nodes(), true),
      .costs = rules.costs,
      .budget = static_cast<int64_t>(static_cast<double>(weight) / groups.weight * rules.budget)};
  for (const NodeId member : groups[group].members) {
    share.excluded[member] = !rules.Allows(member);
    share.k += rules.Allows(member);
  }
  share.k = std::min<size_t>(share.k, (rules.k * weight + groups.weight - 1) / groups.weight);
  return share;
}

}  // namespace

absl::StatusOr<std::vector<double>> DiversityFloors(const Graph& graph,
                                                    const Probabilities& probabilities,
                                                    const Groups& groups, const SeedRules& rules,
                                                    uint64_t random_seed, const Control& control) {
  std::vector<double> floors(groups.size());
  const std::vector<size_t> steering = groups.Steering();
  for (const std::vector<GroupId>& partition : groups.partitions) {
    const Network within = WithinGroups(graph, probabilities, partition);
    for (const size_t g : steering) {
      if (partition[groups[g].members[0]] != g) continue;
      SeedRules share = ShareOf(rules, groups, g);
      if (share.k == 0) continue;
      const Groups alone = Only(groups, g);
      const uint64_t key = SubKey(StreamKey(random_seed, Purpose::kDiversity), g);
      FS_ASSIGN_OR_RETURN(const Selection own, Greedy(within, alone, share, key, control));
      share.required = own.seeds;  // So that a sample ends at its first seed.
      std::ranges::sort(share.required);
      SamplePool fresh(within, alone, share, key);
      FS_RETURN_IF_ERROR(fresh.Grow(own.per_group, {control.stop}));
      floors[g] = fresh.CountHits(own.seeds)[0].share();
    }
  }
  return floors;
}

}  // namespace fairseed
