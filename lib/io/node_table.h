// Reads a node table, in one part or several, into a GraphBuilder that already holds the edges.
#ifndef FAIRSEED_LIB_IO_NODE_TABLE_H_
#define FAIRSEED_LIB_IO_NODE_TABLE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "lib/base/control.h"
#include "lib/graph/builder.h"
#include "lib/io/import.h"
#include "lib/io/table.h"

namespace fairseed {

// Gives one code to all the spellings of a label that differ only in letter case.
class Labels {
 public:
  explicit Labels(std::span<const std::string> blank_values);

  // Attribute::kBlank for a blank value.
  int32_t Code(std::string_view spelling);
  std::string_view Spelling(int32_t code) const { return first_spellings_[code]; }

  // Renumbers `codes` in canonical order. Each label is shown in its commonest spelling.
  Attribute Finish(std::string name, std::vector<int32_t> codes) const;

 private:
  struct Use {
    int32_t code;
    int64_t count;
  };

  absl::flat_hash_map<std::string, Use> spellings_;
  absl::flat_hash_map<std::string, int32_t> codes_;  // By folded spelling.
  std::vector<std::string> first_spellings_;
};

class NodeReader {
 public:
  // Both must outlive the reader.
  NodeReader(const ImportOptions& options, GraphBuilder& builder)
      : options_(options), builder_(builder), in_edges_(builder.ids().size()) {}

  HeaderHints Hints() const;

  // Every part must have the columns of the first, in the same order.
  absl::Status Read(const Table& part, const Control& control);

  // Hands the attributes to the builder. Refuses a table that does not belong to the edges.
  absl::Status Finish(ImportSummary& summary);

 private:
  struct Column {
    size_t index;
    std::string name;
    Labels labels;
    std::vector<int32_t> codes;
  };

  absl::Status ChooseColumns(const Table& table);

  const ImportOptions& options_;
  GraphBuilder& builder_;
  size_t in_edges_;  // The people numbered below this have edges.
  std::string name_;
  std::optional<size_t> id_;
  std::vector<Column> columns_;
  std::vector<bool> listed_;
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_IO_NODE_TABLE_H_
