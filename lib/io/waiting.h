// What becomes of a graph's waiting rows (lib/graph/waiting_rows.h).
#ifndef FAIRSEED_LIB_IO_WAITING_H_
#define FAIRSEED_LIB_IO_WAITING_H_

#include <cstdint>
#include <span>

#include "lib/graph/graph.h"

namespace fairseed {

// Settles the log's events anew together with the waiting rows, which need not be in order.
void SettleWaitingRows(Graph::Parts& parts);

// Puts them in order. Those go that name only the graph's people, or have waited too long.
void TidyWaitingRows(Graph::Parts& parts);

// Takes out the rows of these people, who are then no one's referrer. `marks` are ascending.
void ForgetWaitingRows(std::span<const uint64_t> marks, Graph::Parts& parts);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_IO_WAITING_H_
