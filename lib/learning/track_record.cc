#include "lib/learning/track_record.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"

namespace fairseed {

std::vector<TrackRecord> TrackRecordsOf(std::span<const NodeId> people, const Graph& graph,
                                        const LearnedModel& model) {
  absl::flat_hash_map<NodeId, size_t> places;
  std::vector<TrackRecord> records(people.size());
  for (size_t i = 0; i < people.size(); ++i) {
    places[people[i]] = i;
    const auto first_of = [&](NodeId person) {
      return std::ranges::lower_bound(model.arc_counts, graph.out().offsets[person], {},
                                      &LearnedModel::ArcCount::arc);
    };
    for (const auto& [arc, count] : std::span(first_of(people[i]), first_of(people[i] + 1)))
      records[i].brought_in += count;
    if (!model.newcomers.empty())
      records[i].brought_in += model.newcomers.people[people[i]].all.count;
  }
  const EventLog& log = graph.log();
  for (size_t event = 0; event < log.size(); ++event) {
    const auto found = places.find(log.people[event]);
    if (found == places.end()) continue;
    TrackRecord& own = records[found->second];
    own.last_seen =
        own.adoptions++ == 0 ? log.times[event] : std::max(own.last_seen, log.times[event]);
  }
  return records;
}

std::vector<uint32_t> RecentReferrals(const Graph& graph) {
  constexpr int64_t kRecent = int64_t{90} * 86'400 * 1'000'000;
  const EventLog& log = graph.log();
  const int64_t since = std::ranges::max(log.times) - kRecent;
  std::vector<uint32_t> counts(graph.num_nodes());
  for (size_t event = 0; event < log.size(); ++event) {
    if (log.times[event] < since) continue;
    if (log.referrer(event) != EventLog::kNoOne) ++counts[log.referrer(event)];
    if (!log.outsiders.empty()) counts[log.people[event]] += log.outsiders[event];
  }
  if (std::ranges::max(counts) > 0) return counts;
  std::vector<bool> earlier(graph.num_nodes());
  for (size_t item = 0; item < log.num_items(); ++item) {
    const uint32_t end = log.offsets[item + 1];
    if (log.times[end - 1] < since) continue;
    for (uint32_t event = log.offsets[item], marked = event; event < end; ++event) {
      while (log.times[marked] < log.times[event]) earlier[log.people[marked++]] = true;
      if (log.times[event] < since) continue;
      for (const NodeId source : graph.in()[log.people[event]]) {
        if (earlier[source]) ++counts[source];
      }
    }
    for (uint32_t event = log.offsets[item]; event < end; ++event)
      earlier[log.people[event]] = false;
  }
  return counts;
}

}  // namespace fairseed
