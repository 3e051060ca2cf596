#include "lib/selection/sample_pool.h"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "lib/base/random.h"
#include "lib/base/status_macros.h"
#include "lib/diffusion/walker.h"
#include "tbb/enumerable_thread_specific.h"
#include "tbb/parallel_for.h"

namespace fairseed {
namespace {

// Steps of this length visit every member once in a round, and spread a part of one evenly.
uint64_t Stride(size_t members) {
  auto stride = static_cast<uint64_t>(0.6180339887 * members);
  while (std::gcd(stride, members) != 1) ++stride;
  return stride;
}

int64_t SamplesFor(const Group& group, int64_t audience, int64_t per_group) {
  const auto members = std::ssize(group.members);
  const int64_t wanted = group.steers ? per_group : 1 + per_group * members / audience;
  return wanted < members ? wanted : wanted / members * members;  // Whole rounds.
}

}  // namespace

absl::Status SamplePool::Grow(int64_t per_group, const Control& control) {
  const size_t first_block = blocks_.size();
  std::vector<std::pair<int64_t, int64_t>> ranges;
  for (size_t group = 0; group < groups_.size(); ++group) {
    const int64_t target = SamplesFor(groups_[group], groups_.num_nodes(), per_group);
    const int64_t step = std::clamp<int64_t>((target - counts_[group]) / 16, 1, 4096);
    while (counts_[group] < target) {
      const int64_t end = std::min(counts_[group] + step, target);
      ranges.emplace_back(std::exchange(counts_[group], end), end);
      blocks_.push_back({.group = static_cast<GroupId>(group)});
    }
  }

  std::atomic<size_t> entries = entries_;
  struct Worker {
    Walker walker;
    std::vector<NodeId> nodes;
  };
  tbb::enumerable_thread_specific<Worker> workers([&] { return Worker{Walker(network_), {}}; });
  tbb::parallel_for(size_t{0}, ranges.size(), [&](size_t index) {
    auto& [walker, nodes] = workers.local();
    SampleBlock& block = blocks_[first_block + index];
    const std::vector<NodeId>& members = groups_[block.group].members;
    const uint64_t key = SubKey(stream_, block.group);
    const uint64_t stride = Stride(members.size());
    const auto [begin, end] = ranges[index];
    const size_t room = kMaxEntries - std::min(entries.load(), kMaxEntries);
    size_t root = (key % members.size() + begin * stride) % members.size();
    nodes.clear();
    block.offsets.reserve(end - begin + 1);
    for (int64_t i = begin; i < end && nodes.size() <= room && !control.stopped(); ++i) {
      const auto sample = walker.Spread({&members[root], 1}, SubKey(key, i));
      nodes.insert(nodes.end(), sample.begin(), sample.end());
      block.offsets.push_back(nodes.size());
      root += stride;
      if (root >= members.size()) root -= members.size();
    }
    if ((entries += nodes.size()) <= kMaxEntries) block.nodes = nodes;
  });
  FS_RETURN_IF_ERROR(control.Check());
  entries_ = entries;
  if (entries_ > kMaxEntries) {
    return absl::ResourceExhaustedError(
        "word of mouth spreads so far in this graph that even a few samples for each group would "
        "take over 2 GiB; use lower probabilities or fewer groups");
  }
  return absl::OkStatus();
}

std::vector<Hits> SamplePool::CountHits(std::span<const NodeId> seeds, size_t first_block) const {
  std::vector<bool> is_seed(groups_.num_nodes());
  for (const NodeId seed : seeds) is_seed[seed] = true;
  std::vector<int64_t> by_block(blocks_.size());
  tbb::parallel_for(first_block, blocks_.size(), [&](size_t index) {
    int64_t hits = 0;
    for (size_t i = 0; i < blocks_[index].size(); ++i) {
      hits += std::ranges::any_of(blocks_[index][i], [&](NodeId node) { return is_seed[node]; });
    }
    by_block[index] = hits;
  });
  std::vector<Hits> result(groups_.size());
  for (size_t index = first_block; index < blocks_.size(); ++index) {
    result[blocks_[index].group].hits += by_block[index];
    result[blocks_[index].group].samples += blocks_[index].size();
  }
  return result;
}

int64_t SamplePool::samples() const { return std::reduce(counts_.begin(), counts_.end()); }

}  // namespace fairseed
