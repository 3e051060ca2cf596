// Seeds from an embedding, as in Khajehnejad et al. 2020, "Adversarial Graph Embeddings for Fair
// Influence Maximization over Social Networks". Each method returns the required seeds, and
// fills the other places from clusters of the free choices. If its picks cost more than the budget,
// the dearest give way to the nearest people who cost less.
#ifndef FAIRSEED_LIB_SELECTION_CLUSTERING_CLUSTER_SELECTION_H_
#define FAIRSEED_LIB_SELECTION_CLUSTERING_CLUSTER_SELECTION_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/control.h"
#include "lib/base/random.h"
#include "lib/graph/groups.h"
#include "lib/graph/node_vectors.h"
#include "lib/selection/objective/rules.h"

namespace fairseed {

struct ClusterOptions {
  SeedRules rules;
  // At most k are made. They share the seeds evenly, the largest first where k does not divide;
  // what one is too small to take goes to the others.
  size_t clusters = 4;
  uint64_t random_seed = kDefaultRandomSeed;
};

// `count` seeds are to come from `people`.
struct Quota {
  std::vector<NodeId> people;
  size_t count = 0;
};

// Algorithm 2, lines 1 to 7: a quota for each cluster and group. With several attributes, a group
// is the people who agree in all of them.
absl::StatusOr<std::vector<Quota>> FairQuotas(const NodeVectors& z, const Groups& groups,
                                              const ClusterOptions& options,
                                              const Control& control = {});

// Line 2 alone: for each node its cluster, or Attribute::kBlank if it is no free choice.
absl::StatusOr<std::vector<int32_t>> ClusterOfEach(const NodeVectors& z,
                                                   const ClusterOptions& options,
                                                   const Control& control = {});

// Fair Selection, Algorithm 2.
absl::StatusOr<std::vector<NodeId>> FairSelection(const NodeVectors& z, const Groups& groups,
                                                  const ClusterOptions& options,
                                                  const Control& control = {});

// Normal Selection as section 3 defines it: the centroids of k clusters.
absl::StatusOr<std::vector<NodeId>> CentroidSelection(const NodeVectors& z,
                                                      const ClusterOptions& options,
                                                      const Control& control = {});

// Normal Selection as section 5 runs it: the nodes nearest to the centers of a few clusters.
absl::StatusOr<std::vector<NodeId>> NearestSelection(const NodeVectors& z,
                                                     const ClusterOptions& options,
                                                     const Control& control = {});

}  // namespace fairseed

#endif  // FAIRSEED_LIB_SELECTION_CLUSTERING_CLUSTER_SELECTION_H_
