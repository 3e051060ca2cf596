// A platform's record of who took up what, and when.
#ifndef FAIRSEED_LIB_GRAPH_EVENT_LOG_H_
#define FAIRSEED_LIB_GRAPH_EVENT_LOG_H_

#include <cstddef>
#include <cstdint>
#include <vector>

namespace fairseed {

inline constexpr size_t kMaxEvents = 1'000'000'000;

// Item i's events are [offsets[i], offsets[i + 1]), by time and then by person. Each item has at
// least one event, and no person twice. The items' names are not kept.
struct EventLog {
  std::vector<uint32_t> offsets = {0};
  std::vector<uint32_t> people;  // NodeIds.
  std::vector<int64_t> times;    // Microseconds since 1970, in UTC.

  size_t size() const { return people.size(); }
  bool empty() const { return people.empty(); }
  size_t num_items() const { return offsets.size() - 1; }
  size_t MemoryBytes() const { return 4 * num_items() + 12 * size(); }

  // Adds an event to the item that EndItem will close.
  void Append(uint32_t person, int64_t time) {
    people.push_back(person);
    times.push_back(time);
  }
  // Does nothing if the item has no event.
  void EndItem() {
    if (offsets.back() < size()) offsets.push_back(size());
  }

  bool operator==(const EventLog&) const = default;
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_GRAPH_EVENT_LOG_H_
