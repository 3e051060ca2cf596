#include "lib/io/event_table.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "lib/base/errors.h"
#include "lib/base/numbers.h"
#include "lib/base/parallel.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "lib/graph/names.h"
#include "lib/io/export.h"
#include "lib/io/ids.h"

namespace fairseed {
namespace {

constexpr NodeId kOutsider = ~NodeId{0};

bool IsTimeOfDay(std::string_view text) { return text.find(':') <= 2; }

// pandas saves a date as a timestamp.
std::string_view WithoutMidnight(std::string_view date) {
  return date.size() >= 19 && date.substr(11, 8) == "00:00:00" ? date.substr(0, 10) : date;
}

// What is left of an id once letter case and leading zeros are lost.
std::string LooseId(std::string_view id) {
  if (IsDigits(id)) id.remove_prefix(std::min(id.find_first_not_of('0'), id.size() - 1));
  return FoldCase(id);
}

// Refuses a log most of whose outsiders are people of the graph in another spelling.
absl::Status CheckSpelling(const Graph& graph, std::span<const std::string_view> outsiders,
                           std::string_view name) {
  if (outsiders.empty()) return absl::OkStatus();
  absl::flat_hash_map<std::string, std::string_view> loose;
  for (const std::string_view id : outsiders) loose.emplace(LooseId(id), id);
  size_t near = 0;
  std::string example;
  for (NodeId node = 0; node < graph.num_nodes(); ++node) {
    const auto found = loose.find(LooseId(graph.ids()[node]));
    if (found == loose.end() || near++ > 0) continue;
    example =
        absl::StrCat(Quoted(found->second), " where the graph has ", Quoted(graph.ids()[node]));
  }
  // Ids in which letter case matters can agree in all else by chance, but seldom.
  if (near * 10 <= loose.size()) return absl::OkStatus();
  return InvalidArgument(name, " spells ", near,
                         " of its ids with other letter case or leading zeros than the graph: it "
                         "has ",
                         example, "; write the ids alike in all tables");
}

// For each of `ids`, their person in the graph, or kOutsider.
absl::StatusOr<std::vector<NodeId>> MatchPeople(const Graph& graph, const IdTable& ids,
                                                std::string_view name) {
  std::vector<NodeId> nodes(ids.size());
  ParallelFor(ids.size(), [&](size_t i) {
    std::optional<NodeId> node = graph.ids().Find(ids[i]);
    // A column of numbers with blanks in it is often saved with decimals, and an export guards
    // ids that look like formulas.
    if (!node) node = graph.ids().Find(UnguardField(WithoutZeroDecimals(ids[i])));
    nodes[i] = node.value_or(kOutsider);
  });
  std::vector<std::string_view> outsiders;
  for (size_t i = 0; i < ids.size(); ++i) {
    if (nodes[i] == kOutsider) outsiders.push_back(ids[i]);
  }
  FS_RETURN_IF_ERROR(CheckSpelling(graph, outsiders, name));
  // A log of a small part of the graph, or of a much larger population, is in order.
  const size_t matched = ids.size() - outsiders.size();
  if (matched > 0 && matched * 20 >= std::min(outsiders.size(), graph.num_nodes() - matched))
    return nodes;
  return InvalidArgument(name, " matches almost no one: ", matched, " of its ", ids.size(),
                         " people are in the graph. It has ids such as ", Quoted(outsiders[0]),
                         ", and the graph such as ", Quoted(graph.ids()[0]),
                         "; if its ids are in another column, use ", OptionName("person_column"));
}

struct Event {
  int64_t time;
  NodeId person;
};

// `events` are by item, in the order of their rows, and item i has [offsets[i], offsets[i + 1]).
EventLog Canonical(std::vector<Event> events, const std::vector<uint32_t>& offsets,
                   LogSummary& summary) {
  std::vector<std::span<Event>> items;
  for (size_t item = 0; item + 1 < offsets.size(); ++item) {
    items.emplace_back(events.data() + offsets[item], events.data() + offsets[item + 1]);
    for (size_t i = offsets[item] + 1; i < offsets[item + 1]; ++i)
      summary.out_of_order += events[i].time < events[i - 1].time;
  }
  ParallelFor(items.size(), [&](size_t i) {
    std::span<Event>& item = items[i];
    std::ranges::sort(item, {}, [](const Event& e) { return std::tuple(e.person, e.time); });
    item = item.first(item.size() - std::ranges::unique(item, {}, &Event::person).size());
    std::ranges::sort(item, {}, [](const Event& e) { return std::tuple(e.time, e.person); });
  });
  EventLog log;
  log.people.reserve(events.size());
  log.times.reserve(events.size());
  for (const std::span<Event> item : items) {
    for (size_t i = 0; i < item.size(); ++i) {
      summary.ties += i > 0 && item[i].time == item[i - 1].time;
      log.Append(item[i].person, item[i].time);
    }
    log.EndItem();
  }
  summary.repeats = events.size() - log.size();
  return log;
}

}  // namespace

absl::Status EventReader::ReadRows(const Table& table, const Rows& rows) {
  const auto [item_column, person_column, time_column, date_column] = *columns_;
  std::vector<std::string_view> items;
  std::vector<std::string_view> people;
  for (size_t row = 0; row < rows.size(); ++row) {
    const std::string_view item = rows.columns[item_column][row];
    const std::string_view person = rows.columns[person_column][row];
    std::string_view time = rows.columns[time_column][row];
    const bool split = date_column && IsTimeOfDay(time);
    const std::string_view date = split ? WithoutMidnight(rows.columns[*date_column][row]) : time;
    if (blanks_.Contains(item) || blanks_.Contains(person) || blanks_.Contains(date) ||
        date == "NaT" || date == "NA") {
      ++incomplete_;
      continue;
    }
    FS_RETURN_IF_ERROR(CheckId(table, rows, item_column, row));
    FS_RETURN_IF_ERROR(CheckId(table, rows, person_column, row));
    if (double number = 0; date_column && options_.log.time_column.empty() &&
                           absl::SimpleAtod(time, &number) && number < 240'000) {
      return table.ErrorAt(
          rows.numbers[row], "the time ", Quoted(time), " stands beside the date column ",
          Quoted(table.columns[*date_column]),
          "; write it as 07:28:00, or name the one column that has the times with ",
          OptionName("time_column"));
    }
    const absl::Status added = split ? times_.Add(absl::StrCat(date, " ", time)) : times_.Add(time);
    if (!added.ok()) return table.ErrorAt(rows.numbers[row], added.message());
    items.push_back(WithoutZeroDecimals(item));
    people.push_back(person);
  }
  if (row_items_.size() + items.size() > kMaxEvents)
    return InvalidArgument("a log may have ", kMaxEvents, " rows");
  std::ranges::copy(items_.InternAll(items), std::back_inserter(row_items_));
  std::ranges::copy(people_.InternAll(people), std::back_inserter(row_people_));
  return absl::OkStatus();
}

absl::Status EventReader::Read(const Table& part, const Control& control) {
  if (!columns_) {
    FS_ASSIGN_OR_RETURN(columns_, ChooseEventColumns(part, options_.log));
    const LogOptions& given = options_.log;
    if (part.columns.size() > 3 &&
        (given.item_column.empty() || given.person_column.empty() || given.time_column.empty())) {
      choice_ = absl::StrCat(
          "The log's items were taken from ", Quoted(part.columns[columns_->item]),
          ", its people from ", Quoted(part.columns[columns_->person]), " and its times from ",
          Quoted(part.columns[columns_->time]), "; ", OptionName("item_column"), ", ",
          OptionName("person_column"), " and ", OptionName("time_column"), " say otherwise.");
    }
  }
  return part.read([&](const Rows& rows) {
    FS_RETURN_IF_ERROR(control.Check());
    return ReadRows(part, rows);
  });
}

absl::StatusOr<EventLog> EventReader::Finish(const Graph& graph, std::string_view name,
                                             LogSummary& summary,
                                             std::vector<std::string>& notes) && {
  if (row_items_.empty()) {
    return InvalidArgument(name, " lists no events",
                           incomplete_ > 0 ? ": each row lacks its item, its id or its time" : "");
  }
  if (!choice_.empty()) notes.push_back(choice_);
  const absl::StatusOr<std::vector<int64_t>> times = std::move(times_).Finish(notes);
  if (!times.ok()) return InvalidArgument(name, ": ", times.status().message());
  FS_ASSIGN_OR_RETURN(const std::vector<NodeId> nodes, MatchPeople(graph, people_.ids(), name));
  summary = {.rows = std::ssize(row_items_) + incomplete_, .incomplete = incomplete_};

  IdTable names;
  const std::vector<uint32_t> ranks = std::move(items_).Sort(names);
  std::vector<uint32_t> offsets(names.size() + 1);
  for (size_t row = 0; row < row_items_.size(); ++row) {
    const bool inside = nodes[row_people_[row]] != kOutsider;
    offsets[ranks[row_items_[row]] + 1] += inside;
    summary.outside += !inside;
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  std::vector<Event> events(offsets.back());
  std::vector<uint32_t> next = offsets;
  for (size_t row = 0; row < row_items_.size(); ++row) {
    const NodeId node = nodes[row_people_[row]];
    if (node != kOutsider) events[next[ranks[row_items_[row]]]++] = {(*times)[row], node};
  }
  EventLog log = Canonical(std::move(events), offsets, summary);
  constexpr int64_t kTooManyForChance = 20;
  if (std::ssize(names) >= kTooManyForChance && names.size() == row_items_.size()) {
    return InvalidArgument(
        name,
        " has another item in each row, and so shows no one following anyone; if "
        "its items are in another column, use ",
        OptionName("item_column"));
  }
  if (summary.ties >= kTooManyForChance &&
      std::cmp_equal(summary.ties, log.size() - log.num_items())) {
    return InvalidArgument(name,
                           " has one time for all the events of each item, and so does not "
                           "show who came first; if its times are in another column, use ",
                           OptionName("time_column"));
  }
  return log;
}

}  // namespace fairseed
