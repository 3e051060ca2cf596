// A graph's arcs in one direction, with their probabilities in the form that samples fastest.
//
// Both models are sampled as live arcs (Kempe et al. 2003, claims 2.3 and 2.6): under independent
// cascade each arc is live by itself, and under linear threshold each node has at most one live
// arc into it. The people reached are those that live arcs lead to from the seeds.
#ifndef FAIRSEED_LIB_SAMPLING_NETWORK_H_
#define FAIRSEED_LIB_SAMPLING_NETWORK_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "lib/base/random.h"
#include "lib/graph/graph.h"
#include "lib/influence/probabilities.h"
#include "lib/sampling/tally.h"

namespace fairseed {

// Immutable. It points into the graph, which must outlive it.
struct Network {
  // Draws are integers below kCertain, and a probability p is the width p * kCertain.
  static constexpr uint32_t kCertain = uint32_t{1} << 31;

  // How the live arcs of a node are found.
  enum class Kernel {
    kSkipUniform,   // One probability: draw the gap to the next live arc, by paces[0].
    kSkipByDegree,  // One probability for each node's arcs: the same, by paces[its degree].
    kSkipSlots,     // Any probabilities: the same over the node's slots, which are equally likely.
    kCompare,       // An arc is live if its draw is below widths[arc].
    kInterval,      // An arc is live if its target's draw is within widths[arc] of starts[arc].
    kPickEqual,     // A node's draw picks its arc number draw / widths[node], if there is one.
    kPickByEnds,    // A node's draw picks its first arc with ends[arc] above it, if there is one.
  };

  // An arc is live if an exponential clock rings within one unit. The clock's rate is the arc's
  // hazard, -ln(1 - p), and its pace is one over that: the bits of a float, with kFreeBits clear.
  using Pace = uint32_t;
  static constexpr uint32_t kFreeBits = 63;

  // See slots.h. A live slot draws a number below kChoices, which makes one or both arcs live.
  struct Slot {
    static constexpr uint32_t kChoices = 1 << 15;

    NodeId first;
    NodeId second;
    uint16_t first_below;
    uint16_t second_from;
  };
  // A node's slots are [begin, end). The next `certain` hold one arc each, and are always live.
  struct Slots {
    ArcId begin;
    ArcId end;
    Pace pace;
    uint32_t certain;
  };

  DiffusionOptions options;
  Flow flow = Flow::kForward;
  const Adjacency* arcs = nullptr;
  std::shared_ptr<const Posterior> posterior;  // As in Probabilities.
  Kernel kernel = Kernel::kCompare;
  uint32_t max_degree = 0;
  double uniform = 0;  // The probability, for kSkipUniform.
  std::vector<Pace> paces;
  std::vector<Slot> slots;
  std::vector<Slots> slots_of;   // By node.
  std::vector<uint32_t> widths;  // Forward, kSkipSlots has those of kCompare too.
  std::vector<uint32_t> starts;
  std::vector<uint32_t> ends;
  std::vector<uint32_t> accept_widths;  // By node; empty if every seed accepts.
  // By node, or empty: options.reached. Walks take them for visited, and so never enter them.
  std::vector<bool> reached;

  bool WasReached(NodeId node) const { return !reached.empty() && reached[node]; }

  // Whether `node` would accept to be a seed in the sample with this key, at `factor` times their
  // chance.
  bool Accepts(NodeId node, uint64_t key, double factor = 1) const {
    if (accept_widths.empty()) return factor > 0;
    return SubKey(~key, node) >> 33 < factor * accept_widths[node];
  }

  // How long the word takes from `node` to its neighbor, or in reverse to `node`, in the sample
  // with this key. It needs a posterior.
  float Delay(NodeId node, NodeId neighbor, uint64_t key) const;

  bool skips() const { return kernel <= Kernel::kSkipSlots; }
  size_t num_nodes() const { return arcs->num_nodes(); }
  size_t MemoryBytes() const {
    return sizeof(Slot) * slots.size() + sizeof(Slots) * slots_of.size() +
           4 * (paces.size() + widths.size() + starts.size() + ends.size() + accept_widths.size() +
                options.reached.size());
  }
};

// Slots take 12 bytes an arc, so a larger graph goes without.
inline constexpr size_t kMaxArcsForSlots = 100'000'000;
// Under weighted cascade, a larger graph runs too few cascades to repay the dealing of slots.
inline constexpr size_t kMaxArcsOfWeightedCascade = 1 << 22;

// O(nodes + arcs). Probabilities by arc that are all equal give the network of that one value.
Network MakeNetwork(const Graph& graph, Probabilities probabilities, Flow flow);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_SAMPLING_NETWORK_H_
