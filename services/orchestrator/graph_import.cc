#include "services/orchestrator/graph_import.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "lib/base/status_macros.h"
#include "lib/io/import.h"
#include "lib/io/limits.h"
#include "services/common/convert.h"

namespace fairseed {
namespace {

absl::StatusOr<ImportOptions> FromProto(const v1::ImportOptions& from) {
  ImportOptions to{.source_column = from.source_column(),
                   .target_column = from.target_column(),
                   .probability_column = from.probability_column(),
                   .id_column = from.id_column(),
                   .skip_edge_lines = from.skip_edge_lines(),
                   .skip_node_lines = from.skip_node_lines(),
                   .keep = fairseed::FromProto(from.keep()),
                   .encoding = from.encoding()};
  for (const auto& ranges : from.ranges())
    to.ranges.push_back({ranges.attribute(), ToVector(ranges.cuts())});
  if (from.has_edges_header()) to.edges_header = from.edges_header();
  if (from.has_nodes_header()) to.nodes_header = from.nodes_header();
  if (!from.blank_values().empty()) to.blank_values = ToVector(from.blank_values());
  switch (from.direction()) {
    case v1::DIRECTION_UNDIRECTED:
      to.direction = Direction::kUndirected;
      return to;
    case v1::DIRECTION_INFLUENCES:
      to.direction = Direction::kInfluences;
      return to;
    case v1::DIRECTION_FOLLOWS:
      to.direction = Direction::kFollows;
      return to;
    case v1::DIRECTION_ASSUME_UNDIRECTED:
      return to;
    default:
      return absl::InvalidArgumentError(
          "the direction is required: DIRECTION_UNDIRECTED, DIRECTION_INFLUENCES (the source "
          "influences the target) or DIRECTION_FOLLOWS (the source follows the target)");
  }
}

v1::ImportSummary ToProto(const ImportSummary& from) {
  v1::ImportSummary to;
  to.set_edge_rows(from.edge_rows);
  to.set_self_loops(from.edges.self_loops);
  to.set_repeated_edges(from.edges.repeats);
  to.set_listed_both_ways(from.edges.both_ways);
  const auto fill = [](v1::ImportSummary::Unmatched* unmatched, const UnmatchedIds& ids) {
    unmatched->set_count(ids.count);
    unmatched->mutable_examples()->Add(ids.examples.begin(), ids.examples.end());
  };
  fill(to.mutable_only_in_nodes(), from.only_in_nodes);
  fill(to.mutable_only_in_edges(), from.only_in_edges);
  for (const std::string& name : from.text_edge_columns) to.add_text_edge_columns(name);
  to.set_filtered_out(from.filtered_out);
  for (const std::string& note : from.notes) to.add_notes(note);
  return to;
}

NewGraph Describe(ImportedGraph imported, v1::Direction direction) {
  const Graph& graph = imported.graph;
  v1::Graph description;
  if (direction == v1::DIRECTION_ASSUME_UNDIRECTED && imported.stated_direction) {
    direction = graph.directed() ? v1::DIRECTION_INFLUENCES : v1::DIRECTION_UNDIRECTED;
  }
  description.set_direction(direction);
  description.set_node_count(graph.num_nodes());
  description.set_edge_count(graph.num_edges());
  for (const auto& [name, values, codes] : graph.attributes()) {
    v1::Graph::Attribute& attribute = *description.add_attributes();
    attribute.set_name(name);
    attribute.set_value_count(values.size());
    attribute.set_blank_count(std::ranges::count(codes, Attribute::kBlank));
  }
  for (const EdgeColumn& column : graph.edge_columns()) description.add_edge_columns(column.name);
  *description.mutable_import_summary() = ToProto(imported.summary);
  return {std::move(imported.graph), std::move(description)};
}

Table EdgeTable(const v1::InlineGraph& graph) {
  std::vector<std::string> cells;
  for (const v1::InlineGraph::Edge& edge : graph.edges()) {
    cells.insert(cells.end(),
                 {edge.source(), edge.target(),
                  edge.has_probability() ? absl::StrFormat("%.15g", edge.probability()) : ""});
  }
  return MemoryTable("inline_graph.edges", {"source", "target", "probability"}, std::move(cells));
}

absl::StatusOr<std::optional<Table>> NodeTable(const v1::InlineGraph& graph) {
  constexpr size_t kMaxCells = 10'000'000;
  if (graph.nodes().empty()) return std::nullopt;
  std::set<std::string> names;
  for (const v1::InlineGraph::Node& node : graph.nodes()) {
    for (const auto& [name, value] : node.attributes()) names.insert(name);
  }
  if (names.size() >= kMaxColumns || names.size() * graph.nodes().size() > kMaxCells) {
    return absl::InvalidArgumentError(absl::StrCat("an inline graph may have ", kMaxColumns - 1,
                                                   " attributes and ", kMaxCells,
                                                   " values of them; upload this one"));
  }
  std::vector<std::string> cells;
  for (const v1::InlineGraph::Node& node : graph.nodes()) {
    cells.push_back(node.id());
    for (const std::string& name : names) {
      const auto value = node.attributes().find(name);
      cells.push_back(value == node.attributes().end() ? "" : value->second);
    }
  }
  std::vector<std::string> columns = {"id"};
  columns.insert(columns.end(), names.begin(), names.end());
  return MemoryTable("inline_graph.nodes", std::move(columns), std::move(cells));
}

}  // namespace

absl::StatusOr<NewGraph> ImportUpload(const v1::ImportOptions& options,
                                      const std::function<bool(v1::UploadGraphRequest*)>& read,
                                      const std::stop_token& stop) {
  FS_ASSIGN_OR_RETURN(const ImportOptions settings, FromProto(options));
  std::vector<InputFile> edges;
  std::vector<InputFile> nodes;
  size_t bytes = 0;
  for (v1::UploadGraphRequest message; read(&message);) {
    if (!message.has_edges() && !message.has_nodes()) {
      return absl::InvalidArgumentError("after its header, an upload has only edges and nodes");
    }
    const auto& piece = message.has_edges() ? message.edges() : message.nodes();
    std::vector<InputFile>& files = message.has_edges() ? edges : nodes;
    const std::string_view name = std::string_view(piece.file()).substr(0, 1024);
    if (files.empty() || (!name.empty() && name != files.back().name)) {
      files.push_back({std::string(!name.empty()         ? name
                                   : message.has_edges() ? "edges"
                                                         : "nodes")});
    }
    bytes += piece.data().size();
    if (bytes > kMaxImportBytes || files.size() > kMaxImportFiles) {
      return absl::InvalidArgumentError(absl::StrCat("an upload may have ", kMaxImportBytes >> 30,
                                                     " GiB and ", kMaxImportFiles, " files"));
    }
    files.back().bytes += piece.data();
  }
  FS_ASSIGN_OR_RETURN(ImportedGraph imported,
                      ImportFiles(std::move(edges), std::move(nodes), settings, {stop}));
  NewGraph graph = Describe(std::move(imported), options.direction());
  *graph.description.mutable_import_options() = options;
  return graph;
}

absl::StatusOr<NewGraph> ImportInline(const v1::InlineGraph& graph) {
  v1::ImportOptions options;
  options.set_direction(graph.direction());
  FS_ASSIGN_OR_RETURN(const ImportOptions settings, FromProto(options));
  FS_ASSIGN_OR_RETURN(const std::optional<Table> nodes, NodeTable(graph));
  FS_ASSIGN_OR_RETURN(ImportedGraph imported, ImportTables(EdgeTable(graph), nodes, settings));
  return Describe(std::move(imported), graph.direction());
}

}  // namespace fairseed
