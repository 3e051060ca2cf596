#include "lib/io/event_columns.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "lib/base/errors.h"
#include "lib/base/numbers.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "lib/io/column_names.h"
#include "lib/io/times.h"

namespace fairseed {
namespace {

// How well a column's name says that it holds the items, the people or the times.
enum class Fit {
  kNone,
  kLast,      // Taken if no other name fits at all.
  kPossible,  // Never taken, but a rival to all except a firm name.
  kWeak,      // Yields to a firm name.
  kLoose,     // Often means something else, and so is a rival even to a firm name.
  kFirm,
};

// The one column to take; or none, or the several that could be meant.
std::vector<size_t> Candidates(std::span<const std::string> columns,
                               absl::FunctionRef<Fit(std::string_view)> fit_of) {
  Fit best = Fit::kNone;
  for (const std::string& name : columns) best = std::max(best, fit_of(name));
  if (best == Fit::kNone || best == Fit::kPossible) return {};
  const Fit least = best == Fit::kFirm ? Fit::kLoose : std::min(best, Fit::kPossible);
  return ColumnsWhere(columns, [&](std::string_view name) { return fit_of(name) >= least; });
}

// Without a type after it, as in "user_id:token".
std::string UntypedKey(std::string_view name) {
  return NameKey(absl::StripSuffix(absl::StripSuffix(name, ":token"), ":float"));
}

Fit FitOfItem(std::string_view name) {
  const std::string key = UntypedKey(name);
  const std::string_view stem = absl::StripSuffix(key, "id");
  if (key == "contentid" || IsListed("item product sku cascade post story article", stem))
    return Fit::kFirm;
  if (IsListed("url link content hashtag campaign", stem)) return Fit::kLoose;
  if (IsListed("video movie song album track book game course tweet listing offer app itemname "
               "productname campaignname",
               stem)) {
    return Fit::kWeak;
  }
  if (key == "topic") return Fit::kLast;
  // The id of something unknown.
  const std::vector<std::string> words = NameWords(name);
  if (words.size() < 2 || words.back() != "id" || NamesCategoryOrReferrer(name)) return Fit::kNone;
  return IsListed(
             "user person node customer member account adopter client buyer visitor subscriber "
             "author pseudo anonymous row event order transaction session request message device "
             "store country region",
             words[words.size() - 2])
             ? Fit::kNone
             : Fit::kPossible;
}

Fit FitOfPerson(std::string_view name) {
  const std::string key = UntypedKey(name);
  const std::string_view stem = absl::StripSuffix(key, "id");
  if (IsListed("user person node customer member account adopter", stem)) return Fit::kFirm;
  return key == "id" || key == "uid" ||
                 IsListed("client buyer visitor subscriber author username", stem)
             ? Fit::kWeak
             : Fit::kNone;
}

// "order_date" has the stem "order" and the end "date". Both are empty for a name of no such form.
struct TimeName {
  std::string stem;
  std::string_view end;
};

TimeName SplitTimeName(std::string_view name) {
  const std::string key = UntypedKey(name);
  for (const std::string_view end : {"datetime", "timestamp", "time", "date", "ts", "at"}) {
    for (const std::string_view unit : {"", "utc", "ms"}) {
      if (std::string_view stem = key; absl::ConsumeSuffix(&stem, absl::StrCat(end, unit)))
        return {std::string(stem), end};
    }
  }
  return {};
}

Fit FitOfTime(std::string_view name) {
  const std::string key = UntypedKey(name);
  if (key == "date" || key == "createdat") return Fit::kLoose;
  if (key == "day") return Fit::kLast;
  const auto [stem, end] = SplitTimeName(name);
  if (key == "when" || (!end.empty() && stem.empty() && end != "at") ||
      IsListed("event occurred adopted adoption purchased purchase bought ordered order "
               "transaction converted conversion clicked click shared installed",
               stem)) {
    return Fit::kFirm;
  }
  const auto of_time = [](auto& word) {
    return IsListed("datetime timestamp time date ts at", word);
  };
  const std::vector<std::string> words = NameWords(name);
  return std::ranges::any_of(words, of_time) && words.back() != "zone" ? Fit::kPossible
                                                                       : Fit::kNone;
}

// Whether the column `date` holds the day of the column `time`, and so is no rival to it.
bool IsDateOf(std::string_view date, std::string_view time) {
  const TimeName day = SplitTimeName(date);
  const TimeName clock = SplitTimeName(time);
  if (clock.end == "date" || NameKey(time) == "day") return false;
  return IsListed("date eventdate day", NameKey(date)) ||
         (day.end == "date" && !clock.end.empty() && day.stem == clock.stem);
}

std::vector<size_t> TimeCandidates(std::span<const std::string> columns) {
  std::vector<std::string> firm;
  for (const std::string& name : columns) {
    if (FitOfTime(name) == Fit::kFirm) firm.push_back(name);
  }
  return Candidates(columns, [&](std::string_view name) {
    const auto is_its_time = [&](const std::string& time) { return IsDateOf(name, time); };
    return firm.size() <= 2 && std::ranges::any_of(firm, is_its_time) ? Fit::kNone
                                                                      : FitOfTime(name);
  });
}

// The likeliest first. A plain `referrer` is often a URL.
constexpr auto kReferrerNames = std::to_array<std::string_view>(
    {"referrerid",   "referreruserid",   "referreruser",  "refererid",       "referredby",
     "referredbyid", "referredbyuserid", "referringuser", "referringuserid", "inviter",
     "inviterid",    "inviteruserid",    "invitedby",     "invitedbyid",     "invitedbyuserid",
     "sharedfrom",   "resharedfrom",     "parentuserid",  "referrer",        "referer"});
constexpr auto kCategoryNames = std::to_array<std::string_view>(
    {"category", "itemcategory", "productcategory", "contentcategory", "postcategory",
     "articlecategory", "campaigncategory", "categoryname", "categorycode", "categoryid", "topic",
     "genre"});

struct Role {
  std::string_view what;
  std::string given;
  std::string option;
  std::vector<size_t> (*candidates)(std::span<const std::string> columns);
};

std::array<Role, 3> Roles(const LogOptions& options) {
  const auto items = [](std::span<const std::string> names) {
    return Candidates(names, FitOfItem);
  };
  return {{{"items", options.item_column, OptionName("item_column"), items},
           {"people's ids", options.person_column, OptionName("person_column"), PersonCandidates},
           {"times", options.time_column, OptionName("time_column"), TimeCandidates}}};
}

absl::Status AskForHeader(const Table& table, std::string_view options) {
  std::vector<std::string> first;
  const auto look = [&](const Rows& rows) {
    for (const auto& column : rows.columns) first.emplace_back(column[0]);
    return absl::CancelledError();
  };
  table.read(look).IgnoreError();  // A damaged first row is not shown.
  if (table.columns.size() < 3) {
    return InvalidArgument(table.name, " has fewer than three columns, as in ", QuotedList(first),
                           "; a log needs an item, a person and a time, separated by commas, "
                           "semicolons, tabs, | or spaces");
  }
  return InvalidArgument(table.name, " has no header with the names item, id and time, and begins ",
                         QuotedList(first),
                         "; add one, or give the columns' names or numbers with ", options);
}

// Whether a list such as "items", which is not read, may hold the items.
bool ListsItems(const Table& table) {
  return std::ranges::any_of(table.lists, [](std::string_view name) {
    return FitOfItem(absl::StripSuffix(name.substr(name.rfind('.') + 1), "s")) == Fit::kFirm;
  });
}

}  // namespace

std::string TimeColumns::Text(const Rows& rows, size_t row, const BlankValues& blanks) const {
  const std::string_view clock = rows.columns[time][row];
  const bool split = date && IsTimeOfDay(clock);
  std::string_view day = split ? rows.columns[*date][row] : clock;
  if (blanks.Contains(day) || IsNoTime(day)) return "";
  if (!split) return std::string(clock);
  // pandas saves a date as a timestamp.
  if (day.size() >= 19 && day.substr(11, 8) == "00:00:00") day = day.substr(0, 10);
  return absl::StrCat(day, " ", clock);
}

TimeColumns WithDate(std::span<const std::string> columns, size_t time) {
  std::vector<size_t> dates =
      ColumnsWhere(columns, [&](std::string_view name) { return IsDateOf(name, columns[time]); });
  if (dates.empty()) {
    dates = ColumnsWhere(columns, [](std::string_view name) {
      return SplitTimeName(name).end == "date" && FitOfTime(name) == Fit::kFirm;
    });
  }
  std::erase(dates, time);
  // Beside a date, "day" is the day of the week.
  if (dates.size() > 1)
    std::erase_if(dates, [&](size_t column) { return NameKey(columns[column]) == "day"; });
  return {time, dates.size() == 1 ? std::optional(dates[0]) : std::nullopt};
}

std::optional<TimeColumns> FindTimeColumns(std::span<const std::string> columns) {
  const std::vector<size_t> times = TimeCandidates(columns);
  return times.size() == 1 ? std::optional(WithDate(columns, times[0])) : std::nullopt;
}

absl::StatusOr<AdoptionColumns> ChooseAdoptionColumns(const Table& table) {
  if (const std::vector<size_t> times = TimeCandidates(table.columns); times.size() > 1)
    return AskForColumn(table, times, "times", "rename or remove the others");
  const std::vector<size_t> items = Candidates(table.columns, FitOfItem);
  const bool has_items = items.size() == 1 && FitOfItem(table.columns[items[0]]) == Fit::kFirm;
  return AdoptionColumns{FindTimeColumns(table.columns), FindColumn(table.columns, kReferrerNames),
                         has_items ? std::optional(items[0]) : std::nullopt};
}

std::vector<size_t> PersonCandidates(std::span<const std::string> columns) {
  return Candidates(columns, FitOfPerson);
}

HeaderHints EventHints(const LogOptions& options) {
  const auto is_header = [&options](std::span<const std::string> names) {
    return std::ranges::count_if(Roles(options), [&](const Role& role) {
             const std::string key = NameKey(role.given);
             return !role.candidates(names).empty() ||
                    (!key.empty() && !IsDigits(key) && FindColumn(names, {{key}}));
           }) >= 2;
  };
  return {.is_header = is_header, .skip_lines = options.skip_lines, .named_header_only = true};
}

absl::StatusOr<EventColumns> ChooseEventColumns(const Table& table, const LogOptions& options,
                                                bool is_backtest) {
  const std::array<Role, 3> roles = Roles(options);
  const std::string all_three =
      absl::StrCat(roles[0].option, ", ", roles[1].option, " and ", roles[2].option);
  const bool all_given = std::ranges::none_of(roles, &std::string::empty, &Role::given);
  if (!table.has_header && (table.columns.size() < 3 || !all_given))
    return AskForHeader(table, all_three);
  std::array<size_t, 3> found{};
  std::vector<std::string> free = table.columns;  // Without the names of those that the user chose.
  for (size_t i = 0; i < roles.size(); ++i) {
    if (roles[i].given.empty()) continue;
    FS_ASSIGN_OR_RETURN(found[i], RequireColumn(table, roles[i].given));
    free[found[i]].clear();
  }
  const auto take_named = [&](const std::string& given, std::optional<size_t>& taken) {
    if (given.empty()) return absl::OkStatus();
    const absl::StatusOr<size_t> column = RequireColumn(table, given);
    if (!column.ok()) return is_backtest ? absl::OkStatus() : column.status();
    taken = *column;
    free[*column].clear();
    return absl::OkStatus();
  };
  EventColumns columns;
  FS_RETURN_IF_ERROR(take_named(options.referrer_column, columns.referrer));
  // Each item may be a category of its own, so this column can still be found as the items'.
  const std::vector<std::string> with_category = free;
  FS_RETURN_IF_ERROR(take_named(options.category_column, columns.category));
  if (roles[0].given.empty() && roles[0].candidates(free).empty()) free = with_category;
  for (size_t i = 0; i < roles.size(); ++i) {
    const auto& [what, given, option, candidates] = roles[i];
    if (!given.empty()) continue;
    const std::vector<size_t> fitting = candidates(free);
    if (fitting.size() != 1) return AskForColumn(table, fitting, what, "name it with " + option);
    found[i] = fitting[0];
  }
  if (options.item_column.empty() && FitOfItem(free[found[0]]) != Fit::kFirm && ListsItems(table))
    return AskForColumn(table, {}, roles[0].what, "name it with " + roles[0].option);
  for (const size_t column : found) {
    if (std::ranges::count(found, column) == 1) continue;
    return InvalidArgument("the column ", Quoted(table.columns[column]), " of ", table.name,
                           " is taken for two of the item, the person and the time; name all "
                           "three, with ",
                           all_three);
  }

  if ((columns.referrer && std::ranges::count(found, *columns.referrer) > 0) ||
      columns.category == found[1] || (columns.referrer && columns.referrer == columns.category)) {
    return InvalidArgument(OptionName("referrer_column"), " and ", OptionName("category_column"),
                           " each need a column of their own in ", table.name);
  }

  columns.item = found[0];
  columns.person = found[1];
  columns.when = WithDate(table.columns, found[2]);
  for (const size_t column : found) free[column].clear();
  if (options.referrer_column.empty()) columns.referrer = FindColumn(free, kReferrerNames);
  if (options.category_column.empty()) columns.category = FindColumn(free, kCategoryNames);
  for (const std::optional<size_t> column : {columns.referrer, columns.category}) {
    if (column) free[*column].clear();
  }
  if (options.time_column.empty()) {
    columns.part_of_time = FindColumn(free, {{"month", "year", "hour"}});
    if (columns.when.date) columns.part_of_time = columns.when.date;
  }
  columns.id_may_number_rows = options.person_column.empty() &&
                               NameKey(table.columns[columns.person]) == "id" &&
                               std::ranges::any_of(free, [](const std::string& name) {
                                 return !IsUnnamed(name) && !NamesCategoryOrReferrer(name);
                               });
  return columns;
}

}  // namespace fairseed
