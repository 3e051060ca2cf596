#include "lib/sampling/walker.h"

#include <algorithm>
#include <functional>
#include <tuple>

namespace fairseed {

Walker::Walker(const Network& network)
    : network_(network),
      marks_(network.num_nodes(), Mark::kNo),
      queue_(std::make_unique_for_overwrite<NodeId[]>(network.num_nodes() + 2 * kMaxLanes)),
      live_(std::make_unique_for_overwrite<ArcId[]>(kLiveBatch + network.max_degree + kMaxLanes)) {
  for (const NodeId node : network.options.reached) marks_[node] = Mark::kYes;
}

std::span<const NodeId> Walker::Spread(std::span<const NodeId> start, uint64_t key) {
  Begin(start, key);
  while (Step()) {
  }
  return {queue_.get(), tail_};
}

std::span<const NodeId> Walker::Spread(std::span<const NodeId> start, const Opening& opening,
                                       uint64_t key) {
  Begin(start, key);
  head_ = level_end_ = tail_;
  hops_ = 1;
  tail_ += DrawNodes(Mix64(key), opening.widths, opening.nodes.data(), queue_.get() + tail_);
  for (size_t i = head_; i < tail_; ++i) marks_[queue_[i]] = Mark::kYes;
  while (Step()) {
  }
  return visited();
}

std::optional<NodeId> Walker::FindSeed(NodeId root, uint64_t key,
                                       const std::vector<bool>& is_seed) {
  Begin({&root, 1}, key);
  size_t checked = 0;
  do {
    for (; checked < tail_ && !is_seed.empty(); ++checked) {
      if (is_seed[queue_[checked]] && network_.Accepts(queue_[checked], key))
        return queue_[checked];
    }
  } while (Step());
  return std::nullopt;
}

void Walker::Begin(std::span<const NodeId> start, uint64_t key) {
  if (tail_ > marks_.size() / 64 && network_.reached.empty()) {
    std::ranges::fill(marks_, Mark::kNo);
  } else {
    for (size_t i = 0; i < tail_; ++i) marks_[queue_[i]] = Mark::kNo;
  }
  head_ = level_end_ = hops_ = 0;
  tail_ = 0;
  for (const NodeId node : start) {
    if (!network_.WasReached(node)) marks_[queue_[tail_++] = node] = Mark::kYes;
  }
  key_ = key;
  now_ = 0;
  arrivals_.clear();
}

Expansion Walker::Expand(std::span<const NodeId> nodes) {
  const bool picks = network_.kernel == Network::Kernel::kPickEqual ||
                     network_.kernel == Network::Kernel::kPickByEnds;
  return picks ? Pick(nodes[0]) : FindLiveArcs(network_, key_, nodes, live_.get());
}

bool Walker::StepInTime() {
  if (head_ == tail_) return false;
  const NodeId node = queue_[head_++];
  for (const ArcId arc : std::span(live_.get(), Expand({&node, 1}).live_arcs)) {
    const NodeId next = network_.arcs->neighbors[arc];
    const float time = now_ + network_.Delay(node, next, key_);
    if (time > network_.options.within) continue;
    arrivals_.emplace_back(time, next);
    std::ranges::push_heap(arrivals_, std::greater());
  }
  for (; head_ == tail_ && !arrivals_.empty(); arrivals_.pop_back()) {
    std::ranges::pop_heap(arrivals_, std::greater());
    std::tie(now_, queue_[tail_]) = arrivals_.back();
    if (std::exchange(marks_[queue_[tail_]], Mark::kYes) == Mark::kNo) ++tail_;
  }
  return true;
}

bool Walker::Step() {
  if (network_.options.within) return StepInTime();
  if (head_ == level_end_) {
    if (head_ == tail_ || hops_++ == network_.options.hop_limit()) return false;
    level_end_ = tail_;
  }
  const Expansion expansion = Expand({queue_.get() + head_, level_end_ - head_});
  head_ += expansion.nodes;

  // No branch depends on a mark, so the cache misses of many arcs overlap.
  const NodeId* neighbors = network_.arcs->neighbors.data();
  ArcId* live = live_.get();
  for (size_t i = 0; i < expansion.live_arcs; ++i) live[i] = neighbors[live[i]];
  size_t tail = tail_;
  for (size_t i = 0; i < expansion.live_arcs; ++i) {
    const NodeId node = live[i];
    queue_[tail] = node;
    tail += marks_[node] == Mark::kNo;
    marks_[node] = Mark::kYes;
  }
  tail_ = tail;
  return true;
}

Expansion Walker::Pick(NodeId node) {
  const ArcId first = network_.arcs->offsets[node];
  const uint32_t degree = network_.arcs->degree(node);
  const uint32_t draw = Draw(key_, node);
  uint32_t picked = degree;
  if (network_.kernel == Network::Kernel::kPickByEnds) {
    const auto ends = std::span(network_.ends).subspan(first, degree);
    picked = std::ranges::upper_bound(ends, draw) - ends.begin();
  } else if (network_.widths[node] > 0) {
    picked = draw / network_.widths[node];
  }
  live_[0] = first + picked;
  return {.nodes = 1, .live_arcs = picked < degree ? 1U : 0U};
}

}  // namespace fairseed
