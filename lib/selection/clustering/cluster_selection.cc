#include "lib/selection/clustering/cluster_selection.h"

#include <algorithm>
#include <map>
#include <utility>

#include "lib/base/status_macros.h"
#include "lib/selection/clustering/kmeans.h"

namespace fairseed {
namespace {

// G^i and N^i of Algorithm 2.
struct Neighborhood {
  std::vector<NodeId> points;
  std::vector<NodeId> nearest;
};

size_t Places(const ClusterOptions& options) {
  return options.rules.k - options.rules.required.size();
}

// Lines 1 to 5.
absl::StatusOr<std::vector<Neighborhood>> Neighborhoods(const NodeVectors& z,
                                                        const ClusterOptions& options,
                                                        const Control& control) {
  size_t seeds_left = Places(options);
  if (seeds_left == 0) return std::vector<Neighborhood>();
  Random random(options.random_seed, Purpose::kClustering);
  FS_ASSIGN_OR_RETURN(std::vector<Cluster> clusters,
                      KMeans(z, FreeChoices(z.num_nodes(), options.rules),
                             std::min(options.clusters, seeds_left), random, control));
  std::ranges::stable_sort(clusters, {}, [](const Cluster& c) { return c.points.size(); });
  std::vector<Neighborhood> result;
  for (size_t i = 0; i < clusters.size(); ++i) {
    auto& [center, points] = clusters[i];
    const size_t s = std::min(seeds_left / (clusters.size() - i), points.size());
    seeds_left -= s;
    std::vector<NodeId> nearest = Nearest(z, center, points, s);
    result.push_back({std::move(points), std::move(nearest)});
  }
  return result;
}

// The picks from some people.
struct Picks {
  std::vector<NodeId> people;
  std::vector<NodeId> picked;
};

// ClustersCenters(count, people). A centroid stands for the nearest of them not yet chosen.
absl::StatusOr<Picks> Centroids(const NodeVectors& z, Quota quota, Random& random,
                                const Control& control) {
  Picks picks{std::move(quota.people)};
  if (quota.count == 0) return picks;
  FS_ASSIGN_OR_RETURN(const std::vector<Cluster> clusters,
                      KMeans(z, picks.people, quota.count, random, control));
  for (const Cluster& cluster : clusters) {
    FS_RETURN_IF_ERROR(control.Check());
    picks.picked.push_back(Nearest(z, cluster.center, picks.people, 1)[0]);
    std::erase(picks.people, picks.picked.back());
  }
  return picks;
}

// The highest price such that the picks fit the budget if none costs more.
int64_t Allowance(const std::vector<Picks>& all, const SeedRules& rules) {
  std::vector<int64_t> costs;
  for (const Picks& picks : all) {
    for (const NodeId node : picks.picked) costs.push_back(rules.Cost(node));
  }
  std::ranges::sort(costs, std::greater());
  int64_t left = rules.budget - rules.Cost(rules.required);
  for (; !costs.empty(); costs.pop_back()) {
    if (costs.back() > left / std::ssize(costs)) return left / std::ssize(costs);
    left -= costs.back();
  }
  return rules.budget;
}

// A pick with no cheaper stand-in among its own people takes one from anyone. The cheapest people
// fill any places that remain.
absl::StatusOr<std::vector<NodeId>> WithinRules(const NodeVectors& z, std::vector<Picks> all,
                                                const SeedRules& rules, const Control& control) {
  const int64_t allowance = Allowance(all, rules);
  std::vector<bool> taken(z.num_nodes());
  for (const Picks& picks : all) {
    for (const NodeId node : picks.picked) taken[node] = true;
  }
  const auto is_unfit = [&](NodeId node) { return taken[node] || rules.Cost(node) > allowance; };
  std::vector<NodeId> anyone = FreeChoices(z.num_nodes(), rules);
  std::vector<NodeId> ranking;
  std::vector<NodeId> dear;
  for (auto& [people, picked] : all) {
    for (const NodeId node : picked) {
      if (rules.Cost(node) <= allowance) {
        ranking.push_back(node);
        continue;
      }
      FS_RETURN_IF_ERROR(control.Check());
      std::erase_if(people, is_unfit);
      if (people.empty()) std::erase_if(anyone, is_unfit);
      if (people.empty() && anyone.empty()) {
        dear.push_back(node);
      } else {
        taken[ranking.emplace_back(Nearest(z, z[node], people.empty() ? anyone : people, 1)[0])] =
            true;
      }
    }
  }
  if (!dear.empty()) {
    anyone = FreeChoices(z.num_nodes(), rules);
    std::erase_if(anyone, [&](NodeId node) { return taken[node]; });
    dear.insert(dear.end(), anyone.begin(), anyone.end());
    std::ranges::stable_sort(dear, {}, [&](NodeId node) { return rules.Cost(node); });
    ranking.insert(ranking.end(), dear.begin(), dear.end());
  }
  return TakeInOrder(ranking, rules);
}

}  // namespace

absl::StatusOr<std::vector<Quota>> FairQuotas(const NodeVectors& z, const Groups& groups,
                                              const ClusterOptions& options,
                                              const Control& control) {
  FS_ASSIGN_OR_RETURN(const auto neighborhoods, Neighborhoods(z, options, control));
  const Groups whole =
      Drawn(groups, SubKey(StreamKey(options.random_seed, Purpose::kClustering), 1));
  const auto group_of = [&](NodeId node) {
    std::vector<GroupId> key;
    key.reserve(groups.partitions.size());
    for (const std::vector<GroupId>& partition : whole.partitions) key.push_back(partition[node]);
    return key;
  };
  std::vector<Quota> quotas;
  for (const auto& [points, nearest] : neighborhoods) {
    std::map<std::vector<GroupId>, Quota> by_group;
    for (const NodeId node : nearest) ++by_group[group_of(node)].count;                // Line 6.
    for (const NodeId node : points) by_group[group_of(node)].people.push_back(node);  // Line 7.
    for (auto& [group, quota] : by_group) {
      if (quota.count > 0) quotas.push_back(std::move(quota));
    }
  }
  return quotas;
}

absl::StatusOr<std::vector<int32_t>> ClusterOfEach(const NodeVectors& z,
                                                   const ClusterOptions& options,
                                                   const Control& control) {
  FS_ASSIGN_OR_RETURN(const auto neighborhoods, Neighborhoods(z, options, control));
  std::vector<int32_t> clusters(z.num_nodes(), Attribute::kBlank);
  for (size_t i = 0; i < neighborhoods.size(); ++i) {
    for (const NodeId node : neighborhoods[i].points) clusters[node] = static_cast<int32_t>(i);
  }
  return clusters;
}

absl::StatusOr<std::vector<NodeId>> FairSelection(const NodeVectors& z, const Groups& groups,
                                                  const ClusterOptions& options,
                                                  const Control& control) {
  FS_ASSIGN_OR_RETURN(std::vector<Quota> quotas, FairQuotas(z, groups, options, control));
  Random random(SubKey(StreamKey(options.random_seed, Purpose::kClustering), 0));
  std::vector<Picks> all;
  for (Quota& quota : quotas) {  // Line 8.
    FS_ASSIGN_OR_RETURN(all.emplace_back(), Centroids(z, std::move(quota), random, control));
  }
  return WithinRules(z, std::move(all), options.rules, control);
}

absl::StatusOr<std::vector<NodeId>> CentroidSelection(const NodeVectors& z,
                                                      const ClusterOptions& options,
                                                      const Control& control) {
  Random random(options.random_seed, Purpose::kClustering);
  Quota everyone{FreeChoices(z.num_nodes(), options.rules), Places(options)};
  FS_ASSIGN_OR_RETURN(Picks picks, Centroids(z, std::move(everyone), random, control));
  return WithinRules(z, {std::move(picks)}, options.rules, control);
}

absl::StatusOr<std::vector<NodeId>> NearestSelection(const NodeVectors& z,
                                                     const ClusterOptions& options,
                                                     const Control& control) {
  FS_ASSIGN_OR_RETURN(const auto neighborhoods, Neighborhoods(z, options, control));
  std::vector<Picks> all;
  all.reserve(neighborhoods.size());
  for (const auto& [points, nearest] : neighborhoods) all.push_back({points, nearest});
  return WithinRules(z, std::move(all), options.rules, control);
}

}  // namespace fairseed
