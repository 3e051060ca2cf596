// A log, rearranged for learning: each person's adoptions in order of time, and for each adoption
// the followers who took up the same item. An exposure that led to no adoption is not listed, so a
// pass over this takes time in proportion to the arcs, the events and those pairs.
#ifndef FAIRSEED_LIB_LEARNING_EVIDENCE_H_
#define FAIRSEED_LIB_LEARNING_EVIDENCE_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/control.h"
#include "lib/graph/graph.h"
#include "lib/learning/history.h"
#include "lib/learning/lags.h"
#include "lib/learning/periods.h"

namespace fairseed {

// Is told of the bytes that are about to be taken, and may refuse them.
using OnMemory = std::function<absl::Status(size_t bytes)>;

// What is known of why an event happened.
enum class Cause : uint8_t {
  kOpen,
  kUnnamed,   // Open, in a row without a referrer from the time when others have one.
  kNamed,     // Its referrer.
  kNewcomer,  // The same, for a newcomer, who was at no risk before.
  kFirst,     // An item's first adoption sets its age, and is taken as given.
  kBurst,     // So is one in a blast or a bulk import; see bursts.h.
};

// Arcs are positions in Graph::out(). A slot is an event's place when events are sorted by person
// and then by time.
//
// Neighbors who adopt at the same time may have swayed each other. Along a one-way arc that is
// allowed as it is. Between mutual neighbors only one direction is: outward, by breadth-first
// search, from those who last saw an earlier neighbor adopt.
struct LogEvidence {
  // An adoption, and that of a follower over an arc that was there at the time.
  struct Pair {
    enum class Order : uint8_t {
      kBefore,  // The follower had the item already.
      kAfter,
      kOneWayTie,  // It has the whole tick, and not half of it.
      kReferred,   // The log names the one as the other's referrer.
    };

    uint32_t target;  // The follower's event.
    uint32_t rank;    // Of the arc, among those out of the person.
    uint8_t lag;      // The bin of the time between the two.
    Order order;
  };

  struct Slot {
    int64_t time;
    uint32_t event;
    int16_t category;
    uint8_t period;
  };

  std::span<const Slot> SlotsOf(NodeId person) const {
    return std::span(slots).subspan(person_slots[person],
                                    person_slots[person + 1] - person_slots[person]);
  }
  // Or the last. It is for fetching ahead.
  const Slot& SlotAfter(const Slot& slot, size_t steps) const {
    return slots[std::min<size_t>(&slot - slots.data() + steps, slots.size() - 1)];
  }
  std::span<const Pair> PairsOf(uint32_t event) const {
    return std::span(pairs).subspan(pair_offsets[event],
                                    pair_offsets[event + 1] - pair_offsets[event]);
  }
  bool IsOneWay(ArcId arc) const { return !one_way.empty() && one_way[arc]; }

  // By arc: the items that its source took up before its target had, and those that the target then
  // took up.
  struct Counts {
    std::vector<float> exposures;
    std::vector<float> shares;
  };
  Counts CountByArc() const;

  const Graph& graph;  // With the arcs that have ended.
  const EventLog& log;
  Referrals referrals;
  std::vector<Cause> causes;  // By event.
  std::optional<Periods> periods;
  std::vector<Slot> slots;
  std::vector<uint32_t> person_slots;  // Person v has the slots [person_slots[v], [v + 1]).
  std::vector<Pair> pairs;
  std::vector<uint64_t> pair_offsets;  // By event.

  // By arc, whether there is none back; empty if the graph is undirected.
  std::vector<bool> one_way;
  // Over one-way arcs: how often the source adopted an item no later than the target, and the
  // reverse.
  int64_t along_direction = 0;
  int64_t against_direction = 0;
  bool order_matters = false;  // As ShuffleTest says, for all events outside bursts.
};

// An event costs the lesser of its person's degree, and its item's size times a binary search. The
// arguments must outlive the result.
absl::StatusOr<LogEvidence> GatherEvidence(const AllArcs& arcs, const EventLog& log,
                                           const LagBins& bins, const OnMemory& on_memory,
                                           const Control& control);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_LEARNING_EVIDENCE_H_
