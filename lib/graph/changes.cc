// ChangesBetween, of overlay.h.

#include <algorithm>
#include <bit>
#include <utility>

#include "lib/graph/arc_rows.h"
#include "lib/graph/history.h"
#include "lib/graph/log_events.h"
#include "lib/graph/overlay.h"

namespace fairseed {
namespace {

// It first lists what differs, by the numbers of `after`, and notes whom that names.
class ChangeFinder {
 public:
  ChangeFinder(const Graph& before, const Graph& after, std::vector<NodeId> places)
      : before_(before),
        after_(after),
        places_(std::move(places)),
        named_(after.num_nodes(), true) {
    for (const NodeId node : places_) named_[node] = false;
  }

  std::optional<Graph::Parts> Run() && {
    if (!FindArcs()) return std::nullopt;
    FindEvents();
    Graph::Parts changes{.directed = after_.directed(), .waiting = after_.parts().waiting};
    for (const Attribute& attribute : after_.attributes())
      changes.attributes.push_back(ChangesOf(attribute));
    std::vector<NodeId> numbers(named_.size());
    for (NodeId node = 0; node < named_.size(); ++node) {
      if (!named_[node]) continue;
      numbers[node] = changes.ids.size();
      changes.ids.Append(after_.ids()[node]);
    }
    for (auto& [name, values, codes] : changes.attributes) {
      for (NodeId node = 0; node < named_.size(); ++node) {
        if (named_[node]) codes[numbers[node]] = codes[node];
      }
      codes.resize(changes.ids.size());
      DropUnusedValues(values, codes);
    }
    WriteArcs(numbers, changes);
    WriteEvents(numbers, changes.log);
    return changes;
  }

 private:
  // False if an arc has gone.
  bool FindArcs() {
    std::vector<const EdgeColumn*> columns;
    for (const EdgeColumn& column : after_.edge_columns())
      columns.push_back(FindColumn(before_.parts(), column));
    const auto same = [&](const ArcRow& old, const ArcRow& row) {
      for (size_t c = 0; c < columns.size(); ++c) {
        if (std::bit_cast<uint32_t>(ValueOf(columns[c], old)) !=
            std::bit_cast<uint32_t>(ValueOf(&after_.edge_columns()[c], row)))
          return false;
      }
      return old.period.made == row.period.made && old.period.ended == row.period.ended &&
             old.referred == row.referred;
    };
    const bool plain =
        columns.empty() && before_.history() == ArcHistory() && after_.history() == ArcHistory();
    std::vector<ArcRow> olds;
    std::vector<ArcRow> rows;
    for (NodeId node = 0, b = 0; node < after_.num_nodes(); ++node) {
      olds.clear();
      if (b < places_.size() && places_[b] == node) {
        const NodeId was = b++;
        if (plain && before_.out().degree(was) == after_.out().degree(node)) continue;
        ListArcs(before_.parts(), was, places_, olds);
      }
      ListArcs(after_.parts(), node, {}, rows);
      auto old = olds.begin();
      for (const ArcRow& row : rows) {
        if (old != olds.end() && old->target == row.target) {
          const ArcRow& known = *old++;
          if (same(known, row)) continue;
        }
        arcs_.emplace_back(node, row);
        named_[node] = named_[row.target] = true;
      }
      if (old != olds.end()) return false;
    }
    return true;
  }

  void FindEvents() {
    const EventLog& was = before_.log();
    const EventLog& log = after_.log();
    const LogEvents olds(was, places_);
    const LogEvents events(log);
    const auto category = [](const EventLog& of, size_t item) {
      return of.category(item) < 0 ? std::string_view() : of.categories[of.category(item)];
    };
    for (size_t item = 0, b = 0; item < log.items.size(); ++item) {
      const bool known = b < was.items.size() && was.items[b] == log.items[item];
      // An item that has only gained a category is listed whole.
      const bool alike = known && category(was, b) == category(log, item);
      size_t old = alike ? was.offsets[b] : 0;
      const size_t end = alike ? was.offsets[b + 1] : 0;
      b += known;
      for (size_t i = log.offsets[item]; i < log.offsets[item + 1]; ++i) {
        const LogEvent event = events[i];
        while (old < end &&
               std::pair(olds[old].time, olds[old].person) < std::pair(event.time, event.person))
          ++old;
        if (old < end && olds[old] == event) continue;
        events_.emplace_back(item, i);
        for (const NodeId node : {event.person, event.referrer, event.claimed}) {
          if (node != EventLog::kNoOne) named_[node] = true;
        }
      }
    }
  }

  Attribute ChangesOf(const Attribute& attribute) {
    const Attribute* old = before_.FindAttribute(attribute.name);
    Attribute changes{attribute.name, {""}, attribute.codes};
    changes.values.insert(changes.values.end(), attribute.values.begin(), attribute.values.end());
    for (NodeId node = 0, b = 0; node < changes.codes.size(); ++node) {
      std::string_view was;
      if (b < places_.size() && places_[b] == node) {
        if (old != nullptr && old->codes[b] >= 0) was = old->values[old->codes[b]];
        ++b;
      }
      int32_t& code = ++changes.codes[node];
      if (changes.values[code] == was) code = Attribute::kBlank;
      if (code != Attribute::kBlank) named_[node] = true;
    }
    return changes;
  }

  void WriteArcs(std::span<const NodeId> numbers, Graph::Parts& changes) {
    const std::vector<EdgeColumn>& columns = after_.edge_columns();
    for (const EdgeColumn& column : columns) changes.edge_columns.push_back({column.name});
    for (auto [source, row] : arcs_) {
      changes.out.offsets.resize(numbers[source] + 1, changes.out.neighbors.size());
      row.target = numbers[row.target];
      AppendArc(row, changes);
      for (size_t c = 0; c < columns.size() && row.open(); ++c)
        changes.edge_columns[c].values.push_back(columns[c].values[row.arc]);
    }
    changes.out.offsets.resize(changes.ids.size() + 1, changes.out.neighbors.size());
    FinishArcs(changes);
  }

  void WriteEvents(std::span<const NodeId> numbers, EventLog& changes) const {
    const EventLog& log = after_.log();
    const LogEvents events(log, numbers);
    changes.categories = log.categories;
    for (size_t i = 0; i < events_.size(); ++i) {
      const auto [item, event] = events_[i];
      AppendEvent(events[event], changes);
      if (i + 1 < events_.size() && events_[i + 1].first == item) continue;
      changes.EndItem();
      changes.items.push_back(log.items[item]);
      changes.category_of.push_back(log.category(item));
    }
    Compact(changes);
  }

  const Graph& before_;
  const Graph& after_;
  const std::vector<NodeId> places_;  // Of the people of `before`.
  std::vector<bool> named_;
  std::vector<std::pair<NodeId, ArcRow>> arcs_;
  std::vector<std::pair<uint32_t, uint32_t>> events_;  // With their items.
};

}  // namespace

std::optional<Graph::Parts> ChangesBetween(const Graph& before, const Graph& after) {
  std::optional<std::vector<NodeId>> places = PlacesAmong(before.ids(), after.ids());
  if (!places) return std::nullopt;
  return ChangeFinder(before, after, *std::move(places)).Run();
}

}  // namespace fairseed
