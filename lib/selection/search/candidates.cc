#include "lib/selection/search/candidates.h"

#include <algorithm>
#include <bit>
#include <functional>

#include "lib/base/parallel.h"

namespace fairseed {
namespace {

// Counts for nodes, cleared in the time that it took to count.
struct NodeCounter {
  std::vector<uint32_t> of;
  std::vector<NodeId> touched;

  // Without a branch, so that the misses of the cache overlap.
  void Count(std::span<const NodeId> nodes) {
    size_t size = touched.size();
    touched.resize(size + nodes.size());
    for (const NodeId node : nodes) {
      touched[size] = node;
      size += of[node]++ == 0;
    }
    touched.resize(size);
  }
};

class Ranker {
 public:
  Ranker(const SamplePool& pool, size_t quota) : pool_(pool), quota_(quota) {
    members_.of.resize(pool.groups().num_nodes());
    leaders_.of.resize(pool.groups().num_nodes());
  }

  void AddBest(size_t group, bool per_cost, std::vector<NodeId>& best) {
    const SeedRules& rules = pool_.rules();
    // Higher for a higher count, then for an earlier node; lowest for whom the budget cannot pay.
    const auto rank = [&](const NodeCounter& counts, NodeId node) {
      uint32_t score = rules.Cost(node) <= rules.budget ? counts.of[node] : 0;
      if (per_cost) {
        score = std::bit_cast<uint32_t>(static_cast<float>(score) / (rules.Cost(node) + 1));
      }
      return uint64_t{score} << 32 | ~node;
    };
    // Among many groups, each has few of the seeds, and the best people are best for most of them.
    const Groups& groups = pool_.groups();
    const double share =
        std::max(1.0 * groups[group].weight() / groups.weight, 1.0 / groups.size());
    const size_t quota = std::min<size_t>(quota_, 8 + 3 * share * quota_) /
                         (per_cost || !rules.has_budget() || rules.k < 256 ? 1 : 4);
    std::vector<const SampleBlock*> blocks;
    size_t samples = 0;
    size_t entries = 0;
    for (const SampleBlock& block : pool_.blocks()) {
      // This many tell the few best from the last of the quota.
      if (block.group != group || (samples > 64 * quota && entries > (1 << 20) * share * 2))
        continue;
      blocks.push_back(&block);
      samples += block.size();
      entries += block.nodes.size();
      members_.Count(block.nodes);
    }
    std::vector<uint64_t> ranks;
    const auto rank_all = [&](const NodeCounter& counts, std::span<const NodeId> nodes) {
      ranks.resize(nodes.size());
      std::ranges::transform(nodes, ranks.begin(), std::bind_front(rank, std::cref(counts)));
    };
    std::vector<NodeId> leaders;
    for (const SampleBlock* block : blocks) {
      rank_all(members_, block->nodes);
      leaders.clear();
      for (size_t i = 0; i < block->size(); ++i) {
        uint64_t highest = 0;
        for (uint32_t j = block->offsets[i]; j < block->offsets[i + 1]; ++j)
          highest = std::max(highest, ranks[j]);
        if (highest > 0) leaders.push_back(~static_cast<NodeId>(highest));
      }
      leaders_.Count(leaders);
    }
    for (NodeCounter* counts : {&members_, &leaders_}) {
      rank_all(*counts, counts->touched);
      const auto top = std::span(ranks).first(std::min(quota, ranks.size()));
      // A heap of the few best turns nearly everyone else away with one comparison.
      std::ranges::partial_sort(ranks, ranks.begin() + top.size(), std::greater());
      for (const uint64_t ranked : top) best.push_back(~static_cast<NodeId>(ranked));
      if (!rules.quotas.empty()) AddBestOfEachValue(ranks, quota, share, best);
      for (const NodeId node : counts->touched) counts->of[node] = 0;
      counts->touched.clear();
    }
  }

 private:
  // The best may all have a few values. So this takes as many again with no more of one value than
  // could compete for its places, and some for every value that must have seeds.
  void AddBestOfEachValue(std::vector<uint64_t>& ranks, size_t quota, double share,
                          std::vector<NodeId>& best) const {
    const ValueQuotas& quotas = pool_.rules().quotas;
    const size_t most = 8 + 4 * std::min(quotas.max, pool_.rules().k);
    const double least = quotas.min == 0 ? 0 : (8 + 4 * quotas.min) * std::min(3 * share, 1.0);
    std::vector<uint32_t> taken(quotas.values + 1);
    std::ranges::sort(ranks, std::greater());
    for (size_t count = 0; const uint64_t ranked : ranks) {
      const NodeId node = ~static_cast<NodeId>(ranked);
      uint32_t& of_value = taken[quotas.value_of[node] + 1];
      if (of_value >= least && (count >= quota || (of_value >= most && quotas.value_of[node] >= 0)))
        continue;
      best.push_back(node);
      ++of_value;
      ++count;
    }
  }

  const SamplePool& pool_;
  size_t quota_;
  NodeCounter members_;
  NodeCounter leaders_;
};

}  // namespace

std::vector<NodeId> ChooseCandidates(const SamplePool& pool, std::span<const NodeId> keep,
                                     size_t quota) {
  if (!pool.only().empty()) return pool.only();
  const SeedRules& rules = pool.rules();
  const size_t nodes = pool.groups().num_nodes();
  std::vector<bool> chosen(nodes, nodes <= 2 * quota);
  if (!chosen[0]) {
    std::vector<std::vector<NodeId>> best(pool.groups().size());
    PerThread<Ranker> rankers([&] { return Ranker(pool, quota); });
    ParallelFor(best.size(), [&](size_t group) {
      rankers.local().AddBest(group, /*per_cost=*/false, best[group]);
      if (rules.has_budget()) rankers.local().AddBest(group, /*per_cost=*/true, best[group]);
    });
    best.emplace_back(keep.begin(), keep.end());
    best.push_back(rules.required);
    best.push_back(rules.quotas.spares);
    for (const std::vector<NodeId>& list : best) {
      for (const NodeId node : list) chosen[node] = true;
    }
  }

  int64_t missing = static_cast<int64_t>(rules.k) - std::count(chosen.begin(), chosen.end(), true);
  std::vector<NodeId> candidates;
  for (NodeId node = 0; node < nodes; ++node) {
    if (rules.Allows(node) && (chosen[node] || missing-- > 0)) candidates.push_back(node);
  }
  return candidates;
}

}  // namespace fairseed
