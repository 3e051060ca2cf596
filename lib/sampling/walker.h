// One breadth-first search over live arcs at a time, for the networks on which skip sampling
// (walk_batch.h) does not apply or does not pay: linear threshold, high probabilities
// forward, and a deadline in time, under which the earliest arrival goes first (Dijkstra). A sample
// is a function of the network, the start and the key alone. Its cost is in proportion to the arcs
// of the people it reaches, over the vector width.
#ifndef FAIRSEED_LIB_SAMPLING_WALKER_H_
#define FAIRSEED_LIB_SAMPLING_WALKER_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "lib/sampling/kernels.h"
#include "lib/sampling/network.h"
#include "lib/sampling/opening.h"

namespace fairseed {

// Not thread-safe: each thread has its own. It holds a byte for each node.
class Walker {
 public:
  // `network` must outlive the walker, and not skip.
  explicit Walker(const Network& network);

  // Everyone within the hop limit of the distinct nodes `start`, these first. Valid until the next
  // walk.
  std::span<const NodeId> Spread(std::span<const NodeId> start, uint64_t key);
  // The same in distribution, given the opening of `start`.
  std::span<const NodeId> Spread(std::span<const NodeId> start, const Opening& opening,
                                 uint64_t key);

  // As Spread from `root`, but it ends at the first seed who accepts. `is_seed` may be empty.
  std::optional<NodeId> FindSeed(NodeId root, uint64_t key, const std::vector<bool>& is_seed);

  // By the last walk.
  std::span<const NodeId> visited() const { return {queue_.get(), tail_}; }

 private:
  // Not a char type, whose stores the compiler must assume to change any other variable.
  enum class Mark : uint8_t { kNo, kYes };

  void Begin(std::span<const NodeId> start, uint64_t key);
  // Follows the live arcs of some nodes at the head of the queue; false if there are none left.
  bool Step();
  bool StepInTime();
  Expansion Expand(std::span<const NodeId> nodes);
  Expansion Pick(NodeId node);

  const Network& network_;
  std::vector<Mark> marks_;          // Set for queue_[0, tail_), and for those reached before.
  std::unique_ptr<NodeId[]> queue_;  // The nodes before head_ have been expanded.
  std::unique_ptr<ArcId[]> live_;
  size_t head_ = 0;
  size_t tail_ = 0;
  size_t level_end_ = 0;  // Where the nodes one hop further than the head's begin.
  uint32_t hops_ = 0;     // From the start to those nodes.
  uint64_t key_ = 0;
  // Under a deadline: when the head of the queue was reached, and a heap of those to come.
  float now_ = 0;
  std::vector<std::pair<float, NodeId>> arrivals_;
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_SAMPLING_WALKER_H_
