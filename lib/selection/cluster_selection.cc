#include "lib/selection/cluster_selection.h"

#include <algorithm>
#include <map>
#include <utility>

#include "lib/base/status_macros.h"
#include "lib/selection/kmeans.h"

namespace fairseed {
namespace {

// G^i and N^i of Algorithm 2.
struct Neighborhood {
  std::vector<NodeId> points;
  std::vector<NodeId> nearest;
};

// Lines 1 to 5.
absl::StatusOr<std::vector<Neighborhood>> Neighborhoods(const NodeVectors& z,
                                                        const ClusterOptions& options,
                                                        const Control& control) {
  Random random(options.random_seed, Purpose::kClustering);
  FS_ASSIGN_OR_RETURN(std::vector<Cluster> clusters,
                      KMeans(z, Everyone(z.num_nodes())[0].members,
                             std::min(options.clusters, options.k), random, control));
  std::ranges::stable_sort(clusters, {}, [](const Cluster& c) { return c.points.size(); });
  std::vector<Neighborhood> result;
  size_t seeds_left = options.k;
  for (size_t i = 0; i < clusters.size(); ++i) {
    auto& [center, points] = clusters[i];
    const size_t s = std::min(seeds_left / (clusters.size() - i), points.size());
    seeds_left -= s;
    std::vector<NodeId> nearest = Nearest(z, center, points, s);
    result.push_back({std::move(points), std::move(nearest)});
  }
  return result;
}

// ClustersCenters(count, people). A centroid stands for the nearest of them not yet chosen.
absl::Status AddCentroids(const NodeVectors& z, Quota quota, Random& random, const Control& control,
                          std::vector<NodeId>& seeds) {
  FS_ASSIGN_OR_RETURN(const std::vector<Cluster> clusters,
                      KMeans(z, quota.people, quota.count, random, control));
  for (const Cluster& cluster : clusters) {
    FS_RETURN_IF_ERROR(control.Check());
    seeds.push_back(Nearest(z, cluster.center, quota.people, 1)[0]);
    std::erase(quota.people, seeds.back());
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<Quota>> FairQuotas(const NodeVectors& z, const Groups& groups,
                                              const ClusterOptions& options,
                                              const Control& control) {
  FS_ASSIGN_OR_RETURN(const auto neighborhoods, Neighborhoods(z, options, control));
  const auto group_of = [&](NodeId node) {
    std::vector<GroupId> key;
    key.reserve(groups.partitions.size());
    for (const std::vector<GroupId>& partition : groups.partitions) key.push_back(partition[node]);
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

absl::StatusOr<std::vector<NodeId>> FairSelection(const NodeVectors& z, const Groups& groups,
                                                  const ClusterOptions& options,
                                                  const Control& control) {
  FS_ASSIGN_OR_RETURN(std::vector<Quota> quotas, FairQuotas(z, groups, options, control));
  Random random(SubKey(StreamKey(options.random_seed, Purpose::kClustering), 0));
  std::vector<NodeId> seeds;
  for (Quota& quota : quotas) {  // Line 8.
    FS_RETURN_IF_ERROR(AddCentroids(z, std::move(quota), random, control, seeds));
  }
  return seeds;
}

absl::StatusOr<std::vector<NodeId>> CentroidSelection(const NodeVectors& z,
                                                      const ClusterOptions& options,
                                                      const Control& control) {
  Random random(options.random_seed, Purpose::kClustering);
  std::vector<NodeId> seeds;
  FS_RETURN_IF_ERROR(
      AddCentroids(z, {Everyone(z.num_nodes())[0].members, options.k}, random, control, seeds));
  return seeds;
}

absl::StatusOr<std::vector<NodeId>> NearestSelection(const NodeVectors& z,
                                                     const ClusterOptions& options,
                                                     const Control& control) {
  FS_ASSIGN_OR_RETURN(const auto neighborhoods, Neighborhoods(z, options, control));
  std::vector<NodeId> seeds;
  for (const auto& [points, nearest] : neighborhoods) {
    seeds.insert(seeds.end(), nearest.begin(), nearest.end());
  }
  return seeds;
}

}  // namespace fairseed
