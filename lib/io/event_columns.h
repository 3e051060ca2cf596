// Finds the three columns of a log.
#ifndef FAIRSEED_LIB_IO_EVENT_COLUMNS_H_
#define FAIRSEED_LIB_IO_EVENT_COLUMNS_H_

#include <cstddef>
#include <optional>

#include "absl/status/statusor.h"
#include "lib/io/import.h"
#include "lib/io/table.h"

namespace fairseed {

struct EventColumns {
  size_t item = 0;
  size_t person = 0;
  size_t time = 0;
  std::optional<size_t> date;  // Another column, for times that are only a time of day.
};

// `options` must outlive the result.
HeaderHints EventHints(const LogOptions& options);

absl::StatusOr<EventColumns> ChooseEventColumns(const Table& table, const LogOptions& options);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_IO_EVENT_COLUMNS_H_
