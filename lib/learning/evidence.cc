#include "lib/learning/evidence.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>
#include <tuple>

#include "lib/base/parallel.h"
#include "lib/base/random.h"
#include "lib/base/status_macros.h"

namespace fairseed {
namespace {

// Finds the arcs among the adopters of one item after another. Not thread-safe.
class CoAdopters {
 public:
  CoAdopters(const Graph& graph, const EventLog& log)
      : graph_(graph), log_(log), adopted_(graph.num_nodes()), events_(graph.num_nodes()) {}

  // Calls visit(target's event, source's event, rank of the arc, whether the source comes first),
  // target by target.
  template <typename Visit>
  void ForEachArc(size_t item, const Visit& visit) {
    begin_ = log_.offsets[item];
    end_ = log_.offsets[item + 1];
    if (end_ - begin_ == 1) return;
    for (uint32_t event = begin_; event < end_; ++event) {
      adopted_[log_.people[event]] = true;
      events_[log_.people[event]] = event;
    }
    OrderTies();
    for (uint32_t event = begin_; event < end_; ++event) {
      ForEachAdopter(graph_.in(), event, [&](uint32_t source, uint32_t rank) {
        const bool tied = log_.times[source] == log_.times[event];
        visit(event, source, rank,
              tied ? turns_[source - begin_] < turns_[event - begin_] : source < event);
      });
    }
    for (uint32_t event = begin_; event < end_; ++event) adopted_[log_.people[event]] = false;
  }

 private:
  // Calls visit(event, rank) for each neighbor of the person of `event` who adopted this item.
  template <typename Visit>
  void ForEachAdopter(const Adjacency& arcs, uint32_t event, const Visit& visit) const {
    const std::span<const NodeId> neighbors = arcs[log_.people[event]];
    if (neighbors.size() <= size_t{4} * (end_ - begin_) * std::bit_width(neighbors.size())) {
      for (uint32_t rank = 0; rank < neighbors.size(); ++rank) {
        if (adopted_[neighbors[rank]]) visit(events_[neighbors[rank]], rank);
      }
      return;
    }
    for (uint32_t other = begin_; other < end_; ++other) {
      const auto found = std::ranges::lower_bound(neighbors, log_.people[other]);
      if (found != neighbors.end() && *found == log_.people[other])
        visit(other, found - neighbors.begin());
    }
  }

  void OrderTies() {
    turns_.assign(end_ - begin_, 0);
    for (uint32_t first = begin_, last = first; first < end_; first = last) {
      while (last < end_ && log_.times[last] == log_.times[first]) ++last;
      if (last - first > 1) OrderTie(first, last);
    }
  }

  void OrderTie(uint32_t first, uint32_t last) {
    std::vector<std::tuple<int64_t, uint32_t, uint64_t, uint32_t>> roots;
    for (uint32_t event = first; event < last; ++event) {
      int64_t exposed = std::numeric_limits<int64_t>::min();
      ForEachAdopter(graph_.in(), event, [&](uint32_t source, uint32_t) {
        if (source < first) exposed = std::max(exposed, log_.times[source]);
      });
      uint32_t followers = 0;  // In this tie.
      ForEachAdopter(graph_.out(), event, [&](uint32_t target, uint32_t) {
        followers += target >= first && target < last;
      });
      roots.emplace_back(exposed, followers, SubKey(log_.times[event], log_.people[event]), event);
    }
    std::ranges::sort(roots, std::greater());
    std::vector<uint32_t> queue;
    const auto enter = [&](uint32_t event, uint32_t = 0) {
      if (event < first || event >= last || turns_[event - begin_] > 0) return;
      queue.push_back(event);
      turns_[event - begin_] = queue.size();
    };
    size_t next = 0;
    for (const auto& [exposed, followers, lot, root] : roots) {
      for (enter(root); next < queue.size(); ++next)
        ForEachAdopter(graph_.out(), queue[next], enter);
    }
  }

  const Graph& graph_;
  const EventLog& log_;
  uint32_t begin_ = 0;
  uint32_t end_ = 0;
  std::vector<bool> adopted_;     // By person.
  std::vector<uint32_t> events_;  // By person, where `adopted_`.
  std::vector<uint32_t> turns_;   // By event of the item: its place among those of its time.
};

// Of one event.
struct AdoptingNeighbors {
  void Add(int64_t lag) {
    ++all;
    tied += lag == 0;
    any_earlier |= lag > 0;
  }

