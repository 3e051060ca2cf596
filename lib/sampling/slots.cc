#include "lib/sampling/slots.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "lib/base/huge_pages.h"
#include "lib/base/parallel.h"
#include "lib/base/portable_math.h"

namespace fairseed {
namespace {

using Slot = Network::Slot;

// 1 - exp(-hazard), to about 1e-7 of itself.
double ProbabilityOf(double x) {
  if (x > 0.25) return 1 - PortableExp(-x);
  return x * (1 - x * (0.5 - x * (1.0 / 6 - x * (1.0 / 24 - x * (1.0 / 120 - x * (1.0 / 720))))));
}

// One thread's scratch space.
class SlotDealer {
 public:
  // Fills the first few of `slots`, which are as many as the node's arcs.
  Network::Slots Deal(std::span<const NodeId> neighbors, const uint32_t* widths, ArcId begin,
                      Slot* slots) {
    pieces_.clear();
    double sum = 0;
    for (size_t i = 0; i < neighbors.size(); ++i) {
      if (widths[i] == 0 || widths[i] == Network::kCertain) continue;
      pieces_.push_back({HazardOf(widths[i] * (1.0 / Network::kCertain)), neighbors[i]});
      sum += pieces_.back().hazard;
    }
    const auto count = static_cast<uint32_t>(pieces_.size());
    Network::Slots dealt{begin, begin + count, PaceOf(count == 0 ? 0 : sum / count), 0};
    if (count > 0) Pair(sum / count, slots);
    for (size_t i = 0; count < neighbors.size() && i < neighbors.size(); ++i) {
      if (widths[i] == Network::kCertain) slots[count + dealt.certain++] = Whole(neighbors[i]);
    }
    return dealt;
  }

 private:
  struct Piece {
    double hazard;
    NodeId neighbor;
  };

  static Slot Whole(NodeId neighbor) {
    return {neighbor, neighbor, Slot::kChoices, Slot::kChoices};
  }

  // The pieces below the mean come first. Each takes what it lacks from the first of the others,
  // who is the next of them once too little is left.
  void Pair(double mean, Slot* slots) {
    size_t large = 0;
    for (Piece& piece : pieces_) {  // A partition with no branch.
      const bool small = piece.hazard < mean;
      std::swap(piece, pieces_[large]);
      large += small;
    }
    const double scale = Slot::kChoices / ProbabilityOf(mean);
    const auto choices = [&](double hazard) {
      return static_cast<uint16_t>(
          std::min<double>(scale * ProbabilityOf(std::max(hazard, 0.0)) + 0.5, Slot::kChoices));
    };
    for (size_t i = 0; i < pieces_.size(); ++i) {
      const Piece& own = pieces_[i];
      if (i >= large || large == pieces_.size()) {  // It has the mean, but for rounding.
        slots[i] = Whole(own.neighbor);
        continue;
      }
      Piece& donor = pieces_[large];
      slots[i] = {own.neighbor, donor.neighbor, choices(own.hazard),
                  static_cast<uint16_t>(Slot::kChoices - choices(mean - own.hazard))};
      donor.hazard -= mean - own.hazard;
      large += donor.hazard < mean;
    }
  }

  std::vector<Piece> pieces_;
};

}  // namespace

double HazardOf(double probability) {
  if (probability > 0.15) return -PortableLog(1 - probability);
  const double s = probability / (2 - probability);
  return s * (2 + s * s * (2.0 / 3 + s * s * (2.0 / 5)));
}

Network::Pace PaceOf(double hazard) {
  const auto pace = static_cast<float>(1 / std::clamp(hazard, 1e-30, 64.0));
  return (std::bit_cast<uint32_t>(pace) + Network::kFreeBits / 2) & ~Network::kFreeBits;
}

void DealSlots(std::span<const uint32_t> widths, Network& network) {
  const Adjacency& arcs = *network.arcs;
  network.slots = HugeVector<Slot>(widths.size());
  network.slots_of = HugeVector<Network::Slots>(arcs.num_nodes());
  ParallelRanges(arcs.num_nodes(), [&](size_t begin, size_t end) {
    SlotDealer dealer;
    for (NodeId node = begin; node < end; ++node) {
      const ArcId first = arcs.offsets[node];
      network.slots_of[node] =
          dealer.Deal(arcs[node], widths.data() + first, first, network.slots.data() + first);
    }
  });
}

}  // namespace fairseed
