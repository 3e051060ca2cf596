#include "lib/graph/overlay.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "lib/base/huge_pages.h"
#include "lib/base/parallel.h"
#include "lib/graph/arc_rows.h"
#include "lib/graph/history.h"
#include "lib/graph/log_events.h"
#include "lib/graph/names.h"

namespace fairseed {
namespace {

constexpr size_t kLacking = SIZE_MAX;

// Calls visit(place in the first, place in the second) for each key of two lists in canonical
// order. One of the places may be kLacking.
template <typename List, typename Visit>
void ForEachKey(const List& first, const List& second, const Visit& visit) {
  for (size_t i = 0, j = 0; i < first.size() || j < second.size();) {
    const bool in_first =
        i < first.size() && (j == second.size() || !CanonicalLess(second[j], first[i]));
    const bool in_second = j < second.size() && (!in_first || first[i] == second[j]);
    visit(in_first ? i++ : kLacking, in_second ? j++ : kLacking);
  }
}

std::vector<std::string> Folded(std::vector<std::string> labels) {
  for (std::string& label : labels) label = FoldCase(label);
  return labels;
}

// Two lists of labels as one. Their codes are by code + 1.
struct MergedLabels {
  MergedLabels(const std::vector<std::string>& below, const std::vector<std::string>& above,
               bool keep_spelling) {
    ForEachKey(Folded(below), Folded(above), [&](size_t b, size_t a) {
      if (b != kLacking) of_below.push_back(values.size());
      if (a != kLacking) of_above.push_back(values.size());
      values.push_back(a == kLacking || (keep_spelling && b != kLacking) ? below[b] : above[a]);
    });
  }

  std::vector<std::string> values;
  std::vector<int32_t> of_below = {Attribute::kBlank};
  std::vector<int32_t> of_above = {Attribute::kBlank};
};

// A row that only ends an edge is a period of no length.
EdgePeriod Together(const EdgePeriod& known, const EdgePeriod& row) {
  if (row.made == ArcHistory::kAlways && row.ended == EdgePeriod::kOpen)
    return known.ended == EdgePeriod::kOpen ? known : row;
  const auto [first, last] = std::minmax(
      known, row, [](const EdgePeriod& a, const EdgePeriod& b) { return a.ended < b.ended; });
  if (last.made > first.ended) return last.made == last.ended ? first : last;
  return {std::min(known.made, row.made),
          last.ended == EdgePeriod::kOpen ? first.ended : last.ended};
}

// An empty list of numbers leaves them as they are.
EventLog OverlayLogs(const EventLog& below, std::span<const NodeId> of_below, const EventLog& above,
                     std::span<const NodeId> of_above, bool of_rows) {
  const LogEvents old_events(below, of_below);
  const LogEvents new_events(above, of_above);
  const MergedLabels categories(below.categories, above.categories, of_rows);
  EventLog log{.categories = categories.values};
  log.people.reserve(below.size() + above.size());
  log.times.reserve(below.size() + above.size());
  std::vector<NodeId> replaced;
  const auto add_item = [&](size_t b, size_t a) {
    size_t next = a == kLacking ? 0 : above.offsets[a];
    const size_t end = a == kLacking ? 0 : above.offsets[a + 1];
    replaced.clear();
    for (size_t i = next; i < end; ++i) replaced.push_back(new_events[i].person);
    std::ranges::sort(replaced);
    const auto order = [](const LogEvent& event) { return std::pair(event.time, event.person); };
    for (size_t i = b == kLacking ? 0 : below.offsets[b]; b != kLacking && i < below.offsets[b + 1];
         ++i) {
      const LogEvent event = old_events[i];
      if (std::ranges::binary_search(replaced, event.person)) continue;
      for (; next < end && order(new_events[next]) < order(event); ++next)
        AppendEvent(new_events[next], log);
      AppendEvent(event, log);
    }
    for (; next < end; ++next) AppendEvent(new_events[next], log);
    log.EndItem();
    const int32_t was = categories.of_below[b == kLacking ? 0 : below.category(b) + 1];
    const int32_t now = categories.of_above[a == kLacking ? 0 : above.category(a) + 1];
    log.category_of.push_back(now < 0 || (of_rows && was >= 0) ? was : now);
    if (a != kLacking || !below.items.empty())
      log.items.push_back(a != kLacking ? above.items[a] : below.items[b]);
  };
  if (above.empty()) {  // Then the items need no names.
    for (size_t item = 0; item < below.num_items(); ++item) add_item(item, kLacking);
  } else {
    ForEachKey(below.items, above.items, add_item);
  }
  Compact(log);
  return log;
}

class Overlayer {
 public:
  Overlayer(const Graph::Parts& below, const Graph::Parts& above, bool of_rows)
      : below_(below), above_(above), of_rows_(of_rows), parts_{.directed = below.directed} {}

  Graph::Parts Run() && {
    ForEachKey(below_.ids, above_.ids, [&](size_t b, size_t a) {
      if (b != kLacking) of_below_.push_back(parts_.ids.size());
      if (a != kLacking) of_above_.push_back(parts_.ids.size());
      parts_.ids.Append(b != kLacking ? below_.ids[b] : above_.ids[a]);
    });
    InParallel([&] { MergeArcs(); },
               [&] {
                 MergeAttributes();
                 for (const auto log : {&Graph::Parts::log, &Graph::Parts::backtest_log})
                   parts_.*log =
                       OverlayLogs(below_.*log, of_below_, above_.*log, of_above_, of_rows_);
               });
    parts_.waiting = (of_rows_ ? below_ : above_).waiting;
    return std::move(parts_);
  }

