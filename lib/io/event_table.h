// Reads a log, in one part or several, and matches it to the people of a graph.
#ifndef FAIRSEED_LIB_IO_EVENT_TABLE_H_
#define FAIRSEED_LIB_IO_EVENT_TABLE_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/control.h"
#include "lib/graph/graph.h"
#include "lib/graph/interner.h"
#include "lib/io/blank_values.h"
#include "lib/io/categories.h"
#include "lib/io/event_columns.h"
#include "lib/io/log_people.h"
#include "lib/io/log_rows.h"
#include "lib/io/row_kinds.h"
#include "lib/io/times.h"

namespace fairseed {

class EventReader {
 public:
  // `options` must outlive the reader. A backtest's log keeps no referrers.
  EventReader(const ImportOptions& options, bool is_backtest)
      : options_(options),
        is_backtest_(is_backtest),
        blanks_(options.blank_values),
        kinds_(RowsOf::kLog, options),
        times_(options.log.date_order),
        categories_(options.blank_values) {}

  // Every part must have the columns of the first, in the same order.
  absl::Status Read(const Table& part, const Control& control);

  // Call its Finish after the last part.
  const RowKinds& kinds() const { return kinds_; }
  // In folded letter case.
  const Interner& items() const { return items_; }
  // As the rows spell them.
  const IdTable& people() const { return people_.ids(); }

  // Refuses a log that does not belong to the people of the `graph`. `name` is the table's, for
  // messages. The result has the items that the rows name, each with its events in `earlier` too.
  // The rows that must wait are added to `waiting`, in no order.
  absl::StatusOr<EventLog> Finish(const IdTable& graph, const EventLog& earlier,
                                  WaitingRows& waiting, std::string_view name, LogSummary& summary,
                                  std::vector<std::string>& notes) &&;

 private:
  absl::Status ReadRows(const Table& table, const Rows& rows);
  // Gives an item to each spelling that has none yet.
  absl::Status FoldItems(const Table& table);
  void ReadReferrer(const Table& table, const Rows& rows, size_t row);
  // Whether the log has referrers, and they are people.
  absl::StatusOr<bool> TakeReferrers(const LogPeople& people, bool had_referrers,
                                     std::string_view name, std::vector<std::string>& notes) const;
  // With codes by the items' `ranks`; none if there are no categories.
  absl::StatusOr<Attribute> TakeCategories(std::span<const uint32_t> ranks, std::string_view name,
                                           std::vector<std::string>& notes) const;
  // Refuses a log whose columns seem to be the wrong ones.
  absl::Status CheckColumns(std::string_view name) const;
  // Fills `by_item`, in which outsiders matter only if it has referrers, and counts their rows.
  int64_t GroupRows(const LogPeople& people, std::span<const uint32_t> ranks,
                    std::span<const int64_t> times, const EventLog& earlier,
                    LogRows& by_item) const;
  void NoteWaiting(const IdTable& graph, const LogPeople& people, std::span<const uint32_t> ranks,
                   std::span<const int64_t> times, const LogRows& by_item,
                   std::span<const std::string> categories, WaitingRows& waiting) const;

  const ImportOptions& options_;
  bool is_backtest_;
  BlankValues blanks_;
  RowKinds kinds_;
  std::optional<EventColumns> columns_;
  std::vector<std::string> titles_;  // Of all columns.
  int64_t incomplete_ = 0;
  Interner spellings_;  // Of items.
  Interner items_;
  std::vector<uint32_t> item_of_;  // By spelling.
  std::vector<uint32_t> shown_;    // By item: a spelling of it, in mixed case if it has one.
  std::string two_spellings_;      // Of the first item that has more than one, for a note.
  Interner people_;
  Interner referrers_;
  absl::Status bad_referrer_;  // The first that can be no id. It counts if they are people.
  // By complete row.
  std::vector<uint32_t> row_items_;
  std::vector<uint32_t> row_people_;
  std::vector<uint32_t> row_referrers_;  // Or kNoOne. Empty without such a column.
  TimeColumn times_;
  CategoryReader categories_;
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_IO_EVENT_TABLE_H_
