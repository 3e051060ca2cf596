#include "lib/selection/candidates.h"

#include <algorithm>

#include "tbb/enumerable_thread_specific.h"
#include "tbb/parallel_for.h"

namespace fairseed {
namespace {

// Counts for nodes, cleared in the time that it took to count.
class Scores {
 public:
  explicit Scores(size_t nodes) : scores_(nodes) {}

  void Count(NodeId node) {
    if (scores_[node]++ == 0) touched_.push_back(node);
  }
  // Higher for a higher score, then for an earlier node.
  uint64_t Rank(NodeId node) const { return uint64_t{scores_[node]} << 32 | ~node; }

  void MoveBestTo(size_t count, std::vector<NodeId>& best) {
    const auto end = touched_.begin() + std::min(count, touched_.size());
    std::ranges::nth_element(touched_, end, std::greater(), [&](NodeId v) { return Rank(v); });
    best.insert(best.end(), touched_.begin(), end);
    for (const NodeId node : touched_) scores_[node] = 0;
    touched_.clear();
  }

 private:
  std::vector<uint32_t> scores_;
  std::vector<NodeId> touched_;
};

}  // namespace

std::vector<NodeId> ChooseCandidates(const SamplePool& pool, size_t k,
                                     std::span<const NodeId> keep) {
  const size_t nodes = pool.groups().num_nodes();
  const size_t quota = 8 * k + 256;
  std::vector<bool> chosen(nodes, nodes <= 2 * quota);
  if (!chosen[0]) {
    std::vector<std::vector<NodeId>> best(pool.groups().size());
    tbb::enumerable_thread_specific<std::pair<Scores, Scores>> scratch(
        [&] { return std::pair(Scores(nodes), Scores(nodes)); });
    tbb::parallel_for(size_t{0}, best.size(), [&](size_t group) {
      auto& [member, leader] = scratch.local();
      for (const SampleBlock& block : pool.blocks()) {
        if (block.group != group) continue;
        for (const NodeId node : block.nodes) member.Count(node);
      }
      for (const SampleBlock& block : pool.blocks()) {
        for (size_t i = 0; block.group == group && i < block.size(); ++i) {
          uint64_t rank = 0;
          for (const NodeId node : block[i]) rank = std::max(rank, member.Rank(node));
          leader.Count(~static_cast<NodeId>(rank));
        }
      }
      member.MoveBestTo(quota, best[group]);
      leader.MoveBestTo(quota, best[group]);
    });
    best.emplace_back(keep.begin(), keep.end());
    for (const std::vector<NodeId>& list : best) {
      for (const NodeId node : list) chosen[node] = true;
    }
  }

  int64_t missing = static_cast<int64_t>(k) - std::count(chosen.begin(), chosen.end(), true);
  std::vector<NodeId> candidates;
  for (NodeId node = 0; node < nodes; ++node) {
    if (chosen[node] || missing-- > 0) candidates.push_back(node);
  }
  return candidates;
}

}  // namespace fairseed
