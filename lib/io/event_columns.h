// Finds the columns of a log: each by a flag, or by its name.
#ifndef FAIRSEED_LIB_IO_EVENT_COLUMNS_H_
#define FAIRSEED_LIB_IO_EVENT_COLUMNS_H_

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/io/blank_values.h"
#include "lib/io/import.h"
#include "lib/io/table.h"

namespace fairseed {

struct TimeColumns {
  size_t time = 0;
  std::optional<size_t> date;  // Another column, for times that are only a time of day.

  // A row's whole time. Empty if it has none.
  std::string Text(const Rows& rows, size_t row, const BlankValues& blanks) const;
};

// Nothing unless exactly one column's name fits.
std::optional<TimeColumns> FindTimeColumns(std::span<const std::string> columns);
// The column `time`, with the one of its dates if there is one.
TimeColumns WithDate(std::span<const std::string> columns, size_t time);

struct EventColumns {
  size_t item = 0;
  size_t person = 0;
  TimeColumns when;
  std::optional<size_t> referrer;
  std::optional<size_t> category;
  // A column such as "date" or "month", beside which a small number is no whole time. Not set if
  // the user named the times.
  std::optional<size_t> part_of_time;
  // Whether the people's column is only known as "id", and there are others that might hold them.
  bool id_may_number_rows = false;
};

// What a list of one campaign's adopters may have besides their ids.
struct AdoptionColumns {
  std::optional<TimeColumns> when;
  std::optional<size_t> referrer;
  std::optional<size_t> item;
};
absl::StatusOr<AdoptionColumns> ChooseAdoptionColumns(const Table& table);

// The column of a log that would be taken for its people; or none, or several.
std::vector<size_t> PersonCandidates(std::span<const std::string> columns);

// `options` must outlive the result.
HeaderHints EventHints(const LogOptions& options);

// A backtest's log need not have the referrers and categories that `options` name.
absl::StatusOr<EventColumns> ChooseEventColumns(const Table& table, const LogOptions& options,
                                                bool is_backtest);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_IO_EVENT_COLUMNS_H_