  uint32_t all = 0;
  uint32_t tied : 31 = 0;
  uint32_t any_earlier : 1 = 0;
};

// In random order, an adopter comes before all of their n adopting neighbors once in n + 1 times.
bool OrderMatters(std::span<const AdoptingNeighbors> events) {
  double seen = 0;
  double expected = 0;
  double variance = 0;
  for (const AdoptingNeighbors& event : events) {
    const double chance = 1.0 / (event.all + 1);
    expected += chance;
    variance += chance * (1 - chance);
    if (!event.any_earlier) seen += 1.0 / (event.tied + 1);
  }
  return expected - seen > 3 * std::sqrt(variance);
}

}  // namespace

absl::StatusOr<LogEvidence> GatherEvidence(const Graph& graph, const EventLog& log,
                                           const LagBins& bins, const OnMemory& on_memory,
                                           const Control& control) {
  LogEvidence evidence{log};
  std::vector<uint32_t>& starts = evidence.person_slots;
  starts.assign(graph.num_nodes() + 1, 0);
  for (const NodeId person : log.people) ++starts[person + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  evidence.slots.reserve(log.size());
  std::vector<uint32_t> next = starts;
  for (const NodeId person : log.people) evidence.slots.push_back(next[person]++);
  evidence.unanswered.reserve(graph.num_arcs());
  for (const NodeId source : graph.in().neighbors)
    evidence.unanswered.push_back(evidence.adoptions(source));

  for (NodeId node = 0; graph.directed() && node < graph.num_nodes(); ++node) {
    for (const NodeId source : graph.in()[node])
      evidence.one_way.push_back(!std::ranges::binary_search(graph.out()[node], source));
  }

  struct Pair {
    uint32_t slot;
    uint32_t source_event;
    ArcId arc;
    uint32_t rank;
    int64_t lag;
    bool one_way;
    bool may_have_swayed;
  };
  PerThread<CoAdopters> finders([&] { return CoAdopters(graph, log); });
  const auto for_each_pair = [&](const auto& visit) {
    const auto describe = [&](uint32_t event, uint32_t source, uint32_t rank, bool first) {
      const ArcId arc = graph.in().offsets[log.people[event]] + rank;
      const int64_t lag = log.times[event] - log.times[source];
      const bool one_way = graph.directed() && evidence.one_way[arc];
      visit(Pair{evidence.slots[event], source, arc, rank, lag, one_way,
                 first || (one_way && lag == 0)});
    };
    ParallelRanges(log.num_items(), [&](size_t begin, size_t end) {
      CoAdopters& finder = finders.local();
      for (size_t item = begin; item < end && !control.stopped(); ++item)
        finder.ForEachArc(item, describe);
    });
    return control.Check();
  };
  // The first pass leaves each slot's end in its offset, and the second counts down to its start.
  std::vector<uint64_t>& offsets = evidence.pair_offsets;
  offsets.assign(log.size() + 1, 0);
  std::vector<std::array<uint32_t, 2>> followers_adopting(log.size());  // Before, and after.
  std::vector<AdoptingNeighbors> neighbors(log.size());
  FS_RETURN_IF_ERROR(for_each_pair([&](const Pair& pair) {
    std::atomic_ref(evidence.unanswered[pair.arc]).fetch_sub(1, std::memory_order_relaxed);
    ++followers_adopting[pair.source_event][pair.may_have_swayed];
    neighbors[pair.slot].Add(pair.lag);
    if (pair.one_way && pair.lag <= 0)
      std::atomic_ref(evidence.against_direction).fetch_add(1, std::memory_order_relaxed);
    offsets[pair.slot] += pair.may_have_swayed;
  }));
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  evidence.order_matters = OrderMatters(neighbors);
  evidence.never.resize(log.size());
  evidence.open.resize(log.size());
  ParallelFor(log.size(), [&](size_t event) {
    const uint32_t followers = std::max(graph.out().degree(log.people[event]), 1U);
    const auto [before, after] = followers_adopting[event];
    evidence.never[evidence.slots[event]] = 1 - 1.0 * (before + after) / followers;
    evidence.open[evidence.slots[event]] = 1 - (before + 0.5 * after) / followers;
  });
  if (on_memory) FS_RETURN_IF_ERROR(on_memory(5 * offsets.back()));
  evidence.ranks.resize(offsets.back());
  evidence.lags.resize(offsets.back());
  FS_RETURN_IF_ERROR(for_each_pair([&](const Pair& pair) {
    if (!pair.may_have_swayed) return;
    const uint64_t place = --offsets[pair.slot];
    evidence.ranks[place] = pair.rank;
    evidence.lags[place] =
        pair.one_way && pair.lag == 0 ? LogEvidence::kOneWayTie : bins.Of(pair.lag);
  }));
  return evidence;
}

}  // namespace fairseed
