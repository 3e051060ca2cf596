#include "lib/io/event_table.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <ranges>
#include <span>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "lib/base/errors.h"
#include "lib/base/numbers.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "lib/graph/history.h"
#include "lib/graph/names.h"
#include "lib/io/column_names.h"
#include "lib/io/earlier_rows.h"
#include "lib/io/ids.h"
#include "lib/io/limits.h"
#include "lib/io/log_shape.h"

namespace fairseed {
namespace {

bool IsMixedCase(std::string_view text) {
  return std::ranges::any_of(text, absl::ascii_islower) &&
         std::ranges::any_of(text, absl::ascii_isupper);
}

// "120" for "1.2E+02". Nothing if digits may be lost: a spreadsheet shows at least two decimals.
std::optional<std::string> WithoutExponent(std::string_view item) {
  if (!IsRoundedId(item)) return std::nullopt;
  const double value = *ParseNumber(item);
  const int decimals = std::max<int>(2, std::ssize(item) - std::ssize(std::string_view("1.E+02")));
  if (std::abs(value) >= std::pow(10, std::min(decimals + 1, 15))) return std::nullopt;
  return absl::StrFormat("%.15g", value);
}

// Refuses an item that is spelled as "not known" often is, if it has far more rows than any other.
absl::Status CheckNoStandInItem(const IdTable& items, std::span<const uint32_t> of_rows,
                                std::string_view name) {
  std::vector<int64_t> rows(items.size());
  for (const uint32_t item : of_rows) ++rows[item];
  const size_t largest = std::ranges::max_element(rows) - rows.begin();
  const int64_t most = std::exchange(rows[largest], 0);
  const int64_t next = std::ranges::max(rows);
  // Items are often numbered from 0, and by popularity.
  const bool stands_in = items[largest] == "0"
                             ? std::ranges::none_of(std::views::iota(size_t{0}, items.size()),
                                                    [&](size_t i) { return items[i] == "1"; })
                             : IsListed("-1 - ? na nil none missing", items[largest]);
  if (!stands_in || most < kTooManyForChance || next == 0 || most < 2 * next)
    return absl::OkStatus();
  return InvalidArgument(name, ": the item ", Quoted(items[largest]), " has ", most,
                         " rows, far more than any other", PlaceholderAdvice());
}

}  // namespace

absl::Status EventReader::FoldItems(const Table& table) {
  const IdTable& spellings = spellings_.ids();
  for (size_t next = item_of_.size(); next < spellings.size(); ++next) {
    const uint32_t item = item_of_.emplace_back(items_.Intern(FoldCase(spellings[next])));
    if (item == shown_.size()) {
      shown_.push_back(next);
      continue;
    }
    const std::string_view other = spellings[shown_[item]];
    const auto both = [&] { return absl::StrCat(Quoted(other), " and ", Quoted(spellings[next])); };
    if (two_spellings_.empty()) two_spellings_ = both();
    if (!IsMixedCase(spellings[next])) continue;
    // Two mixtures are no slip of typing or of export, if they are codes such as Salesforce's.
    if (IsMixedCase(other) && NameKey(table.columns[columns_->item]).ends_with("id")) {
      return InvalidArgument(table.name, " has the items ", both(),
                             ", which differ only in letter case; if they are one, write them "
                             "alike, and if they are two, give them ids that differ in more");
    }
    shown_[item] = next;
  }
  return absl::OkStatus();
}

void EventReader::ReadReferrer(const Table& table, const Rows& rows, size_t row) {
  const std::string_view id = rows.columns[*columns_->referrer][row];
  if (blanks_.Contains(id)) {
    row_referrers_.push_back(EventLog::kNoOne);
    return;
  }
  if (bad_referrer_.ok()) bad_referrer_ = CheckId(table, rows, *columns_->referrer, row);
  row_referrers_.push_back(referrers_.Intern(id));
}

absl::Status EventReader::ReadRows(const Table& table, const Rows& rows) {
  std::vector<std::string_view> items;
  std::vector<std::string_view> people;
  std::vector<std::string_view> categories;
  std::deque<std::string> numbers;  // Of some of `items`.
  for (size_t row = 0; row < rows.size(); ++row) {
    std::string_view item = rows.columns[columns_->item][row];
    const std::string_view person = rows.columns[columns_->person][row];
    const std::string time = columns_->when.Text(rows, row, blanks_);
    if (blanks_.Contains(item) || blanks_.Contains(person) || time.empty()) {
      ++incomplete_;
      continue;
    }
    if (std::optional<std::string> number = WithoutExponent(item)) {
      item = numbers.emplace_back(*std::move(number));
    } else {
      FS_RETURN_IF_ERROR(CheckId(table, rows, columns_->item, row));
    }
    FS_RETURN_IF_ERROR(CheckId(table, rows, columns_->person, row));
    if (double number = 0;
        columns_->part_of_time && absl::SimpleAtod(time, &number) && number < 240'000) {
      return table.ErrorAt(
          rows.numbers[row], Quoted(time), " in the column ",
          Quoted(table.columns[columns_->when.time]), " is no whole time, beside the date column ",
          Quoted(table.columns[*columns_->part_of_time]),
          "; join the parts into one column, as in 2025-01-31 07:28:00, or name the one that has "
          "the times with ",
          OptionName("time_column"));
    }
    const absl::Status added = times_.Add(time);
    if (!added.ok()) return table.ErrorAt(rows.numbers[row], added.message());
    items.push_back(WithoutZeroDecimals(item));
    people.push_back(person);
    if (columns_->referrer) ReadReferrer(table, rows, row);
    if (columns_->category) categories.push_back(rows.columns[*columns_->category][row]);
  }
  if (columns_->referrer && options_.on_unpacked)
    FS_RETURN_IF_ERROR(options_.on_unpacked(kBytesPerReferrer * people.size()));
  if (row_items_.size() + items.size() > kMaxEvents)
    return InvalidArgument("a log may have ", kMaxEvents, " rows");
  const std::vector<NodeId> spellings = spellings_.InternAll(items);
  FS_RETURN_IF_ERROR(FoldItems(table));
  for (const NodeId spelling : spellings) row_items_.push_back(item_of_[spelling]);
  for (size_t i = 0; i < categories.size(); ++i)
    categories_.Add(item_of_[spellings[i]], categories[i]);
  std::ranges::copy(people_.InternAll(people), std::back_inserter(row_people_));
  return absl::OkStatus();
}

absl::Status EventReader::Read(const Table& part, const Control& control) {
  if (!columns_) {
    FS_ASSIGN_OR_RETURN(columns_, ChooseEventColumns(part, options_.log, is_backtest_));
    titles_ = part.columns;
    std::vector<size_t> people = {columns_->person};
    std::vector<size_t> taken = {columns_->item, columns_->when.time};
    if (columns_->referrer)
      (options_.log.referrer_column.empty() ? taken : people).push_back(*columns_->referrer);
    if (columns_->category) taken.push_back(*columns_->category);
    FS_RETURN_IF_ERROR(kinds_.ChooseColumns(part, people, taken));
  }
  return kinds_.Read(part, control, [&](const Rows& rows) { return ReadRows(part, rows); });
}

absl::StatusOr<bool> EventReader::TakeReferrers(const LogPeople& people, bool had_referrers,
                                                std::string_view name,
                                                std::vector<std::string>& notes) const {
  if (referrers_.ids().size() == 0) return false;
  if (is_backtest_) return people.ReferrersArePeople();
  if (options_.log.referrer_column.empty() && !had_referrers && !people.ReferrersArePeople()) {
    notes.push_back(absl::StrCat(
        "The log's column ", Quoted(titles_[*columns_->referrer]),
        " was left out, as few of its values are people's ids; if it says who brought each person "
        "in, name it with ",
        OptionName("referrer_column"), "."));
    return false;
  }
  FS_RETURN_IF_ERROR(bad_referrer_);
  FS_RETURN_IF_ERROR(people.CheckSpelling(/*of_referrers=*/true, name));
  return true;
}

absl::StatusOr<Attribute> EventReader::TakeCategories(std::span<const uint32_t> ranks,
                                                      std::string_view name,
                                                      std::vector<std::string>& notes) const {
  if (!columns_->category) return Attribute();
  if (!categories_.past_limit()) return categories_.Finish(ranks, notes);
  const std::string column = Quoted(titles_[*columns_->category]);
  const std::string limit = absl::StrCat("a log may have ", kMaxCategories,
                                         " categories, of up to ", kMaxIdBytes, " bytes each");
  if (!options_.log.category_column.empty())
    return InvalidArgument("the column ", column, " of ", name, " is past the limit: ", limit);
  notes.push_back(absl::StrCat("The log's column ", column, " was left out, as ", limit, "."));
  return Attribute();
}

int64_t EventReader::GroupRows(const LogPeople& people, std::span<const uint32_t> ranks,
                               std::span<const int64_t> times, const EventLog& earlier,
                               LogRows& by_item) const {
  const auto is_inside = [&](size_t id) { return people.IsInside(people.adopter(id)); };
  // An erased person has no referrer, so neither they nor those whom they brought in are counted.
  std::vector<bool> erased(people_.ids().size());
  for (size_t id = 0; by_item.has_referrers && options_.is_erased && id < erased.size(); ++id)
    erased[id] = !is_inside(id) && options_.is_erased(PlainLogId(people_.ids()[id]));

  by_item.marks = earlier.outsider_marks;
  for (size_t id = 0; by_item.has_referrers && id < erased.size(); ++id) {
    if (!is_inside(id)) by_item.marks.push_back(OutsiderMark(PlainLogId(people_.ids()[id])));
  }
  std::ranges::sort(by_item.marks);
  by_item.marks.erase(std::ranges::unique(by_item.marks).begin(), by_item.marks.end());
  const auto as_outsider = [&](std::string_view id) {
    return by_item.NumberOf(OutsiderMark(PlainLogId(id))).value_or(LogPeople::kUnknown);
  };

  const EarlierRows old(earlier, by_item);
  int64_t outside = 0;
  by_item.offsets.assign(ranks.size() + 1, 0);
  for (size_t item = 0; item < ranks.size(); ++item) by_item.offsets[item + 1] = old.Count(item);
  for (size_t row = 0; row < row_items_.size(); ++row) {
    const bool inside = is_inside(row_people_[row]);
    by_item.offsets[ranks[row_items_[row]] + 1] += inside || by_item.has_referrers;
    outside += !inside;
  }
  std::partial_sum(by_item.offsets.begin(), by_item.offsets.end(), by_item.offsets.begin());
  by_item.rows.resize(by_item.offsets.back());
  std::vector<uint32_t> next = by_item.offsets;
  for (size_t item = 0; item < ranks.size(); ++item)
    next[item] += old.Write(item, by_item.rows.data() + next[item]);
  for (size_t row = 0; row < row_items_.size(); ++row) {
    const uint32_t id = row_people_[row];
    if (!by_item.has_referrers && !is_inside(id)) continue;
    const uint32_t item = ranks[row_items_[row]];
    LogRow& added = by_item.rows[next[item]++] = {
        times[row], is_inside(id) ? people.adopter(id) : as_outsider(people_.ids()[id]),
        EventLog::kNoOne};
    if (is_inside(id) && old.HasOutsiders(item)) {  // They may have joined the graph since.
      if (const auto place = old.Find(item, as_outsider(people_.ids()[id])))
        by_item.rows[by_item.offsets[item] + *place].referrer = EventLog::kNoOne;
    }
    if (!by_item.names_referrers || row_referrers_[row] == EventLog::kNoOne || erased[id]) continue;
    added.referrer = people.referrer(row_referrers_[row]);
    if (added.referrer == LogPeople::kOutsider || added.referrer == LogPeople::kUnknown)
      added.referrer = as_outsider(referrers_.ids()[row_referrers_[row]]);
  }
  return outside;
}

void EventReader::NoteWaiting(const IdTable& graph, const LogPeople& people,
                              std::span<const uint32_t> ranks, std::span<const int64_t> times,
                              const LogRows& by_item, std::span<const std::string> categories,
                              WaitingRows& waiting) const {
  const auto mark = [&](uint32_t number, std::string_view id) {
    if (people.IsInside(number)) return OutsiderMark(graph[number]);
    const bool erased = options_.is_erased && options_.is_erased(PlainLogId(id));
    return erased ? WaitingRow::kNoOne : OutsiderMark(PlainLogId(id));
  };
  int64_t since = INT64_MIN;
  for (size_t row = 0; row < times.size(); ++row) {
    if (people.IsInside(people.adopter(row_people_[row])))
      since = std::max(since, times[row] - WaitingRow::kMostWait);
  }
  for (size_t row = 0; row < times.size(); ++row) {
    const uint32_t person = people.adopter(row_people_[row]);
    const uint32_t named = by_item.names_referrers ? row_referrers_[row] : EventLog::kNoOne;
    const uint32_t referrer = named == EventLog::kNoOne ? named : people.referrer(named);
    if (times[row] < since ||
        (people.IsInside(person) && (referrer == EventLog::kNoOne || people.IsInside(referrer))))
      continue;
    const WaitingRow added{times[row], mark(person, people_.ids()[row_people_[row]]),
                           referrer == EventLog::kNoOne ? WaitingRow::kNoOne
                                                        : mark(referrer, referrers_.ids()[named])};
    if (added.person == WaitingRow::kNoOne) continue;
    const uint32_t rank = ranks[row_items_[row]];
    WaitingItem& item = waiting[std::string(by_item.names[rank])];
    item.rows.push_back(added);
    if (item.category.empty() && !by_item.category_of.empty() && by_item.category_of[rank] >= 0)
      item.category = categories[by_item.category_of[rank]];
  }
}

absl::Status EventReader::CheckColumns(std::string_view name) const {
  if (row_items_.empty()) {
    return InvalidArgument(name, " lists no events",
                           incomplete_ > 0 ? ": each row lacks its item, its id or its time" : "");
  }
  const auto differs_in_each_row = [&](const Interner& values) {
    return row_items_.size() >= kTooManyForChance && values.ids().size() == row_items_.size();
  };
  if (differs_in_each_row(items_)) {
    return InvalidArgument(
        name,
        " has another item in each row, and so shows no one following anyone; if "
        "its items are in another column, use ",
        OptionName("item_column"));
  }
  if (columns_->id_may_number_rows && differs_in_each_row(people_)) {
    return InvalidArgument(name,
                           " has another \"id\" in each row, so that column may number the rows; "
                           "name the one that holds the people's ids with ",
                           OptionName("person_column"));
  }
  return CheckNoStandInItem(items_.ids(), row_items_, name);
}

absl::StatusOr<EventLog> EventReader::Finish(const IdTable& graph, const EventLog& earlier,
                                             WaitingRows& waiting, std::string_view name,
                                             LogSummary& summary,
                                             std::vector<std::string>& notes) && {
  // A day's rows may be few, or none, and may all have that day as their time.
  const bool is_whole = earlier.empty();
  summary = {.rows = std::ssize(row_items_) + incomplete_ + kinds_.dropped(),
             .incomplete = incomplete_,
             .other_kinds = kinds_.dropped()};
  if (!is_whole && row_items_.empty() && incomplete_ == 0) return EventLog();
  if (is_whole || row_items_.empty()) FS_RETURN_IF_ERROR(CheckColumns(name));
  if (!two_spellings_.empty()) {
    notes.push_back(absl::StrCat("Items that differ only in letter case, such as ", two_spellings_,
                                 ", count as one."));
  }
  absl::StatusOr<std::vector<int64_t>> times = times_.Finish(notes);
  if (!times.ok()) return InvalidArgument(name, ": ", times.status().message());
  summary.date_order = times_.order();
  const LogPeople people(graph, people_.ids(), referrers_.ids());
  FS_RETURN_IF_ERROR(people.CheckSpelling(/*of_referrers=*/false, name));

  LogRows by_item{.num_inside = graph.size()};
  const std::vector<uint32_t> ranks = std::move(items_).Sort(by_item.names);
  FS_ASSIGN_OR_RETURN(Attribute categories, TakeCategories(ranks, name, notes));
  by_item.category_of = std::move(categories.codes);
  const bool had_referrers =
      !earlier.referrers.empty() || !earlier.claimed.empty() || !earlier.outsiders.empty();
  FS_ASSIGN_OR_RETURN(by_item.names_referrers, TakeReferrers(people, had_referrers, name, notes));
  by_item.has_referrers = by_item.names_referrers || had_referrers;
  NoteWaiting(graph, people, ranks, *times, by_item, categories.values, waiting);
  summary.outside = GroupRows(people, ranks, std::exchange(*times, {}), earlier, by_item);
  EventLog log = SettleRows(std::move(by_item), summary);
  log.categories = std::move(categories.values);
  if (is_whole || std::ssize(people_.ids()) >= kTooManyForChance)
    FS_RETURN_IF_ERROR(people.CheckOverlap(log.outsider_marks.size(), name));
  if (is_whole) FS_RETURN_IF_ERROR(CheckLogShape(log, times_, name));
  if (is_backtest_) {
    log.referrers.clear();
    log.claimed.clear();
    log.outsiders.clear();
    log.outsider_marks.clear();
    summary.lost_referrers = {};
  }
  Compact(log);
  return log;
}

}  // namespace fairseed
