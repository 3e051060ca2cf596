// Times as people save them. docs/input-files.md lists the spellings.
#ifndef FAIRSEED_LIB_IO_TIMES_H_
#define FAIRSEED_LIB_IO_TIMES_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"

namespace fairseed {

enum class DateOrder { kDayFirst, kMonthFirst };

// A log's times lie together, so one far from the others is refused. Those of edges need not.
enum class TimesOf { kLog, kEdges };

// Whether `time`, in microseconds since 1970, is of the years 1900 to 2199.
bool IsInRange(int64_t time);

// Whether `text` begins as 14:30 does, and so has no date.
inline bool IsTimeOfDay(std::string_view text) { return text.find(':') <= 2; }

// Whether `text` is what a program writes for a missing time, such as NaT or MySQL's 0000-00-00.
bool IsNoTime(std::string_view text);

// The end of a message about a time that may stand for unknown or never.
std::string PlaceholderAdvice();

// Reads one column. What some values mean shows only in the others: 03/04/2025 in whether any day
// is above 12, and 20250403 in whether all numbers are such dates.
class TimeColumn {
 public:
  explicit TimeColumn(std::optional<DateOrder> order, TimesOf of = TimesOf::kLog);

  // INVALID_ARGUMENT, with a clause about `text`, if it is no time or contradicts earlier ones.
  absl::Status Add(std::string_view text);

  // The same, but false for what stands for always or never, such as 0 or 9999-12-31.
  absl::StatusOr<bool> AddUnlessPlaceholder(std::string_view text);
  // Before Finish. If no date here shows the order of day and month, that of `other` holds.
  void TakeDateOrder(const TimeColumn& other);

  // Microseconds since 1970 for each call of Add. INVALID_ARGUMENT, with a clause, if they could be
  // read in two ways or one seems to be a placeholder. What was assumed goes into `notes`, as
  // sentences. Call it once.
  absl::StatusOr<std::vector<int64_t>> Finish(std::vector<std::string>& notes);

  // After Finish. The first and the last time are spelled as in the file, and others in ISO 8601.
  std::string SpellingOf(int64_t time) const;
  // The order of day and month, if it was given or a date has shown it.
  std::optional<DateOrder> order() const {
    if (possible_[0] == possible_[1]) return std::nullopt;
    return possible_[0] ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
  }
  // After Finish. Whether all are numbers that as seconds would lie before 1980.
  bool has_small_numbers() const { return small_numbers_; }

 private:
  // Formats of absl::ParseTime, by DateOrder. They are the same if the spelling shows the order.
  struct Spelling {
    std::array<std::string, 2> formats;
    bool zoned;
    bool short_year;
  };
  // By DateOrder.
  using Readings = std::array<std::optional<int64_t>, 2>;

  struct Extreme {
    int64_t time = 0;
    size_t place = 0;
    std::string text;
  };
  // Another meaning that a column of numbers may have. One value that lacks it is a placeholder.
  struct Meaning {
    bool possible = true;
    std::string odd;
    std::vector<int64_t> times;  // Without the odd ones.

    void Add(std::string_view text, std::optional<int64_t> time);
  };

  void Append(int64_t time, std::string_view text);
  // Settles what the numbers mean, and the order of day and month.
  absl::Status ChooseReading(std::vector<std::string>& notes);
  absl::Status RefusePlaceholders() const;
  absl::Status AddNumber(std::string_view text, double number);
  Readings Read(std::string_view text);
  bool IsDateOutOfRange(std::string_view plain) const;
  std::string_view Whose() const;
  absl::Status WhyUnread(std::string_view text, std::string_view plain) const;

  std::vector<Spelling> spellings_;  // The last used come first.
  std::array<bool, 2> possible_;     // By DateOrder.
  const bool order_given_;
  const TimesOf of_;
  absl::flat_hash_set<std::string> placeholders_;  // Dates out of range.
  std::string decisive_;                           // The value that ruled an order out.
  std::string ambiguous_;       // The first value that the two orders read differently.
  std::vector<int64_t> times_;  // With the day first, if possible.
  std::vector<std::pair<size_t, int64_t>> month_first_;  // The places where that would differ.
  std::string rounded_;  // A number with an exponent and few digits.
  bool any_exact_ = false;
  bool any_zoned_ = false;
  bool any_local_ = false;
  bool any_short_year_ = false;
  bool small_numbers_ = false;

  Extreme first_;
  Extreme last_;
  Meaning compact_;  // 20250403, or 20250403101500.
  Meaning serial_;   // A spreadsheet's days since 1899.
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_IO_TIMES_H_
