// Reads a log, in one part or several, for a graph that is already built.
#ifndef FAIRSEED_LIB_IO_EVENT_TABLE_H_
#define FAIRSEED_LIB_IO_EVENT_TABLE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/control.h"
#include "lib/graph/graph.h"
#include "lib/graph/interner.h"
#include "lib/io/blank_values.h"
#include "lib/io/event_columns.h"
#include "lib/io/times.h"

namespace fairseed {

class EventReader {
 public:
  // `options` must outlive the reader.
  explicit EventReader(const ImportOptions& options)
      : options_(options), blanks_(options.blank_values), times_(options.log.date_order) {}

  // Every part must have the columns of the first, in the same order.
  absl::Status Read(const Table& part, const Control& control);

  const Interner& items() const { return items_; }

  // Refuses a log that does not belong to the graph. `name` is the table's, for messages.
  absl::StatusOr<EventLog> Finish(const Graph& graph, std::string_view name, LogSummary& summary,
                                  std::vector<std::string>& notes) &&;

 private:
  absl::Status ReadRows(const Table& table, const Rows& rows);

  const ImportOptions& options_;
  BlankValues blanks_;
  std::optional<EventColumns> columns_;
  std::string choice_;  // A note on the columns, if they were picked from more.
  int64_t incomplete_ = 0;
  Interner items_;
  Interner people_;
  // By complete row.
  std::vector<uint32_t> row_items_;
  std::vector<uint32_t> row_people_;
  TimeColumn times_;
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_IO_EVENT_TABLE_H_
