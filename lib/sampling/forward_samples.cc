// Draws the forward samples that samples.h describes.

#include <algorithm>
#include <atomic>
#include <utility>

#include "lib/base/huge_pages.h"
#include "lib/base/parallel.h"
#include "lib/base/random.h"
#include "lib/base/status_macros.h"
#include "lib/sampling/sample_source.h"
#include "lib/sampling/walk_batch.h"

namespace fairseed {
namespace {

// How many samples of one world have a member of this weight as their root, on average.
double RootsAt(const Group& group, uint32_t weight) {
  return group.cumulative.empty() ? 1 : 1.0 * weight * group.size() / group.weight();
}

// One thread's scratch space for turning worlds into samples.
class WorldInverter {
 public:
  WorldInverter(const Network& forward, const Groups& groups, const std::vector<bool>& wanted,
                std::span<const NodeId> shortlist)
      : singles(shortlist.size() * groups.size()),
        network_(forward),
        groups_(groups),
        wanted_(wanted),
        shortlist_(shortlist),
        walks_(forward, no_seeds_),
        last_visit_(HugeVector<uint32_t>(forward.num_nodes())) {
    std::ranges::fill(last_visit_, kNoVisit);
  }

  // Appends the samples that hold several people to `blocks`, by group, and counts the others.
  // Returns false if the world is too large.
  bool Add(uint64_t key, std::span<SampleBlock> blocks) {
    constexpr size_t kMaxVisits = 1 << 25;  // At 12 bytes each, 400 MB.
    visits_.clear();
    starts_.clear();
    sources_.clear();
    for (uint32_t source = 0; source < shortlist_.size(); ++source) {
      if (!network_.Accepts(shortlist_[source], key)) continue;
      starts_.push_back({shortlist_[source], key});
      sources_.push_back(source);
    }
    for (size_t done = 0; done < starts_.size();) {
      const size_t count = walks_.Run(std::span(starts_).subspan(done));
      for (const auto [node, walk] : walks_.visits()) {
        __builtin_prefetch(&last_visit_[node], 1);
        __builtin_prefetch(&groups_.partitions[0][node]);
        visits_.push_back({node, sources_[done + walk]});
      }
      done += count;
      if (visits_.size() > kMaxVisits) return false;
    }
    visited += std::ssize(visits_) + std::ssize(shortlist_);
    for (uint32_t i = 0; i < visits_.size(); ++i)
      visits_[i].earlier = std::exchange(last_visit_[visits_[i].node], i);
    for (const Visit& first : visits_) {
      if (first.earlier == kNoVisit) AddRoot(first.node, key, blocks);
    }
    return true;
  }

  int64_t visited = 0;
  std::vector<int32_t> singles;  // [source][group]

 private:
  static constexpr uint32_t kNoVisit = UINT32_MAX;

  struct Visit {
    NodeId node;
    uint32_t source;
    uint32_t earlier = kNoVisit;  // The visit before this one to the same node.
  };

  void AddRoot(NodeId root, uint64_t key, std::span<SampleBlock> blocks) {
    const uint32_t last = std::exchange(last_visit_[root], kNoVisit);
    groups_.ForEachShare(root, [&](GroupId g, uint32_t weight) {
      if (!wanted_[g]) return;
      int copies = 1;
      if (!groups_.weights.empty())
        copies = static_cast<int>(RootsAt(groups_[g], weight) + Random(SubKey(key, root)).Unit());
      if (visits_[last].earlier == kNoVisit) {
        singles[visits_[last].source * groups_.size() + g] += copies;
        return;
      }
      for (SampleBlock& block = blocks[g]; copies > 0; --copies) {
        for (uint32_t i = last; i != kNoVisit; i = visits_[i].earlier)
          block.nodes.push_back(shortlist_[visits_[i].source]);
        block.offsets.push_back(block.nodes.size());
      }
    });
  }

  const Network& network_;
  const Groups& groups_;
  const std::vector<bool>& wanted_;
  std::span<const NodeId> shortlist_;
  const std::vector<bool> no_seeds_;
  WalkBatch walks_;
  std::vector<WalkBatch::Start> starts_;
  std::vector<uint32_t> sources_;  // Of each start, in shortlist_.
  std::vector<Visit> visits_;
  std::vector<uint32_t> last_visit_;  // By node.
};

}  // namespace

absl::StatusOr<Samples> LocalSource::DrawForward(const Worlds& worlds,
                                                 const std::vector<bool>& wanted,
                                                 const Control& control) const {
  FS_ASSIGN_OR_RETURN(const Network* forward, network(Flow::kForward));
  const Groups& groups = *groups_;
  const std::span<const NodeId> shortlist = worlds.shortlist;
  const int64_t count = worlds.end - worlds.begin;
  const int64_t tasks = std::min<int64_t>(count, 64);
  // A block for each task and group, and then one for each group's unlisted samples.
  Samples samples{std::vector<SampleBlock>((tasks + 1) * groups.size())};
  for (size_t i = 0; i < samples.blocks.size(); ++i) samples.blocks[i].group = i % groups.size();
  const auto blocks_of = [&](size_t task) {
    return std::span(samples.blocks).subspan(task * groups.size(), groups.size());
  };
  PerThread<WorldInverter> inverters(
      [&] { return WorldInverter(*forward, groups, wanted, shortlist); });
  std::atomic<bool> too_large = false;
  std::atomic<bool> late = false;
  ParallelFor(tasks, [&](int64_t task) {
    WorldInverter& inverter = inverters.local();
    for (int64_t i = count * task / tasks; i < count * (task + 1) / tasks; ++i) {
      if (control.out_of_time()) late = true;
      if (late || too_large || control.stopped()) return;
      if (!inverter.Add(SubKey(worlds.stream, worlds.begin + i), blocks_of(task))) too_large = true;
    }
  });
  FS_RETURN_IF_ERROR(control.Check());
  if (late) return absl::DeadlineExceededError("out of time");
  if (too_large) return absl::ResourceExhaustedError("the shortlist's cascades are too large");

  std::vector<int32_t> singles(shortlist.size() * groups.size());
  for (const auto& inverter : inverters.all()) {
    samples.visits += inverter->visited;
    std::ranges::transform(singles, inverter->singles, singles.begin(), std::plus());
  }
  const std::span<SampleBlock> counted = blocks_of(tasks);
  for (size_t i = 0; i < singles.size(); ++i) {
    if (singles[i] > 0)
      counted[i % groups.size()].singles.emplace_back(shortlist[i / groups.size()], singles[i]);
  }
  for (const SampleBlock& block : samples.blocks) counted[block.group].unlisted -= block.size();
  for (SampleBlock& block : counted) block.unlisted += count * groups[block.group].size();
  std::erase_if(samples.blocks, [&](const SampleBlock& block) { return !wanted[block.group]; });
  return JoinByGroup(std::move(samples));
}

}  // namespace fairseed
