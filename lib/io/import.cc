#include "lib/io/import.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "lib/io/csv_table.h"
#include "lib/io/edge_table.h"
#include "lib/io/node_table.h"

namespace fairseed {
namespace {

// Gives each part of a table to `reader`, one in memory at a time.
template <typename Reader>
absl::Status ReadFiles(std::vector<InputFile>& files, Reader& reader, const ImportOptions& options,
                       const Control& control) {
  std::optional<Table> first;
  for (InputFile& file : files) {
    FS_ASSIGN_OR_RETURN(const Table part,
                        OpenCsv(std::move(file), options.encoding, reader.Hints()));
    if (!first) first = Table{.name = part.name, .columns = part.columns};
    if (part.has_header ? !std::ranges::equal(part.columns, first->columns, {}, NameKey, NameKey)
                        : part.columns.size() != first->columns.size()) {
      return absl::InvalidArgumentError(
          absl::StrCat(part.name, " has the columns ", QuotedList(part.columns), ", and ",
                       first->name, " has ", QuotedList(first->columns)));
    }
    FS_RETURN_IF_ERROR(reader.Read(part, control));
  }
  return absl::OkStatus();
}

// `read_nodes` is empty if there is no node table.
absl::StatusOr<ImportedGraph> Import(std::string_view name,
                                     const std::function<absl::Status(EdgeReader&)>& read_edges,
                                     const std::function<absl::Status(NodeReader&)>& read_nodes,
                                     const ImportOptions& options) {
  GraphBuilder builder(options.direction.value_or(Direction::kUndirected));
  ImportSummary summary;
  EdgeReader edges(options, builder);
  FS_RETURN_IF_ERROR(read_edges(edges));
  edges.Finish(summary);
  if (summary.edge_rows == 0) {
    return absl::InvalidArgumentError(absl::StrCat(name, " is empty: it lists no edges"));
  }
  if (read_nodes) {
    NodeReader nodes(options, builder);
    FS_RETURN_IF_ERROR(read_nodes(nodes));
    FS_RETURN_IF_ERROR(nodes.Finish(summary));
  }
  const auto place = [&](size_t row) { return edges.Place(row); };
  FS_ASSIGN_OR_RETURN(Graph graph, std::move(builder).Build(place, &summary.edges));

  const int64_t both_ways = summary.edges.both_ways;
  if (!options.direction && both_ways > 0 && std::cmp_less(both_ways, graph.num_edges())) {
    return absl::InvalidArgumentError(
        absl::StrCat(name, " looks directed: it lists ", both_ways, " of its ", graph.num_edges(),
                     " pairs both ways and the rest one way; ", kAskForDirection));
  }
  return ImportedGraph{std::move(graph), std::move(summary)};
}

}  // namespace

absl::StatusOr<ImportedGraph> ImportFiles(std::vector<InputFile> edges,
                                          std::vector<InputFile> nodes,
                                          const ImportOptions& options, const Control& control) {
  if (edges.empty()) return absl::InvalidArgumentError("there is no edge table");
  std::function<absl::Status(NodeReader&)> read_nodes;
  if (!nodes.empty()) {
    read_nodes = [&](NodeReader& reader) { return ReadFiles(nodes, reader, options, control); };
  }
  return Import(
      edges.size() == 1 ? Printable(edges[0].name) : "the edge table",
      [&](EdgeReader& reader) { return ReadFiles(edges, reader, options, control); }, read_nodes,
      options);
}

absl::StatusOr<ImportedGraph> ImportTables(const Table& edges, const std::optional<Table>& nodes,
                                           const ImportOptions& options, const Control& control) {
  std::function<absl::Status(NodeReader&)> read_nodes;
  if (nodes) read_nodes = [&](NodeReader& reader) { return reader.Read(*nodes, control); };
  return Import(
      edges.name, [&](EdgeReader& reader) { return reader.Read(edges, control); }, read_nodes,
      options);
}

}  // namespace fairseed
