#include "lib/io/times.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "lib/base/errors.h"
#include "lib/base/numbers.h"
#include "lib/base/text.h"

namespace fairseed {
namespace {

constexpr int64_t kDay = 86'400'000'000;
constexpr int64_t kYear = kDay * 1461 / 4;
constexpr size_t kLongestTime = 64;

// Only the years 1900 to 2199 count, as %Y would also take a day or a month.
std::optional<int64_t> ParseAs(const std::string& format, std::string_view text) {
  absl::Time time;
  if (!absl::ParseTime(format, text, &time, nullptr)) return std::nullopt;
  const int64_t micros = absl::ToUnixMicros(time);
  return micros >= -70 * kYear && micros < 230 * kYear ? std::optional(micros) : std::nullopt;
}

}  // namespace

TimeColumn::TimeColumn(std::optional<DateOrder> order)
    : possible_{order != DateOrder::kMonthFirst, order != DateOrder::kDayFirst},
      order_given_(order.has_value()) {
  std::vector<std::array<std::string, 2>> dates;
  for (const char* date :
       {"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %b %Y", "%b %d, %Y", "%b %d %Y", "%d-%b-%Y",
        "%d-%b-%y", "%d/%b/%Y", "%a, %d %b %Y", "%a, %b %d, %Y", "%a %b %d %Y"}) {
    dates.push_back({date, date});
  }
  for (const char* year : {"%Y", "%y"}) {
    for (const char* sign : {"/", ".", "-"}) {
      dates.push_back(
          {absl::StrCat("%d", sign, "%m", sign, year), absl::StrCat("%m", sign, "%d", sign, year)});
    }
  }
  // A space in a format stands for any white space, or none.
  const auto add = [&](const std::array<std::string, 2>& start, std::string_view end = "") {
    for (const std::string_view zone : {"", " %Ez", " %z", " UTC", " GMT", " %z UTC", " GMT%z"}) {
      spellings_.push_back({{absl::StrCat(start[0], zone, end), absl::StrCat(start[1], zone, end)},
                            !zone.empty(),
                            start[0].find("%y") != std::string::npos && start[0] != start[1]});
    }
  };
  for (const auto& [day_first, month_first] : dates) {
    spellings_.push_back(
        {{day_first, month_first}, false, day_first.ends_with("%y") && day_first != month_first});
    for (const char* clock : {"%ET%H:%M:%E*S", " %H:%M:%E*S", "%ET%H:%M", " %H:%M",
                              " %I:%M:%E*S %p", " %I:%M %p", ", %H:%M:%E*S", ", %H:%M",
                              ", %I:%M:%E*S %p", ", %I:%M %p", ":%H:%M:%S", " %I.%M.%E*S %p"}) {
      add({day_first + clock, month_first + clock});
    }
  }
  add({"%E4Y%m%d %H:%M:%E*S", "%E4Y%m%d %H:%M:%E*S"});
  add({"%E4Y%m%d %H:%M", "%E4Y%m%d %H:%M"});
  add({"%E4Y%m%d%ET%H%M%E*S", "%E4Y%m%d%ET%H%M%E*S"});
  add({"%a %b %d %H:%M:%S", "%a %b %d %H:%M:%S"}, " %Y");
}

TimeColumn::Readings TimeColumn::Read(std::string_view text) {
  for (auto spelling = spellings_.begin(); spelling != spellings_.end(); ++spelling) {
    const auto& [day_first, month_first] = spelling->formats;
    Readings readings = {ParseAs(day_first, text)};
    readings[1] = day_first == month_first ? readings[0] : ParseAs(month_first, text);
    if (!readings[0] && !readings[1]) continue;
    (spelling->zoned ? any_zoned_ : any_local_) = true;
    any_short_year_ |= spelling->short_year;
    std::rotate(spellings_.begin(), spelling, spelling + 1);
    return readings;
  }
  return {};
}

absl::Status TimeColumn::AddNumber(std::string_view text, double number) {
  // A spreadsheet shows six digits. Other programs drop only zeros, and so have longer values too.
  if (text.find_first_of("eE") < 8) {
    rounded_ = text;
  } else {
    any_exact_ = true;
  }
  if (!(number > -1e11 && number < 7e18)) return InvalidArgument(Quoted(text), " is not a time");
  // The first of these bounds is the year 5138 in seconds, and 1973 in milliseconds.
  const double unit = number < 1e11 ? 1e6 : number < 1e14 ? 1e3 : number < 1e17 ? 1 : 1e-3;
  int64_t whole = 0;
  times_.push_back(unit < 1 && absl::SimpleAtoi(text, &whole) ? whole / 1000
                                                              : std::llround(number * unit));

  // A 0 may stand for a blank among them, and Finish refuses that.
  std::optional<int64_t> compact;
  const std::string_view digits = WithoutZeroDecimals(text);
  if (all_compact_ && number == 0) compact = 0;
  if (all_compact_ && digits >= "1970" && digits.size() >= 8 && digits.size() <= 14 &&
      digits.size() % 2 == 0)
    compact = ParseAs("%E4Y%m%d%H%M%S", std::string(digits).append(14 - digits.size(), '0'));
  all_compact_ = compact.has_value();
  if (compact) as_compact_.push_back(*compact);
  constexpr double kSerialOf1970 = 25'569;
  all_serial_ &= number >= 36'526 && number < 54'789;  // The years 2000 to 2049.
  if (all_serial_)
    as_serial_.push_back(std::llround((number - kSerialOf1970) * 86'400) * 1'000'000);
  return absl::OkStatus();
}

absl::Status TimeColumn::Add(std::string_view text) {
  if (double number = 0; absl::SimpleAtod(text, &number)) return AddNumber(text, number);
  // As 1735689600,5 or 1,735,689,600; but 01.02.2025 is a date.
  if (text.find(',') != std::string_view::npos && !IsAmbiguousNumber(text, true)) {
    if (const std::optional<double> number = ParseNumber(text)) return AddNumber(text, *number);
  }
  all_compact_ = all_serial_ = false;
  const Readings readings = text.size() <= kLongestTime ? Read(text) : Readings();
  if (!readings[0] && !readings[1]) {
    return InvalidArgument(Quoted(text),
                           " is not a time; write it as 2025-01-31, as 2025-01-31T09:30:00 with "
                           "or without a zone such as Z or +01:00, or as seconds since 1970");
  }
  const std::array<bool, 2> left = {possible_[0] && readings[0], possible_[1] && readings[1]};
  if (!left[0] && !left[1]) {
    return InvalidArgument("the date ", Quoted(text), " has its ", readings[0] ? "day" : "month",
                           " first, and ",
                           order_given_ ? OptionName("date_order") + " says otherwise"
                                        : Quoted(decisive_) + " has not");
  }
  if (std::exchange(possible_, left) != left) decisive_ = text;
  if (left[0] && left[1] && readings[0] != readings[1]) {
    if (ambiguous_.empty()) ambiguous_ = text;
    month_first_.emplace_back(times_.size(), *readings[1]);
  }
  times_.push_back(*readings[left[0] ? 0 : 1]);
  return absl::OkStatus();
}

absl::StatusOr<std::vector<int64_t>> TimeColumn::Finish(std::vector<std::string>& notes) && {
  if (times_.empty()) return std::move(times_);
  if (!rounded_.empty() && !any_exact_) {
    return InvalidArgument("its times, such as ", Quoted(rounded_),
                           ", are numbers that have been rounded, as spreadsheets do; export the "
                           "file again with the times formatted as text");
  }
  if (all_compact_) times_ = std::move(as_compact_);
  const auto [first, last] = std::ranges::minmax(times_);
  if (last > 20 * kYear && std::ranges::count(times_, 0) > 0 &&
      std::ranges::none_of(times_, [](int64_t time) { return time != 0 && time < 10 * kYear; })) {
    return InvalidArgument(
        "some of its times are 0, or 1970-01-01, and the others decades later; if "
        "that means unknown, leave them blank");
  }
  if (all_compact_) return std::move(times_);
  if (all_serial_) {
    notes.emplace_back("The log's times were read as a spreadsheet's serial dates.");
    return std::move(as_serial_);
  }
  if (possible_[0] && possible_[1] && !ambiguous_.empty()) {
    return InvalidArgument("its dates, such as ", Quoted(ambiguous_),
                           ", could have the day or the month first; say which with ",
                           OptionName("date_order"), ", or write them as 2025-01-31");
  }
  if (!possible_[0]) {
    for (const auto& [place, time] : month_first_) times_[place] = time;
  }
  // Read as a year, the day of the month would range over three decades.
  if (any_short_year_ && !order_given_ && last - first > 12 * kYear) {
    return InvalidArgument(
        "its dates have years of two digits, which could stand first or last; write all four");
  }
  if (!any_zoned_ && !any_local_ && last < 10 * kYear) {
    notes.emplace_back(
        "The log's times are small numbers, and were read as seconds. If they have another "
        "unit, the probabilities hold, but the dates and the delay do not.");
  }
  if (any_zoned_ && any_local_) {
    notes.emplace_back(
        "Some of the log's times have a zone and some have none; those were taken to be in UTC.");
  }
  return std::move(times_);
}

}  // namespace fairseed
