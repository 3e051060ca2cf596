#include "lib/selection/sample_pool.h"

#include <algorithm>
#include <atomic>
#include <iterator>
#include <numeric>

#include "lib/base/parallel.h"
#include "lib/base/random.h"
#include "lib/base/status_macros.h"
#include "lib/diffusion/walker.h"
#include "tbb/enumerable_thread_specific.h"

namespace fairseed {
namespace {

// Steps of this length visit every position once in a round, and spread a part of one evenly.
uint64_t Stride(uint64_t positions) {
  auto stride = static_cast<uint64_t>(0.6180339887 * positions);
  while (std::gcd(stride, positions) != 1) ++stride;
  return stride;
}

}  // namespace

int64_t SamplePool::SamplesFor(const Group& group, int64_t per_group) const {
  if (roots_ == Roots::kIndependent) return per_group;
  const auto round = static_cast<int64_t>(group.weight());
  const int64_t wanted =
      group.steers ? per_group : 1 + per_group * round / static_cast<int64_t>(groups_.weight);
  return wanted < round ? wanted : wanted / round * round;
}

absl::Status SamplePool::Grow(int64_t per_group, const Control& control) {
  std::vector<SampleBlock> blocks;
  std::vector<std::pair<int64_t, int64_t>> ranges;
  std::vector<int64_t> counts = counts_;
  for (size_t group = 0; group < groups_.size(); ++group) {
    const int64_t target = SamplesFor(groups_[group], per_group);
    const int64_t step = std::clamp<int64_t>((target - counts[group]) / 16, 1, 4096);
    while (counts[group] < target) {
      const int64_t end = std::min(counts[group] + step, target);
      ranges.emplace_back(std::exchange(counts[group], end), end);
      blocks.push_back({.group = static_cast<GroupId>(group)});
    }
  }

  std::atomic<size_t> entries = entries_;
  std::atomic<bool> late = false;
  const bool filters = !rules_.excluded.empty() || !network_.acceptance.empty();
  struct Worker {
    Walker walker;
    std::vector<NodeId> nodes;
  };
  tbb::enumerable_thread_specific<Worker> workers([&] { return Worker{Walker(network_), {}}; });
  ParallelFor(ranges.size(), [&](size_t index) {
    auto& [walker, nodes] = workers.local();
    SampleBlock& block = blocks[index];
    const Group& group = groups_[block.group];
    const uint64_t group_key = SubKey(stream_, block.group);
    const uint64_t round = group.weight();
    const uint64_t stride = Stride(round);
    const auto [begin, end] = ranges[index];
    const size_t room = kMaxEntries - std::min(entries.load(), kMaxEntries);
    uint64_t position = (group_key % round + begin * stride) % round;
    nodes.clear();
    block.offsets.reserve(end - begin + 1);
    for (int64_t i = begin; i < end && nodes.size() <= room && !control.stopped() && !late; ++i) {
      if (i % 64 == 63 && control.out_of_time()) late = true;
      const uint64_t key = SubKey(group_key, i);
      const NodeId root =
          group.MemberAt(roots_ == Roots::kEven ? position : Random(key).Below(round));
      for (const NodeId node : walker.Spread({&root, 1}, key)) {
        if (!filters || (rules_.Allows(node) && network_.Accepts(node, key))) nodes.push_back(node);
      }
      block.offsets.push_back(nodes.size());
      position += stride;
      if (position >= round) position -= round;
    }
    entries += nodes.size();
    if (entries <= kMaxEntries) block.nodes = nodes;
  });
  FS_RETURN_IF_ERROR(control.Check());
  if (late) return absl::DeadlineExceededError("out of time");
  if (entries > kMaxEntries) {
    return absl::ResourceExhaustedError(
        "word of mouth spreads so far in this graph that even a few samples for each group would "
        "take over 2 GiB; use lower probabilities or fewer groups");
  }
  entries_ = entries;
  counts_ = std::move(counts);
  std::ranges::move(blocks, std::back_inserter(blocks_));
  return absl::OkStatus();
}

std::vector<Hits> SamplePool::CountHits(std::span<const NodeId> seeds, size_t first_block) const {
  std::vector<bool> is_seed(groups_.num_nodes());
  for (const NodeId seed : seeds) is_seed[seed] = true;
  std::vector<int64_t> by_block(blocks_.size());
  ParallelFor(blocks_.size() - first_block, [&](size_t offset) {
    const size_t index = first_block + offset;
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
