// Reads an edge table, in one part or several, into a GraphBuilder.
#ifndef FAIRSEED_LIB_IO_EDGE_TABLE_H_
#define FAIRSEED_LIB_IO_EDGE_TABLE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "lib/base/control.h"
#include "lib/graph/builder.h"
#include "lib/io/edge_columns.h"
#include "lib/io/edge_shape.h"
#include "lib/io/ids.h"
#include "lib/io/import.h"
#include "lib/io/table.h"

namespace fairseed {

class EdgeReader {
 public:
  // All three must outlive the reader.
  EdgeReader(const ImportOptions& options, IdReader& ids, GraphBuilder& builder);

  // Every part must have the columns of the first, in the same order.
  absl::Status Read(const Table& part, const Control& control);

  // Hands the numeric columns to the builder.
  absl::Status Finish(ImportSummary& summary);

  // Names the i-th row read. Only for a table with probabilities.
  std::string Place(size_t row) const;

 private:
  struct NumberColumn {
    size_t index;
    EdgeColumn column;
    bool is_text = false;
  };

  absl::Status ChooseColumns(const Table& table);
  absl::Status CheckTypes(const Table& table, const Rows& rows) const;
  absl::Status ReadNumbers(const Table& table, const Rows& rows, NumberColumn& column) const;

  const ImportOptions& options_;
  IdReader& ids_;
  GraphBuilder& builder_;
  absl::flat_hash_set<std::string> blanks_;  // Folded.
  EndColumns ends_;
  std::optional<EdgeShape> shape_;  // If the ends are only presumed.
  std::optional<size_t> type_;      // Gephi's column of "Directed" or "Undirected".
  std::vector<NumberColumn> numbers_;
  bool has_probabilities_ = false;
  std::vector<std::pair<size_t, Table>> parts_;  // Each with the number of rows before it.
  std::vector<int64_t> lines_;                   // Of each row, if there are probabilities.
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_IO_EDGE_TABLE_H_
