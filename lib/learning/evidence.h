// A log, rearranged for learning: each person's adoptions, and for each of those the neighbors who
// adopted the same item earlier. An exposure that led to no adoption is only counted, so a pass
// over this takes time in proportion to the arcs, the events and those pairs.
#ifndef FAIRSEED_LIB_LEARNING_EVIDENCE_H_
#define FAIRSEED_LIB_LEARNING_EVIDENCE_H_

#include <cstdint>
#include <functional>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/control.h"
#include "lib/graph/graph.h"
#include "lib/learning/lags.h"

namespace fairseed {

// Is told of the bytes that are about to be taken, and may refuse them.
using OnMemory = std::function<absl::Status(size_t bytes)>;

// Arcs are positions in Graph::in(). A slot is an event's place when events are sorted by person.
//
// Neighbors who adopt at the same time may have swayed each other. Along a one-way arc that is
// allowed as it is. Between mutual neighbors only one direction is: outward, by breadth-first
// search, from those who last saw an earlier neighbor adopt.
struct LogEvidence {
  // In `lags`: a tie along a one-way arc. It has the whole tick, and not half of it.
  static constexpr uint8_t kOneWayTie = 255;

  const EventLog& log;
  std::vector<uint32_t> slots;         // By event of the log.
  std::vector<uint32_t> person_slots;  // Person v has the slots [person_slots[v], [v + 1]).

  // Slot s has the pairs [pair_offsets[s], [s + 1]): earlier adopters with an arc to its person.
  std::vector<uint64_t> pair_offsets;
  std::vector<uint32_t> ranks;  // By pair: the arc's rank among those into the person.
  std::vector<uint8_t> lags;    // By pair: the bin of the time between the two adoptions.

  // By arc: the items that its source adopted and its target never did.
  std::vector<uint32_t> unanswered;

  // By arc, whether there is none back; empty if the graph is undirected.
  std::vector<bool> one_way;
  // How often the target of a one-way arc adopted an item no later than its source did.
  int64_t against_direction = 0;

  // By slot, shares of the person's followers: those who never adopted the item; and those who were
  // still at risk, with the ones who adopted later counted half.
  std::vector<float> never;
  std::vector<float> open;
  // Whether clearly fewer adopters lack an earlier neighbor than would if each item's adopters came
  // in random order: the shuffle test of Anagnostopoulos, Kumar and Mahdian 2008.
  bool order_matters = false;

  uint32_t adoptions(NodeId person) const {
    return person_slots[person + 1] - person_slots[person];
  }

  // Calls visit(arc, lag) for each pair.
  template <typename Visit>
  void ForEachPair(const Graph& graph, const Visit& visit) const {
    for (NodeId person = 0; person < graph.num_nodes(); ++person) {
      const uint64_t end = pair_offsets[person_slots[person + 1]];
      for (uint64_t pair = pair_offsets[person_slots[person]]; pair < end; ++pair)
        visit(graph.in().offsets[person] + ranks[pair], lags[pair]);
    }
  }
};

// An event costs the lesser of its person's in-degree, and its item's size times a binary search.
// `log` must outlive the result.
absl::StatusOr<LogEvidence> GatherEvidence(const Graph& graph, const EventLog& log,
                                           const LagBins& bins, const OnMemory& on_memory,
                                           const Control& control);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_LEARNING_EVIDENCE_H_
