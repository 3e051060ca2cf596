#include "lib/graph/log_events.h"

#include <numeric>

#include "lib/base/random.h"
#include "lib/graph/names.h"

namespace fairseed {

LogEvents::LogEvents(const EventLog& log, std::span<const NodeId> numbers)
    : log_(log), numbers_(numbers), first_marks_(log.outsider_marks.empty() ? 0 : log.size()) {
  if (!first_marks_.empty())
    std::exclusive_scan(log.outsiders.begin(), log.outsiders.end(), first_marks_.begin(), 0U);
}

LogEvent LogEvents::operator[](size_t event) const {
  const auto number = [&](const std::vector<NodeId>& people) {
    const NodeId person = people.empty() ? EventLog::kNoOne : people[event];
    return person == EventLog::kNoOne || numbers_.empty() ? person : numbers_[person];
  };
  LogEvent found{log_.times[event], number(log_.people), number(log_.referrers),
                 number(log_.claimed), log_.outsiders.empty() ? 0 : log_.outsiders[event]};
  if (!first_marks_.empty())
    found.outsider_marks =
        std::span(log_.outsider_marks).subspan(first_marks_[event], found.outsiders);
  return found;
}

uint64_t OutsiderMark(std::string_view id) {
  const auto hash = [](std::string_view text) {
    return std::accumulate(text.begin(), text.end(), uint64_t{text.size()},
                           [](uint64_t mark, unsigned char byte) { return SubKey(mark, byte); });
  };
  const std::string loose = LooseId(id);
  return hash(loose) ^ (loose == id ? 0 : 1 + hash(id) % kSpellingBits);
}

void AppendEvent(const LogEvent& event, EventLog& log) {
  const auto set = [&](std::vector<uint32_t>& by_event, uint32_t value, uint32_t nothing) {
    if (value == nothing) return;
    by_event.resize(log.size(), nothing);
    by_event.push_back(value);
  };
  set(log.referrers, event.referrer, EventLog::kNoOne);
  set(log.claimed, event.claimed, EventLog::kNoOne);
  set(log.outsiders, event.outsiders, 0);
  log.outsider_marks.insert(log.outsider_marks.end(), event.outsider_marks.begin(),
                            event.outsider_marks.end());
  log.Append(event.person, event.time);
}

}  // namespace fairseed
