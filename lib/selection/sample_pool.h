// Reverse-reachable samples, kept by the group of their root. The share of a group's samples that
// hold a seed estimates the group's reach without bias (Borgs et al. 2014).
//
// Roots go round a group's members in turn, so a small group is estimated as well as a large one.
// Sample i of group g depends on (stream, g, i) alone, not on threads or on the steps of growth.
#ifndef FAIRSEED_LIB_SELECTION_SAMPLE_POOL_H_
#define FAIRSEED_LIB_SELECTION_SAMPLE_POOL_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "lib/base/control.h"
#include "lib/diffusion/network.h"
#include "lib/graph/groups.h"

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
};

class SamplePool {
 public:
  static constexpr size_t kMaxEntries = size_t{1} << 29;

  // `reverse` and `groups` must outlive the pool.
  SamplePool(const Network& reverse, const Groups& groups, uint64_t stream)
      : network_(reverse), groups_(groups), stream_(stream), counts_(groups.size()) {}

  // Samples on all threads until each group that steers has about `per_group`. The others count
  // only toward the total, and get their share of that. RESOURCE_EXHAUSTED beyond kMaxEntries,
  // after which the pool is of no use.
  absl::Status Grow(int64_t per_group, const Control& control);

  // For each group, in the blocks from `first_block` on.
  std::vector<Hits> CountHits(std::span<const NodeId> seeds, size_t first_block = 0) const;

  const Groups& groups() const { return groups_; }
  const std::vector<SampleBlock>& blocks() const { return blocks_; }
  int64_t count(size_t group) const { return counts_[group]; }
  int64_t samples() const;
  size_t entries() const { return entries_; }  // The sizes of all samples, added up.

 private:
  const Network& network_;
  const Groups& groups_;
  uint64_t stream_;
  std::vector<int64_t> counts_;
  std::vector<SampleBlock> blocks_;
  size_t entries_ = 0;
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_SELECTION_SAMPLE_POOL_H_
