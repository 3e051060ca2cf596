#include "lib/selection/sample_pool.h"

#include <algorithm>
#include <atomic>
#include <iterator>
#include <numeric>

#include "lib/base/parallel.h"
#include "lib/base/random.h"
#include "lib/base/status_macros.h"
#include "lib/diffusion/reverse_walks.h"

namespace fairseed {
namespace {

// Steps of this length visit every position once in a round, and spread a part of one evenly.
uint64_t Stride(uint64_t positions) {
  auto stride = static_cast<uint64_t>(0.6180339887 * positions);
  while (std::gcd(stride, positions) != 1) ++stride;
  return stride;
}

// One thread's means to make samples.
class BlockMaker {
 public:
  BlockMaker(const Network& network, const SeedRules& rules, const std::vector<bool>& is_required)
      : network_(network), rules_(rules), walks_(network, is_required, 1) {}

  // Appends the samples of the first few starts to `block`, and returns their number.
  size_t Append(std::span<const ReverseWalks::Start> starts, SampleBlock& block) {
    const size_t count = walks_.Run(starts);
    std::span<const ReverseWalks::Visit> visits = walks_.visits();
    visited += std::ssize(visits);
    if (!rules_.required.empty() || !rules_.excluded.empty() || !network_.acceptance.empty()) {
      visits = Sift(starts.first(count));
    }
    std::array<uint32_t, ReverseWalks::kWidth> next;
    std::fill_n(next.begin(), count, 0);
    for (const auto& visit : visits) ++next[visit.walk];
    for (size_t walk = 0; walk < count; ++walk) {
      const uint32_t begin = block.offsets.back();
      block.offsets.push_back(begin + std::exchange(next[walk], begin));
    }
    block.nodes.resize(block.offsets.back());
    for (const auto& [node, walk] : visits) block.nodes[next[walk]++] = node;
    return count;
  }

  int64_t visited = 0;
  SampleBlock draft;  // Keeps its capacity from one block to the next.

 private:
  std::span<const ReverseWalks::Visit> Sift(std::span<const ReverseWalks::Start> starts) {
    kept_.clear();
    for (const auto& visit : walks_.visits()) {
      if (walks_.found(visit.walk).empty() && rules_.Allows(visit.node) &&
          network_.Accepts(visit.node, starts[visit.walk].key)) {
        kept_.push_back(visit);
      }
    }
    for (uint32_t walk = 0; walk < starts.size(); ++walk) {
      for (const NodeId seed : walks_.found(walk)) kept_.push_back({seed, walk});
    }
    return kept_;
  }

