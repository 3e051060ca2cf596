#include "lib/learning/evidence.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>
#include <tuple>

#include "lib/base/huge_pages.h"
#include "lib/base/parallel.h"
#include "lib/base/random.h"
#include "lib/base/status_macros.h"
#include "lib/learning/bursts.h"

namespace fairseed {
namespace {

// Finds the arcs among the adopters of one item after another. Not thread-safe.
class CoAdopters {
 public:
  CoAdopters(const Graph& graph, const EventLog& log)
      : graph_(graph), log_(log), adopted_(graph.num_nodes()), events_(graph.num_nodes()) {}

  // Calls visit(source's event, target's event, rank of the arc, whether the source comes first),
  // source by source.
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
    const auto person_at = [&](size_t event) {
      return log_.people[std::min(event, log_.size() - 1)];
    };
    for (uint32_t event = begin_; event < end_; ++event) {
      __builtin_prefetch(&graph_.out().offsets[person_at(event + 16)]);
      const std::span<const NodeId> soon = graph_.out()[person_at(event + 6)];
      __builtin_prefetch(soon.data());
      __builtin_prefetch(soon.data() + soon.size() / 2);
      ForEachAdopter(graph_.out(), event, [&](uint32_t target, uint32_t rank) {
        const bool tied = log_.times[target] == log_.times[event];
        visit(event, target, rank,
              tied ? turns_[event - begin_] < turns_[target - begin_] : event < target);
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

using Order = LogEvidence::Pair::Order;

absl::Status FindPairs(const LagBins& bins, const OnMemory& on_memory, const Control& control,
                       LogEvidence& evidence) {
  const Graph& graph = evidence.graph;
  const EventLog& log = evidence.log;
  PerThread<CoAdopters> finders([&] { return CoAdopters(graph, log); });
  std::vector<uint64_t>& offsets = evidence.pair_offsets;
  offsets = HugeVector<uint64_t>(log.size() + 1);
  // Pairs may be too many to hold. So beyond a few for each event they are only counted, and are
  // found again once their memory is granted.
  struct Part {
    size_t first_item = 0;
    size_t end_item = 0;
    size_t count = 0;
    std::vector<LogEvidence::Pair> pairs;
  };
  const auto for_each_pair = [&](const Part& part, const auto& visit) {
    const auto describe = [&](uint32_t source, uint32_t target, uint32_t rank, bool first) {
      const ArcId arc = graph.out().offsets[log.people[source]] + rank;
      if (!evidence.referrals.SpanOf(arc).Holds(log.times[source])) return;
      const int64_t lag = log.times[target] - log.times[source];
      const Order order = log.referrer(target) == log.people[source]   ? Order::kReferred
                          : log.referrer(source) == log.people[target] ? Order::kBefore
                          : evidence.IsOneWay(arc) && lag == 0         ? Order::kOneWayTie
                          : first                                      ? Order::kAfter
                                                                       : Order::kBefore;
      visit(source, {target, rank, static_cast<uint8_t>(lag > 0 ? bins.Of(lag) : 0), order});
    };
    CoAdopters& finder = finders.local();
    for (size_t item = part.first_item; item < part.end_item && !control.stopped(); ++item)
      finder.ForEachArc(item, describe);
  };
  std::vector<Part> parts =
      ParallelParts(log.size(), 1 << 10, Part(), [&](size_t begin, size_t end, Part& part) {
        part.first_item = std::ranges::lower_bound(log.offsets, begin) - log.offsets.begin();
        part.end_item = std::ranges::lower_bound(log.offsets, end) - log.offsets.begin();
        for_each_pair(part, [&](uint32_t source, const LogEvidence::Pair& pair) {
          ++offsets[source + 1];
          if (++part.count <= 4 * (end - begin)) part.pairs.push_back(pair);
        });
      });
  FS_RETURN_IF_ERROR(control.Check());
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  // The fit keeps two more numbers for each.
  if (on_memory) FS_RETURN_IF_ERROR(on_memory((sizeof(LogEvidence::Pair) + 8) * offsets.back()));
  evidence.pairs = HugeVector<LogEvidence::Pair>(offsets.back());
  ParallelFor(parts.size(), [&](size_t i) {
    const Part& part = parts[i];
    LogEvidence::Pair* next = evidence.pairs.data() + offsets[log.offsets[part.first_item]];
    if (part.count == part.pairs.size()) {
      std::ranges::copy(part.pairs, next);
    } else {
      for_each_pair(part, [&](uint32_t, const LogEvidence::Pair& pair) { *next++ = pair; });
    }
  });
  return control.Check();
}

void FindCauses(LogEvidence& evidence) {
  const EventLog& log = evidence.log;
  const Referrals& referrals = evidence.referrals;
  std::vector<Cause>& causes = evidence.causes;
  causes.resize(log.size(), Cause::kOpen);
  for (size_t item = 0; item < log.num_items(); ++item) causes[log.offsets[item]] = Cause::kFirst;
  int64_t first_named = INT64_MAX;
  for (size_t event = 0; event < log.referrers.size(); ++event) {
    if (referrals.sources[event] == Referrals::kNone) continue;
    causes[event] = referrals.is_newcomer[event] ? Cause::kNewcomer : Cause::kNamed;
    first_named = std::min(first_named, log.times[event]);
  }
  std::vector<AdoptingNeighbors> neighbors(log.size());
  for (size_t event = 0; event < log.size(); ++event) {
    if (causes[event] == Cause::kOpen && log.times[event] >= first_named)
      causes[event] = Cause::kUnnamed;
    for (const LogEvidence::Pair& pair : evidence.PairsOf(event))
      neighbors[pair.target].Add(log.times[pair.target] - log.times[event]);
  }
  for (const uint32_t event : FindBursts(log, neighbors)) causes[event] = Cause::kBurst;

  ShuffleTest test;
  for (size_t event = 0; event < log.size(); ++event) {
    if (causes[event] == Cause::kBurst) continue;
    test.Add(neighbors[event]);
    for (const LogEvidence::Pair& pair : evidence.PairsOf(event)) {
      if (evidence.one_way.empty() || causes[pair.target] == Cause::kBurst ||
          !evidence.IsOneWay(evidence.graph.out().offsets[log.people[event]] + pair.rank))
        continue;
      evidence.along_direction += pair.order != Order::kBefore;
      evidence.against_direction += log.times[pair.target] <= log.times[event];
    }
  }
  evidence.order_matters = test.OrderMatters();
}

void SortByPerson(LogEvidence& evidence) {
  const EventLog& log = evidence.log;
  std::vector<int64_t> times;
  for (size_t event = 0; event < log.size(); event += 1 + (log.size() >> 16)) {
    if (evidence.causes[event] != Cause::kBurst) times.push_back(log.times[event]);
  }
  const auto [begin, end] = std::ranges::minmax(log.times);
  const Periods& periods = evidence.periods.emplace(std::move(times), begin, end);

  std::vector<uint32_t>& starts = evidence.person_slots;
  starts.assign(evidence.graph.num_nodes() + 1, 0);
  for (const NodeId person : log.people) ++starts[person + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  evidence.slots = HugeVector<LogEvidence::Slot>(log.size());
  std::vector<uint32_t> next = starts;
  for (size_t item = 0; item < log.num_items(); ++item) {
    for (uint32_t event = log.offsets[item]; event < log.offsets[item + 1]; ++event) {
      evidence.slots[next[log.people[event]]++] = {log.times[event], event,
                                                   static_cast<int16_t>(log.category(item))};
    }
  }
  ParallelFor(evidence.graph.num_nodes(), [&](size_t person) {
    const auto own =
        std::span(evidence.slots).subspan(starts[person], next[person] - starts[person]);
    std::ranges::sort(own, {}, [](auto& slot) { return std::pair(slot.time, slot.event); });
    for (LogEvidence::Slot& slot : own) slot.period = periods.Of(slot.time);
  });
}

}  // namespace

LogEvidence::Counts LogEvidence::CountByArc() const {
  Counts counts{std::vector<float>(graph.num_arcs()), std::vector<float>(graph.num_arcs())};
  ParallelFor(graph.num_nodes(), [&](size_t person) {
    const ArcId first = graph.out().offsets[person];
    const std::span<const Slot> own = SlotsOf(person);
    for (ArcId arc = first; arc < graph.out().offsets[person + 1] && !own.empty(); ++arc) {
      const auto [begin, end] = referrals.SpanOf(arc);
      const auto from = std::ranges::lower_bound(own, begin, {}, &Slot::time);
      counts.exposures[arc] =
          std::ranges::lower_bound(from, own.end(), end, {}, &Slot::time) - from;
    }
    for (const Slot& slot : own) {
      for (const Pair& pair : PairsOf(slot.event)) {
        if (pair.order == Order::kBefore) {
          --counts.exposures[first + pair.rank];
        } else {
          ++counts.shares[first + pair.rank];
        }
      }
    }
  });
  return counts;
}

absl::StatusOr<LogEvidence> GatherEvidence(const AllArcs& arcs, const EventLog& log,
                                           const LagBins& bins, const OnMemory& on_memory,
                                           const Control& control) {
  const Graph& graph = arcs.graph();
  LogEvidence evidence{graph, log, Referrals(arcs, log)};
  for (NodeId node = 0; graph.directed() && node < graph.num_nodes(); ++node) {
    for (const NodeId target : graph.out()[node])
      evidence.one_way.push_back(!std::ranges::binary_search(graph.in()[node], target));
  }
  FS_RETURN_IF_ERROR(FindPairs(bins, on_memory, control, evidence));
  FindCauses(evidence);
  SortByPerson(evidence);
  return evidence;
}

}  // namespace fairseed