 private:
  template <typename Column>
  static void SortColumns(std::vector<Column>& columns) {
    std::ranges::sort(columns, CanonicalLess,
                      [](const Column& column) { return absl::AsciiStrToLower(column.name); });
  }

  void MergeAttributes() {
    static const Attribute kNone;
    std::map<std::string, std::pair<const Attribute*, const Attribute*>> pairs;
    for (const Attribute& one : below_.attributes) pairs[FoldCase(one.name)] = {&one, &kNone};
    for (const Attribute& one : above_.attributes)
      pairs.try_emplace(FoldCase(one.name), &kNone, &kNone).first->second.second = &one;
    for (const auto& [key, pair] : pairs) {
      const auto [old, changed] = pair;
      const MergedLabels labels(old->values, changed->values, of_rows_);
      std::vector<int32_t> codes(parts_.ids.size(), Attribute::kBlank);
      for (size_t i = 0; i < old->codes.size(); ++i)
        codes[of_below_[i]] = labels.of_below[old->codes[i] + 1];
      for (size_t i = 0; i < changed->codes.size(); ++i) {
        if (changed->codes[i] >= 0) codes[of_above_[i]] = labels.of_above[changed->codes[i] + 1];
      }
      Attribute& merged = parts_.attributes.emplace_back(old != &kNone ? old->name : changed->name,
                                                         labels.values, std::move(codes));
      DropUnusedValues(merged.values, merged.codes);
    }
    SortColumns(parts_.attributes);
  }

  // One of the two may be null.
  void MergeArc(const ArcRow* old, const ArcRow* changed) {
    ArcRow row = changed != nullptr ? *changed : *old;
    if (of_rows_ && old != nullptr && changed != nullptr && !old->referred)
      row.period = Together(old->period, changed->period);
    AppendArc(row, parts_);
    for (size_t c = 0; c < columns_.size() && row.open(); ++c) {
      float value = changed != nullptr ? ValueOf(columns_[c].second, *changed) : NAN;
      if (old != nullptr && std::isnan(value) && (of_rows_ || changed == nullptr))
        value = ValueOf(columns_[c].first, *old);
      parts_.edge_columns[c].values.push_back(value);
    }
  }

  void MergeArcs() {
    for (const Graph::Parts* from : {&below_, &above_}) {
      for (const EdgeColumn& column : from->edge_columns) {
        if (FindColumn(parts_, column) == nullptr) parts_.edge_columns.push_back({column.name});
      }
    }
    SortColumns(parts_.edge_columns);
    for (const EdgeColumn& column : parts_.edge_columns)
      columns_.emplace_back(FindColumn(below_, column), FindColumn(above_, column));
    std::vector<NodeId>& neighbors = parts_.out.neighbors;
    neighbors = HugeVector<NodeId>(below_.out.neighbors.size() + above_.out.neighbors.size());
    neighbors.clear();
    const bool plain = columns_.empty() && below_.history == ArcHistory();
    std::vector<ArcRow> old;
    std::vector<ArcRow> changed;
    for (NodeId node = 0, b = 0, a = 0; node < parts_.ids.size(); ++node) {
      old.clear();
      changed.clear();
      if (a < of_above_.size() && of_above_[a] == node) ListArcs(above_, a++, of_above_, changed);
      if (b < of_below_.size() && of_below_[b] == node) {
        if (plain && changed.empty()) {
          for (const NodeId target : below_.out[b++]) neighbors.push_back(of_below_[target]);
        } else {
          ListArcs(below_, b++, of_below_, old);
        }
      }
      auto next = changed.begin();
      for (const ArcRow& row : old) {
        while (next != changed.end() && next->target < row.target) MergeArc(nullptr, &*next++);
        MergeArc(&row, next != changed.end() && next->target == row.target ? &*next++ : nullptr);
      }
      while (next != changed.end()) MergeArc(nullptr, &*next++);
      parts_.out.offsets.push_back(neighbors.size());
    }
    FinishArcs(parts_);
  }

  const Graph::Parts& below_;
  const Graph::Parts& above_;
  const bool of_rows_;
  Graph::Parts parts_;
  std::vector<NodeId> of_below_;  // Each person's number in parts_.
  std::vector<NodeId> of_above_;
  // For each of parts_'s, the one below and the one above.
  std::vector<std::pair<const EdgeColumn*, const EdgeColumn*>> columns_;
};

}  // namespace

Graph::Parts Overlay(const Graph::Parts& below, const Graph::Parts& above) {
  return Overlayer(below, above, /*of_rows=*/false).Run();
}

Graph::Parts WithRows(const Graph::Parts& below, const Graph::Parts& rows) {
  return Overlayer(below, rows, /*of_rows=*/true).Run();
}

EventLog WithRows(const EventLog& below, const EventLog& rows) {
  return OverlayLogs(below, {}, rows, {}, /*of_rows=*/true);
}

Graph::Parts WithBlanks(Graph::Parts parts) {
  for (auto& [name, values, codes] : parts.attributes) {
    if (values.empty() || !values[0].empty()) continue;
    std::ranges::replace(codes, 0, Attribute::kBlank);
    DropUnusedValues(values, codes);
  }
  return parts;
}

std::optional<std::vector<NodeId>> PlacesAmong(const IdTable& ids, const IdTable& all) {
  std::vector<NodeId> places;
  places.reserve(ids.size());
  for (NodeId node = 0; node < all.size() && places.size() < ids.size(); ++node) {
    if (all[node] == ids[places.size()]) places.push_back(node);
  }
  if (places.size() < ids.size()) return std::nullopt;
  return places;
}

}  // namespace fairseed
