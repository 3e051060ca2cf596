// The recent rows of a log that name someone whom the graph lacks. A later append may bring that
// person, or the event through which they came, and then the rows count as if they had come with
// it.
#ifndef FAIRSEED_LIB_GRAPH_WAITING_ROWS_H_
#define FAIRSEED_LIB_GRAPH_WAITING_ROWS_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace fairseed {

// People are given by their OutsiderMark (log_events.h).
struct WaitingRow {
  static constexpr uint64_t kNoOne = 0;
  // A row is forgotten once the log has gone on for this long: 30 days.
  static constexpr int64_t kMostWait = int64_t{30} * 86'400 * 1'000'000;

  int64_t time;
  uint64_t person;
  uint64_t referrer;

  auto operator<=>(const WaitingRow&) const = default;
};

struct WaitingItem {
  std::string category;          // May be empty.
  std::vector<WaitingRow> rows;  // Ascending and distinct; at least one.

  bool operator==(const WaitingItem&) const = default;
};

// By the item's name, as in EventLog::items.
using WaitingRows = std::map<std::string, WaitingItem>;

}  // namespace fairseed

#endif  // FAIRSEED_LIB_GRAPH_WAITING_ROWS_H_
