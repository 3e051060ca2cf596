// One cascade at a time, with the live arcs that it crossed. It is slower than the other kernels,
// which only count, and in return tells who owes their reach to which seed, and can follow a draw
// from the posterior of the probabilities.
#ifndef FAIRSEED_LIB_SAMPLING_TRACED_CASCADE_H_
#define FAIRSEED_LIB_SAMPLING_TRACED_CASCADE_H_

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "lib/influence/posterior.h"
#include "lib/sampling/kernels.h"

namespace fairseed {

// Not thread-safe: each thread has its own. It holds 4 bytes for each node, and what is reached.
class TracedCascade {
 public:
  static constexpr uint32_t kSeveral = UINT32_MAX;

  // Both must outlive it. `seeds` are distinct.
  TracedCascade(const Network& forward, std::span<const NodeId> seeds);

  // Everyone whom the sample with this key reaches, under `draw` unless that is null. Valid until
  // the next run.
  std::span<const NodeId> Run(uint64_t key, PosteriorDraw* draw);

  // For each of those people: the index of the only seed who reaches them, or kSeveral.
  std::span<const uint32_t> SoleSeeds();
  // For each of them: when they are reached, in microseconds. It needs a posterior.
  std::span<const float> Arrivals();

 private:
  static constexpr uint32_t kUnseen = UINT32_MAX;
  static constexpr uint32_t kNone = kSeveral - 1;

  bool TakesPart(NodeId seed, uint64_t key, const PosteriorDraw* draw) const;
  // Finds the live arcs of the first few `nodes`, and where each one's end.
  Expansion Expand(std::span<const NodeId> nodes, uint64_t key, PosteriorDraw* draw,
                   uint32_t* ends);
  size_t SkipToLiveArcs(NodeId node, uint64_t key, ArcId* live) const;
  size_t ThinArcs(NodeId node, uint64_t key, PosteriorDraw& draw, ArcId* live) const;
  // Sets arrivals_ and sole_, by the time that the word takes.
  void Time();
  void DropLate();

  const Network& network_;
  std::span<const NodeId> seeds_;
  std::vector<uint32_t> starters_;  // The indices of the seeds who take part; they stand first.
  // Who is reached, in breadth-first order from place 1 on. Place 0 stands for all who had heard
  // already.
  std::unique_ptr<NodeId[]> people_;
  uint32_t size_ = 1;
  std::vector<uint32_t> places_;  // By node, or kUnseen.
  // The person at place i has live arcs to the places targets_[ends_[i - 1], ends_[i]).
  std::unique_ptr<uint32_t[]> ends_;
  std::vector<uint32_t> targets_;
  std::unique_ptr<ArcId[]> live_;
  uint32_t expanded_ = 1;  // The places from here on have no ends_, by the hop limit.
  uint64_t key_ = 0;
  // These two are by place.
  std::vector<uint32_t> sole_;
  std::vector<float> arrivals_;
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_SAMPLING_TRACED_CASCADE_H_
