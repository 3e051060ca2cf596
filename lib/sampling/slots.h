// Skip sampling where each arc has a probability of its own.
//
// Hazards add: an arc that is cut into pieces is live if any piece is. So Walker's alias method can
// deal a node's hazard into as many slots as it has arcs, all of equal hazard, and each with pieces
// of at most two arcs. Skip sampling finds the live slots as it would find arcs of one probability,
// and a second draw tells which of the two pieces rang. A walk then costs its live arcs, however
// skewed the probabilities are. That draw has 15 bits, so an arc's probability is right to within
// 1 / 65,536 of a slot's for each piece.
#ifndef FAIRSEED_LIB_SAMPLING_SLOTS_H_
#define FAIRSEED_LIB_SAMPLING_SLOTS_H_

#include <span>

#include "lib/sampling/network.h"

namespace fairseed {

// -ln(1 - probability), for a probability below 1.
double HazardOf(double probability);

// The limits of a hazard lie beyond all exponential draws, and so give exactly "always" and
// "never".
Network::Pace PaceOf(double hazard);

// Sets network.slots and network.slots_of. `widths` are by arc of network.arcs.
void DealSlots(std::span<const uint32_t> widths, Network& network);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_SAMPLING_SLOTS_H_
