// Reads and writes a log event by event, with all that each one has.
#ifndef FAIRSEED_LIB_GRAPH_LOG_EVENTS_H_
#define FAIRSEED_LIB_GRAPH_LOG_EVENTS_H_

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "lib/graph/graph.h"

namespace fairseed {

// The fields are as in EventLog.
struct LogEvent {
  bool operator==(const LogEvent& other) const {
    return time == other.time && person == other.person && referrer == other.referrer &&
           claimed == other.claimed && std::ranges::equal(outsider_marks, other.outsider_marks);
  }

  int64_t time = 0;
  NodeId person = 0;
  NodeId referrer = EventLog::kNoOne;
  NodeId claimed = EventLog::kNoOne;
  uint32_t outsiders = 0;
  std::span<const uint64_t> outsider_marks;
};

class LogEvents {
 public:
  // Unless it is empty, `numbers` gives each person another number, or kNoOne. Both must outlive
  // this.
  explicit LogEvents(const EventLog& log, std::span<const NodeId> numbers = {});

  LogEvent operator[](size_t event) const;

 private:
  const EventLog& log_;
  std::span<const NodeId> numbers_;
  std::vector<uint32_t> first_marks_;  // By event, if there are any.
};

// A hash of the id, by which a repeated row of an outsider is known. Stored graphs depend on it
// never changing.
uint64_t OutsiderMark(std::string_view id);

// The marks of ids with the same LooseId differ only in these.
inline constexpr uint64_t kSpellingBits = 0xffff;
inline uint64_t LooseMark(uint64_t mark) { return mark | kSpellingBits; }

// Calls visit(mark) for each that the graph holds, with repeats.
template <typename Visit>
void ForEachMark(const Graph& graph, const Visit& visit) {
  for (const uint64_t mark : graph.log().outsider_marks) visit(mark);
  for (const auto& [name, item] : graph.parts().waiting) {
    for (const WaitingRow& row : item.rows) {
      visit(row.person);
      if (row.referrer != WaitingRow::kNoOne) visit(row.referrer);
    }
  }
}

// As EventLog::Append. The log is whole again once it is Compact.
void AppendEvent(const LogEvent& event, EventLog& log);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_GRAPH_LOG_EVENTS_H_
