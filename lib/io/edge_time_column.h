// The column of an edge table that says when its edges were made, or the one of when they ended.
#ifndef FAIRSEED_LIB_IO_EDGE_TIME_COLUMN_H_
#define FAIRSEED_LIB_IO_EDGE_TIME_COLUMN_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/io/blank_values.h"
#include "lib/io/event_columns.h"
#include "lib/io/import.h"
#include "lib/io/table.h"
#include "lib/io/times.h"

namespace fairseed {

// A column that only its name suggests may turn out to hold something else. So its problems are put
// off until Finish, which either refuses the table or leaves the column alone.
class EdgeTimeColumn {
 public:
  enum class Role { kMade, kEnded };
  // In place of a time.
  static constexpr int64_t kBlank = INT64_MIN;
  static constexpr int64_t kPlaceholder = INT64_MIN + 1;

  // `options` must outlive this.
  EdgeTimeColumn(Role role, const ImportOptions& options);

  // Both take a column whose name is still in `free`, and clear that name. A column of the times at
  // which things happen, such as `timestamp`, is the last choice, but the first in a `history`.
  absl::Status ChooseNamed(const Table& table, std::vector<std::string>& free);
  void ChooseByName(const Table& table, std::vector<std::string>& free, bool history);

  void Add(const Table& part, const Rows& rows);
  void ShareDateOrder(EdgeTimeColumn& other);

  // How much depends on the column.
  enum class Need {
    kLittle,   // It is left alone if it has any problem.
    kIfTimes,  // A problem is an error if most of its values are times.
    kAlways,
  };
  // A time for each row, or none at all if the column is left alone. `name` is the table's.
  absl::StatusOr<std::vector<int64_t>> Finish(std::string_view name, Need need,
                                              std::vector<std::string>& notes);
  // Leaves the column alone after all, with a note that ends in `reason`.
  void Reject(std::string_view reason, std::vector<std::string>& notes);

  std::optional<DateOrder> date_order() const { return reader_.order(); }
  bool found() const { return columns_.has_value(); }
  bool named() const { return claim_ == Claim::kNamed; }
  // Whether its name, such as `since` or `end`, often means something else.
  bool loose() const { return claim_ == Claim::kLoose; }
  bool Takes(size_t column) const {
    return columns_ && (column == columns_->time || column == columns_->date);
  }

 private:
  enum class Claim { kLoose, kFirm, kNamed };

  std::string_view What() const;
  std::string Option() const;
  void Take(const Table& table, TimeColumns columns, Claim claim, std::vector<std::string>& free);

  Role role_;
  const std::string& given_;
  BlankValues blanks_;
  std::optional<TimeColumns> columns_;
  std::vector<size_t> rivals_;  // If several names fit. They are read only to see what they hold.
  std::string title_;
  Claim claim_ = Claim::kLoose;
  TimeColumn reader_;
  std::vector<int64_t> times_;  // By row; 0 where `reader_` has the time.
  int64_t readable_ = 0;
  int64_t unreadable_ = 0;
  absl::Status problem_;  // The first.
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_IO_EDGE_TIME_COLUMN_H_