  const Network& network_;
  const SeedRules& rules_;
  ReverseWalks walks_;
  std::vector<ReverseWalks::Visit> kept_;
};

}  // namespace

int64_t SamplePool::SamplesFor(const Group& group, int64_t per_group) const {
  if (roots_ == Roots::kIndependent) return per_group;
  const auto round = static_cast<int64_t>(group.weight());
  const int64_t wanted =
      group.steers ? per_group : 1 + per_group * round / static_cast<int64_t>(groups_.weight);
  // Whole rounds have the least variance, once they cost little of what was asked for.
  return wanted < 16 * round ? wanted : wanted / round * round;
}

absl::Status SamplePool::Grow(int64_t per_group, const Control& control) {
  std::vector<SampleBlock> blocks;
  std::vector<std::pair<int64_t, int64_t>> ranges;
  std::vector<int64_t> counts = counts_;
  for (size_t group = 0; group < groups_.size(); ++group) {
    const int64_t target = SamplesFor(groups_[group], per_group);
    const int64_t step = std::clamp<int64_t>((target - counts[group]) / 16, 8, 4096);
    while (counts[group] < target) {
      const int64_t end = std::min(counts[group] + step, target);
      ranges.emplace_back(std::exchange(counts[group], end), end);
      blocks.push_back({.group = static_cast<GroupId>(group)});
    }
  }

  std::atomic<size_t> entries = entries_;
  std::atomic<bool> late = false;
  std::vector<bool> is_required(rules_.required.empty() ? 0 : groups_.num_nodes());
  for (const NodeId seed : rules_.required) is_required[seed] = true;
  PerThread<BlockMaker> makers([&] { return BlockMaker(network_, rules_, is_required); });
  ParallelFor(ranges.size(), [&](size_t index) {
    BlockMaker& maker = makers.local();
    SampleBlock& draft = maker.draft;
    draft.group = blocks[index].group;
    draft.offsets.resize(1);
    draft.nodes.clear();
    const Group& group = groups_[draft.group];
    const uint64_t group_key = SubKey(stream_, draft.group);
    const uint64_t round = group.weight();
    const uint64_t stride = Stride(round);
    const auto [begin, end] = ranges[index];
    std::vector<ReverseWalks::Start> starts(end - begin);
    uint64_t position = (group_key % round + begin * stride) % round;
    for (int64_t i = begin; i < end; ++i) {
      const uint64_t key = SubKey(group_key, i);
      starts[i - begin] = {
          group.MemberAt(roots_ == Roots::kEven ? position : Random(key).Below(round)), key};
      position += stride;
      if (position >= round) position -= round;
    }
    const size_t room = kMaxEntries - std::min(entries.load(), kMaxEntries);
    for (size_t done = 0, runs = 0;
         done < starts.size() && draft.nodes.size() <= room && !control.stopped() && !late;) {
      done += maker.Append(std::span(starts).subspan(done), draft);
      if (runs++ % 16 == 0 && control.out_of_time()) late = true;
    }
    entries += draft.nodes.size();
    if (entries <= kMaxEntries) blocks[index] = draft;
  });
  FS_RETURN_IF_ERROR(control.Check());
  if (late) return absl::DeadlineExceededError("out of time");
  if (entries > kMaxEntries) {
    return absl::ResourceExhaustedError(
        "word of mouth spreads so far in this graph that even a few samples for each group would "
        "take over 2 GiB; use lower probabilities or fewer groups");
  }
  entries_ = entries;
  for (const auto& maker : makers.all()) visits_ += maker->visited;
  counts_ = std::move(counts);
  std::ranges::move(blocks, std::back_inserter(blocks_));
  return absl::OkStatus();
}

void SamplePool::Require(NodeId node) {
  rules_.required.insert(std::ranges::upper_bound(rules_.required, node), node);
  const double visits_each = static_cast<double>(visits_) / std::exchange(entries_, 0);
  for (SampleBlock& block : blocks_) {
    SampleBlock cut{.group = block.group};
    for (size_t i = 0; i < block.size(); ++i) {
      const auto kept =
          std::ranges::count(block[i], node) > 0 ? std::span<const NodeId>(&node, 1) : block[i];
      cut.nodes.insert(cut.nodes.end(), kept.begin(), kept.end());
      cut.offsets.push_back(cut.nodes.size());
    }
    block = std::move(cut);
    entries_ += block.nodes.size();
  }
  visits_ = static_cast<int64_t>(visits_each * entries_);
}

std::vector<Hits> SamplePool::CountHits(std::span<const NodeId> seeds, size_t first_block) const {
  std::vector<uint8_t> is_seed(groups_.num_nodes());
  for (const NodeId seed : seeds) is_seed[seed] = 1;
  std::vector<int64_t> by_block(blocks_.size());
  ParallelFor(blocks_.size() - first_block, [&](size_t offset) {
    const size_t index = first_block + offset;
    const SampleBlock& block = blocks_[index];
    std::vector<uint32_t> seeds_before(block.nodes.size() + 1);
    for (uint32_t i = 0, met = 0; i < block.nodes.size(); ++i)
      seeds_before[i + 1] = met += is_seed[block.nodes[i]];
    int64_t hits = 0;
    for (size_t i = 0; i < block.size(); ++i)
      hits += seeds_before[block.offsets[i + 1]] > seeds_before[block.offsets[i]];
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
