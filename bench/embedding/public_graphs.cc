#include "bench/embedding/public_graphs.h"

#include <algorithm>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "lib/base/status_macros.h"
#include "lib/graph/builder.h"
#include "tests/support/files.h"

namespace fairseed {
namespace {

using Table = std::vector<std::vector<std::string>>;  // The header, then the rows.

absl::StatusOr<Table> ReadTable(const std::filesystem::path& file) {
  Table table;
  for (const auto line :
       absl::StrSplit(Contents(file), absl::ByAnyChar("\r\n"), absl::SkipEmpty())) {
    table.push_back(absl::StrSplit(line, ','));
    if (table.back().size() != table.front().size() || table.back().size() < 2) {
      return absl::InvalidArgumentError(
          absl::StrCat(file.string(), " has the wrong number of fields in row ", table.size()));
    }
  }
  if (table.empty()) return absl::InvalidArgumentError(absl::StrCat(file.string(), " is empty"));
  return table;
}

absl::Status AddEdges(const Table& table, GraphBuilder& builder) {
  for (size_t row = 1; row < table.size(); ++row) {
    const NodeId source = builder.people().Intern(table[row][0]);
    builder.AddEdge(source, builder.people().Intern(table[row][1]));
  }
  for (size_t field = 2; field < table[0].size(); ++field) {
    EdgeColumn column{.name = table[0][field]};
    for (size_t row = 1; row < table.size(); ++row) {
      float& value = column.values.emplace_back(std::numeric_limits<float>::quiet_NaN());
      if (!table[row][field].empty() && !absl::SimpleAtof(table[row][field], &value)) {
        return absl::InvalidArgumentError(
            absl::StrCat(column.name, " is not a number in row ", row));
      }
    }
    builder.AddEdgeColumn(std::move(column));
  }
  return absl::OkStatus();
}

void AddNodes(const Table& table, GraphBuilder& builder) {
  for (size_t field = 1; field < table[0].size(); ++field) {
    Attribute attribute{.name = table[0][field]};
    for (size_t row = 1; row < table.size(); ++row) {
      const NodeId node = builder.people().Intern(table[row][0]);
      attribute.codes.resize(builder.people().ids().size(), Attribute::kBlank);
      const std::string& value = table[row][field];
      if (value.empty()) continue;
      const auto found = std::ranges::find(attribute.values, value);
      attribute.codes[node] = static_cast<int32_t>(found - attribute.values.begin());
      if (found == attribute.values.end()) attribute.values.push_back(value);
    }
    builder.AddAttribute(std::move(attribute));
  }
}

}  // namespace

absl::StatusOr<Graph> ReadPublicGraph(std::string_view name) {
  const auto folder = PublicGraphDir(name);
  if (!folder) return absl::NotFoundError(absl::StrCat("there is no $FAIRSEED_DATA/", name));
  GraphBuilder builder(Direction::kUndirected);
  FS_ASSIGN_OR_RETURN(const Table edges, ReadTable(*folder / "edges.csv"));
  FS_RETURN_IF_ERROR(AddEdges(edges, builder));
  if (std::filesystem::exists(*folder / "nodes.csv")) {
    FS_ASSIGN_OR_RETURN(const Table nodes, ReadTable(*folder / "nodes.csv"));
    AddNodes(nodes, builder);
  }
  return std::move(builder).Build();
}

}  // namespace fairseed
