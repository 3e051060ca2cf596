#include "lib/io/event_columns.h"

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

#include "lib/base/errors.h"
#include "lib/base/numbers.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"

namespace fairseed {
namespace {

constexpr auto kItemNames = std::to_array<std::string_view>(
    {"item", "itemid", "cascade", "cascadeid", "productid", "product", "sku", "contentid",
     "content", "postid", "post", "storyid", "story", "url", "link", "hashtag", "campaignid",
     "campaign", "topic"});
// Beside a column such as "user_id", "id" numbers the rows.
constexpr auto kPersonNames = std::to_array<std::string_view>(
    {"userid", "personid", "nodeid", "customerid", "memberid", "accountid", "user", "person",
     "node", "customer", "member", "adopter", "id"});
constexpr auto kTimeNames = std::to_array<std::string_view>(
    {"timestamp", "datetime", "time", "eventtime", "eventtimestamp", "adoptedat", "occurredat",
     "createdat", "ts", "eventdate", "date", "day", "when"});
constexpr auto kDateNames = std::to_array<std::string_view>({"date", "eventdate", "day"});

struct Wanted {
  std::string_view what;
  const std::string& given;
  std::string option;
  std::span<const std::string_view> names;
};

std::array<Wanted, 3> WantedColumns(const LogOptions& options) {
  return {{{"items", options.item_column, OptionName("item_column"), kItemNames},
           {"people's ids", options.person_column, OptionName("person_column"), kPersonNames},
           {"times", options.time_column, OptionName("time_column"), kTimeNames}}};
}

}  // namespace

HeaderHints EventHints(const LogOptions& options) {
  const auto is_header = [&options](std::span<const std::string> names) {
    return std::ranges::count_if(WantedColumns(options), [&](const Wanted& wanted) {
             const std::string key = NameKey(wanted.given);
             return FindColumn(names, wanted.names) ||
                    (!key.empty() && !IsDigits(key) && FindColumn(names, {{key}}));
           }) >= 2;
  };
  return {.is_header = is_header, .skip_lines = options.skip_lines, .named_header_only = true};
}

absl::StatusOr<EventColumns> ChooseEventColumns(const Table& table, const LogOptions& options) {
  const std::array<Wanted, 3> wanted = WantedColumns(options);
  std::array<std::optional<size_t>, 3> found;
  for (size_t i = 0; i < found.size(); ++i) {
    if (wanted[i].given.empty()) {
      found[i] = FindColumn(table.columns, wanted[i].names);
    } else {
      FS_ASSIGN_OR_RETURN(found[i], RequireColumn(table, wanted[i].given));
    }
  }
  const auto missing = std::ranges::find(found, std::optional<size_t>());
  if (missing != found.end()) {
    std::vector<size_t> others;
    for (size_t column = 0; column < table.columns.size(); ++column) {
      if (std::ranges::count(found, column) == 0 && !IsUnnamed(table.columns[column]))
        others.push_back(column);
    }
    if (others.size() == 1 && std::ranges::count(found, std::optional<size_t>()) == 1) {
      *missing = others[0];
    } else if (!table.has_header) {
      return InvalidArgument(table.name,
                             " has no header with the names item, id and time; add one, or give "
                             "the columns' names or numbers with ",
                             wanted[0].option, ", ", wanted[1].option, " and ", wanted[2].option);
    } else {
      const Wanted& lacking = wanted[missing - found.begin()];
      return InvalidArgument("cannot tell which column of ", table.name, " holds the ",
                             lacking.what, ": ", QuotedList(table.columns), "; use ",
                             lacking.option);
    }
  }
  for (const std::optional<size_t>& column : found) {
    FS_RETURN_IF_ERROR(CheckNameIsUnique(table, *column));
    if (std::ranges::count(found, column) > 1) {
      return InvalidArgument("the column ", Quoted(table.columns[*column]), " of ", table.name,
                             " is taken for two of the item, the person and the time; name all "
                             "three, with ",
                             wanted[0].option, ", ", wanted[1].option, " and ", wanted[2].option);
    }
  }
  EventColumns columns{*found[0], *found[1], *found[2], FindColumn(table.columns, kDateNames)};
  if (columns.date == columns.time) columns.date.reset();
  return columns;
}

}  // namespace fairseed
