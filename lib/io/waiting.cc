#include "lib/io/waiting.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "lib/graph/history.h"
#include "lib/graph/overlay.h"
#include "lib/io/earlier_rows.h"
#include "lib/io/labels.h"
#include "lib/io/log_people.h"
#include "lib/io/log_rows.h"

namespace fairseed {
namespace {

// The person of the graph for each mark that the rows name, or LogPeople::kOutsider.
using PeopleByMark = absl::flat_hash_map<uint64_t, NodeId>;

PeopleByMark FindMarked(const Graph::Parts& parts) {
  PeopleByMark people;
  for (const auto& [name, item] : parts.waiting) {
    for (const WaitingRow& row : item.rows)
      people[row.person] = people[row.referrer] = LogPeople::kOutsider;
  }
  for (NodeId node = 0; node < parts.ids.size(); ++node) {
    const std::string_view id = parts.ids[node];
    const auto exact = people.find(OutsiderMark(id));
    if (exact != people.end()) exact->second = node;
    if (PlainLogId(id) == id) continue;
    const auto plain = people.find(OutsiderMark(PlainLogId(id)));
    if (plain != people.end() && plain->second == LogPeople::kOutsider) plain->second = node;
  }
  people[WaitingRow::kNoOne] = EventLog::kNoOne;
  return people;
}

// The items that have waiting rows, each with all its events.
EventLog Resettled(const Graph::Parts& parts, const PeopleByMark& people) {
  LogRows rows{.marks = parts.log.outsider_marks,
               .num_inside = parts.ids.size(),
               .has_referrers = true,
               .offsets = {0}};
  for (const auto& [mark, person] : people) rows.marks.push_back(mark);
  std::ranges::sort(rows.marks);
  rows.marks.erase(std::ranges::unique(rows.marks).begin(), rows.marks.end());
  const auto number = [&](uint64_t mark) {
    return people.at(mark) == LogPeople::kOutsider ? *rows.NumberOf(mark) : people.at(mark);
  };
  std::vector<std::string> names;
  for (const auto& [name, item] : parts.waiting) names.push_back(name);
  std::ranges::sort(names, CanonicalLess);
  for (const std::string& name : names) rows.names.Append(name);

  const EarlierRows earlier(parts.log, rows);
  Labels categories({});
  for (size_t place = 0; place < names.size(); ++place) {
    const WaitingItem& item = parts.waiting.at(names[place]);
    const size_t first = rows.rows.size();
    rows.rows.resize(first + earlier.Count(place));
    earlier.Write(place, rows.rows.data() + first);
    for (const WaitingRow& row : item.rows) {
      // A counted outsider's own row tells more than what stands in for it, unless it is a repeat
      // that names no one.
      const uint32_t outsider = *rows.NumberOf(row.person);
      const std::optional<size_t> counted = earlier.Find(place, outsider);
      if (counted && (row.referrer != WaitingRow::kNoOne || number(row.person) != outsider))
        rows.rows[first + *counted] = {INT64_MAX, outsider, EventLog::kNoOne};
      rows.rows.push_back({row.time, number(row.person), number(row.referrer)});
    }
    rows.offsets.push_back(rows.rows.size());
    rows.category_of.push_back(categories.Code(item.category));
  }
  std::vector<std::string> notes;
  Attribute labels = categories.Finish("category", std::move(rows.category_of), notes);
  rows.category_of = std::move(labels.codes);
  LogSummary summary;
  EventLog log = SettleRows(std::move(rows), summary);
  log.categories = std::move(labels.values);
  Compact(log);
  return log;
}

template <typename Test>
void EraseRows(WaitingRows& waiting, const Test& goes) {
  for (auto& [name, item] : waiting) {
    std::erase_if(item.rows, goes);
    std::ranges::sort(item.rows);
    item.rows.erase(std::ranges::unique(item.rows).begin(), item.rows.end());
  }
  std::erase_if(waiting, [](const auto& entry) { return entry.second.rows.empty(); });
}

}  // namespace

void SettleWaitingRows(Graph::Parts& parts) {
  if (!parts.waiting.empty()) parts.log = WithRows(parts.log, Resettled(parts, FindMarked(parts)));
}

void TidyWaitingRows(Graph::Parts& parts) {
  if (parts.waiting.empty()) return;
  const PeopleByMark people = FindMarked(parts);
  const int64_t since =
      parts.log.empty() ? INT64_MIN : std::ranges::max(parts.log.times) - WaitingRow::kMostWait;
  EraseRows(parts.waiting, [&](const WaitingRow& row) {
    return row.time < since || (people.at(row.person) != LogPeople::kOutsider &&
                                people.at(row.referrer) != LogPeople::kOutsider);
  });
}

void ForgetWaitingRows(std::span<const uint64_t> marks, Graph::Parts& parts) {
  for (auto& [name, item] : parts.waiting) {
    for (WaitingRow& row : item.rows) {
      if (std::ranges::binary_search(marks, row.referrer)) row.referrer = WaitingRow::kNoOne;
    }
  }
  EraseRows(parts.waiting,
            [&](const WaitingRow& row) { return std::ranges::binary_search(marks, row.person); });
  TidyWaitingRows(parts);
}

}  // namespace fairseed
