// Reverse-reachable samples, kept by the group of their root. The share of a group's samples that
// hold a seed estimates the group's reach without bias (Borgs et al. 2014).
//
// Each group has samples of its own, so a small one is estimated as well as a large one. A sample
// keeps only the people who may be seeds and, in that sample, would accept. One that meets a
// required seed is covered whatever else it holds, so it ends there and keeps that seed alone.
// Sample i of group g depends on (stream, g, i) alone, not on threads or on the steps of growth.
#ifndef FAIRSEED_LIB_SELECTION_SAMPLE_POOL_H_
#define FAIRSEED_LIB_SELECTION_SAMPLE_POOL_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "lib/base/control.h"
#include "lib/diffusion/network.h"
#include "lib/graph/groups.h"
#include "lib/selection/rules.h"

namespace fairseed {

// Consecutive samples of one group. Sample i is nodes[offsets[i], offsets[i + 1]).
struct SampleBlock {
  GroupId group = 0;
  std::vector<uint32_t> offsets = {0};
  std::vector<NodeId> nodes;

  size_t size() const { return offsets.size() - 1; }
  std::span<const NodeId> operator[](size_t i) const {
    return {nodes.data() + offsets[i], offsets[i + 1] - offsets[i]};
  }
};

// Of some samples of one group, how many hold a seed.
struct Hits {
  int64_t hits = 0;
  int64_t samples = 0;

  double share() const { return samples > 0 ? static_cast<double>(hits) / samples : 0; }
};

class SamplePool {
 public:
  static constexpr size_t kMaxEntries = size_t{1} << 29;

  enum class Roots {
    // Go round a group's members in turn, which has less variance. The groups that do not steer
    // count only toward the total, and get fewer samples.
    kEven,
    // Drawn independently, as a concentration bound needs; equally many for every group.
    kIndependent,
  };

  // The first two references must outlive the pool.
  SamplePool(const Network& reverse, const Groups& groups, SeedRules rules, uint64_t stream,
             Roots roots = Roots::kEven)
      : network_(reverse),
        groups_(groups),
        rules_(std::move(rules)),
        stream_(stream),
        roots_(roots),
        counts_(groups.size()) {}

  // Samples on all threads until each group has about `per_group`. If it fails, the pool stays as
  // it was: RESOURCE_EXHAUSTED beyond kMaxEntries, DEADLINE_EXCEEDED past the time limit.
  absl::Status Grow(int64_t per_group, const Control& control);

  // Makes `node`, who is in some sample, a required seed, and cuts short the samples that hold
  // them.
  void Require(NodeId node);

  // For each group, in the blocks from `first_block` on.
  std::vector<Hits> CountHits(std::span<const NodeId> seeds, size_t first_block = 0) const;

  const Network& network() const { return network_; }
  const Groups& groups() const { return groups_; }
  const SeedRules& rules() const { return rules_; }
  const std::vector<SampleBlock>& blocks() const { return blocks_; }
  int64_t count(size_t group) const { return counts_[group]; }
  int64_t samples() const;
  size_t entries() const { return entries_; }  // The sizes of all samples, added up.
  int64_t visits() const { return visits_; }   // What it would cost to draw them now.

 private:
  int64_t SamplesFor(const Group& group, int64_t per_group) const;

  const Network& network_;
  const Groups& groups_;
  SeedRules rules_;
  uint64_t stream_;
  Roots roots_;
  std::vector<int64_t> counts_;
  std::vector<SampleBlock> blocks_;
  size_t entries_ = 0;
  int64_t visits_ = 0;
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_SELECTION_SAMPLE_POOL_H_
