#include "lib/io/import.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "lib/io/edge_table.h"
#include "lib/io/file_reader.h"
#include "lib/io/filter.h"
#include "lib/io/graphml.h"
#include "lib/io/node_columns.h"
#include "lib/io/node_table.h"

namespace fairseed {
namespace {

using ReadPart = std::function<absl::Status(const Table&)>;

// Opens the parts of one table in turn. Later parts may lack the header, and any may be empty.
class Parts {
 public:
  Parts(FileReader& files, HeaderHints hints, ReadPart read)
      : files_(files), hints_(std::move(hints)), read_(std::move(read)) {}

  absl::Status Add(Content content) {
    if (content.kind == Content::Kind::kEmpty) return absl::OkStatus();
    FS_ASSIGN_OR_RETURN(Table part, files_.OpenTable(std::move(content), hints_));
    if (columns_.empty()) {
      Begin(part);
    } else if (part.has_header ? !SameNames(part.columns, columns_)
                               : part.columns.size() != columns_.size()) {
      return absl::InvalidArgumentError(absl::StrCat(part.name, " has the columns ",
                                                     QuotedList(part.columns), ", and ", first_,
                                                     " has ", QuotedList(columns_)));
    }
    part.columns = columns_;
    return read_(part);
  }

  absl::Status AddAll(std::span<InputFile> files) {
    for (InputFile& file : files) {
      FS_ASSIGN_OR_RETURN(Content content, files_.Unpack(std::move(file)));
      FS_RETURN_IF_ERROR(Add(std::move(content)));
    }
    return absl::OkStatus();
  }

  bool empty() const { return columns_.empty(); }

 private:
  static bool SameNames(std::span<const std::string> a, std::span<const std::string> b) {
    return std::ranges::equal(a, b, {}, NameKey, NameKey);
  }

  void Begin(const Table& first) {
    first_ = first.name;
    columns_ = first.columns;
    hints_.later_part = true;
    hints_.delimiter = first.delimiter;
    if (!first.has_header) return;
    hints_.is_header = [known = hints_.is_header, columns = columns_](auto names) {
      return SameNames(names, columns) || known(names);
    };
  }

