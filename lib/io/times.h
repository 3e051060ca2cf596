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

#include "absl/status/statusor.h"

namespace fairseed {

enum class DateOrder { kDayFirst, kMonthFirst };

// Reads one column. What some values mean shows only in the others: 03/04/2025 in whether any day
// is above 12, and 20250403 in whether all numbers are such dates.
class TimeColumn {
 public:
  explicit TimeColumn(std::optional<DateOrder> order);

  // INVALID_ARGUMENT, with a clause about `text`, if it is no time or contradicts earlier ones.
  absl::Status Add(std::string_view text);

  // Microseconds since 1970 for each call of Add, or INVALID_ARGUMENT with a clause if they could
  // be read in two ways. What was assumed goes into `notes`, as sentences.
  absl::StatusOr<std::vector<int64_t>> Finish(std::vector<std::string>& notes) &&;

 private:
  // Formats of absl::ParseTime, by DateOrder. They are the same if the spelling shows the order.
  struct Spelling {
    std::array<std::string, 2> formats;
    bool zoned;
    bool short_year;
  };
  // By DateOrder.
  using Readings = std::array<std::optional<int64_t>, 2>;

  absl::Status AddNumber(std::string_view text, double number);
  Readings Read(std::string_view text);

  std::vector<Spelling> spellings_;  // The last used come first.
  std::array<bool, 2> possible_;     // By DateOrder.
  const bool order_given_;
  std::string decisive_;        // The value that ruled an order out.
  std::string ambiguous_;       // The first value that the two orders read differently.
  std::vector<int64_t> times_;  // With the day first, if possible.
  std::vector<std::pair<size_t, int64_t>> month_first_;  // The places where that would differ.
  std::string rounded_;  // A number with an exponent and few digits.
  bool any_exact_ = false;
  bool any_zoned_ = false;
  bool any_local_ = false;
  bool any_short_year_ = false;

  // These become false at the first value that is not of their kind.
  bool all_compact_ = true;  // 20250403, or 20250403101500.
  bool all_serial_ = true;   // A spreadsheet's days since 1899.
  std::vector<int64_t> as_compact_;
  std::vector<int64_t> as_serial_;
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_IO_TIMES_H_
