// Checks that a table of three or more columns and no header is a list of edges.
#ifndef FAIRSEED_LIB_IO_EDGE_SHAPE_H_
#define FAIRSEED_LIB_IO_EDGE_SHAPE_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "lib/graph/builder.h"
#include "lib/io/table.h"

namespace fairseed {

// Watches the rows as they are read with the first two columns for their ends.
class EdgeShape {
 public:
  void Add(const Rows& rows, std::span<const NodeId> sources, std::span<const NodeId> targets);

  // Refuses a matrix, an adjacency list, and a table whose ends may be in other columns.
  absl::Status Check(std::string_view name, const GraphBuilder& builder) const;

 private:
  std::string_view Doubt(const GraphBuilder& builder) const;

  size_t rows_ = 0;
  size_t width_ = 0;
  std::vector<uint8_t> roles_;     // For each person, bits for source and target.
  bool ends_overlap_ = false;      // Someone is both.
  bool ragged_ = false;            // The last column is blank in some rows.
  bool first_counts_rows_ = true;  // The first column goes up by one.
  int64_t previous_first_ = 0;
  bool numeric_targets_ = true;
  std::vector<std::string> third_;  // The first values of the third column that are not blank.
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_IO_EDGE_SHAPE_H_