  FileReader& files_;
  HeaderHints hints_;
  ReadPart read_;
  std::string first_;
  std::vector<std::string> columns_;
};

struct Sources {
  std::string name;  // Of the edge table.
  std::function<absl::Status(const ReadPart&)> edges;
  std::optional<Table> declared_nodes;
  std::function<absl::Status(const GraphBuilder&, const ReadPart&)> nodes;  // May be empty.
};

absl::StatusOr<ImportedGraph> Import(const Sources& sources, const ImportOptions& options,
                                     const Control& control) {
  GraphBuilder builder(options.direction.value_or(Direction::kUndirected));
  IdReader ids(options.blank_values, builder);
  ImportSummary summary;
  EdgeReader edges(options, ids, builder);
  FS_RETURN_IF_ERROR(sources.edges([&](const Table& part) { return edges.Read(part, control); }));
  FS_RETURN_IF_ERROR(edges.Finish(summary));
  if (summary.edge_rows == 0) {
    return absl::InvalidArgumentError(absl::StrCat(sources.name, " is empty: it lists no edges"));
  }
  NodeReader nodes(options, ids, builder);
  if (sources.declared_nodes) {
    FS_RETURN_IF_ERROR(nodes.ReadDeclared(*sources.declared_nodes, control));
  }
  if (sources.nodes) {
    FS_RETURN_IF_ERROR(
        sources.nodes(builder, [&](const Table& part) { return nodes.Read(part, control); }));
  }
  FS_RETURN_IF_ERROR(nodes.Finish(summary));
  std::ranges::move(ids.Notes(), std::back_inserter(summary.notes));
  const auto place = [&](size_t row) { return edges.Place(row); };
  FS_ASSIGN_OR_RETURN(Graph graph, std::move(builder).Build(place, &summary.edges));

  const int64_t both_ways = summary.edges.both_ways;
  if (!options.direction && both_ways > 0 && std::cmp_less(both_ways, graph.num_edges())) {
    return AskForDirection(absl::StrCat(sources.name, " looks directed: it lists ", both_ways,
                                        " of its ", graph.num_edges(),
                                        " pairs both ways and the rest one way"));
  }
  if (!options.keep.empty()) {
    const size_t before = graph.num_nodes();
    FS_ASSIGN_OR_RETURN(graph, KeepMatching(graph, options.keep));
    summary.filtered_out = before - graph.num_nodes();
  }
  return ImportedGraph{std::move(graph), std::move(summary)};
}

absl::StatusOr<ImportedGraph> ImportGraphml(const Graphml& file, Sources sources,
                                            const ImportOptions& given, const Control& control) {
  std::optional<Direction> stated;
  if (file.directed) stated = *file.directed ? Direction::kInfluences : Direction::kUndirected;
  ImportOptions options = given;
  if (!given.direction) options.direction = stated;
  sources.edges = [&](const ReadPart& read) { return read(file.edges); };
  sources.declared_nodes = file.nodes;
  FS_ASSIGN_OR_RETURN(ImportedGraph imported, Import(sources, options, control));
  imported.stated_direction = stated;
  if (file.directed == true && !given.direction) {
    imported.summary.notes.emplace_back(
        "The GraphML file is directed, and each source is taken to influence its target; if it "
        "follows its target, use --direction follows.");
  } else if (file.directed == false && imported.graph.directed()) {
    imported.summary.notes.emplace_back(
        "The GraphML file says that it is undirected, and was read as directed, as asked.");
  }
  return imported;
}

}  // namespace

absl::StatusOr<ImportedGraph> ImportFiles(std::vector<InputFile> edges,
                                          std::vector<InputFile> nodes,
                                          const ImportOptions& options, const Control& control) {
  if (edges.empty()) return absl::InvalidArgumentError("there is no edge table");
  if (edges.size() + nodes.size() > kMaxImportFiles) {
    return absl::InvalidArgumentError(
        absl::StrCat("too many files; the limit is ", kMaxImportFiles));
  }
  if (options.skip_edge_lines < 0 || options.skip_node_lines < 0) {
    return absl::InvalidArgumentError("the number of lines to skip is negative");
  }
  FileReader files(options.encoding, kMaxImportBytes, options.on_unpacked);
  Sources sources{.name = edges.size() == 1 ? Printable(edges[0].name) : "the edge table"};
  if (!nodes.empty()) {
    sources.nodes = [&](const GraphBuilder& builder, const ReadPart& read) {
      const std::string name = nodes.size() == 1 ? Printable(nodes[0].name) : "the node table";
      Parts parts(files, NodeHints(options, builder), read);
      FS_RETURN_IF_ERROR(parts.AddAll(nodes));
      return parts.empty() ? absl::InvalidArgumentError(absl::StrCat(name, " is empty"))
                           : absl::OkStatus();
    };
  }
  FS_ASSIGN_OR_RETURN(Content first, files.Unpack(std::move(edges[0])));
  if (first.kind == Content::Kind::kXml && edges.size() == 1) {
    FS_ASSIGN_OR_RETURN(const Graphml file,
                        OpenGraphml(first.name, std::exchange(first.bytes, {})));
    return ImportGraphml(file, std::move(sources), options, control);
  }
  sources.edges = [&](const ReadPart& read) {
    Parts parts(files, EdgeHints(options), read);
    FS_RETURN_IF_ERROR(parts.Add(std::move(first)));
    return parts.AddAll(std::span(edges).subspan(1));
  };
  return Import(sources, options, control);
}

absl::StatusOr<ImportedGraph> ImportTables(const Table& edges, const std::optional<Table>& nodes,
                                           const ImportOptions& options, const Control& control) {
  Sources sources{.name = edges.name, .edges = [&](const ReadPart& read) { return read(edges); }};
  if (nodes)
    sources.nodes = [&](const GraphBuilder&, const ReadPart& read) { return read(*nodes); };
  return Import(sources, options, control);
}

}  // namespace fairseed
