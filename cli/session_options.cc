#include "cli/session_options.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "cli/shared_flags.h"

namespace fairseed {

void SessionOptions::Declare(Flags& flags) {
  flags.Heading("Graph");
  flags.Text("--edges", "FILE", edges,
             "The edge table: text, gzip, Parquet, GraphML, or a folder of parts");
  flags.Text("--nodes", "FILE", nodes, "The node table: an id and attributes in each row");
  flags.Field("--direction", import, "direction",
              "What the row \"a, b\" means: a influences b, a follows b, or both ways");
  flags.Field("--source-column", import, "source_column", "If it has no common name");
  flags.Field("--target-column", import, "target_column", "If it has no common name");
  flags.Field("--probability-column", import, "probability_column",
              "The edge table's probabilities (default: the column \"probability\")");
  flags.Field("--id-column", import, "id_column", "The node table's ids");
  flags.Field("--edges-header", import, "edges_header", "Whether the edge table has a header");
  flags.Field("--nodes-header", import, "nodes_header", "Whether the node table has a header");
  flags.Field("--encoding", import, "encoding", "Such as windows-1252 (default: UTF-8)");
  flags.Field("--blank-values", import, "blank_values",
              "Values that mean blank (default: NULL,N/A,#N/A,NaN,unknown,\\N)");
  flags.Field("--skip-edge-lines", import, "skip_edge_lines",
              "Pass over this many lines at the top");
  flags.Field("--skip-node-lines", import, "skip_node_lines",
              "Pass over this many lines at the top");
  const auto ranges = [this](const std::string& text) {
    v1::ImportOptions::Ranges& added = *import.add_ranges();
    std::string cuts;
    if (!SplitPair(text, *added.mutable_attribute(), cuts)) return false;
    for (const std::string_view cut : absl::StrSplit(cuts, absl::ByAnyChar(":,"))) {
      if (!absl::SimpleAtod(cut, added.mutable_cuts()->Add())) return false;
    }
    return true;
  };
  flags.Custom("--ranges", "COLUMN=CUT:CUT", Flags::Values::kRepeated, ranges,
               "Cut a numeric attribute into ranges; each cut begins one");
  DeclareFilter(
      flags, "--keep", [this] { return import.mutable_keep(); },
      "Keep only these people in the graph");
  flags.Heading("Where it runs");
  flags.Text("--server", "ADDRESS", server, "A running orchestrator (default: in this process)");
  flags.Text("--data-dir", "FOLDER", data_dir, "Keep graphs and results here, and reuse them");
  flags.Text("--graph", "NAME", graph, "A stored graph; with --edges, the name to store it under");
  flags.Number("--threads", threads, "Threads for sampling (default: all cores)");
  flags.Exclude("--server", "--data-dir");
}

absl::Status SessionOptions::Check() const {
  if (edges.empty()) {
    if (graph.empty() || (server.empty() && data_dir.empty())) {
      return absl::InvalidArgumentError(
          "give the graph with --edges, or a stored one with --graph and --server or --data-dir");
    }
    if (!nodes.empty() || import.ByteSizeLong() > 0) {
      return absl::InvalidArgumentError(
          "--nodes, --direction and the other flags for reading files need --edges");
    }
  }
  return threads < 0 ? absl::InvalidArgumentError("--threads is negative") : absl::OkStatus();
}

absl::StatusOr<std::vector<std::string>> TableFiles(const std::string& path) {
  std::error_code error;
  if (path.empty()) return std::vector<std::string>();
  if (!std::filesystem::is_directory(path, error)) return std::vector{path};
  // Warehouses leave markers and checksums beside the parts.
  const auto is_hidden = [](const std::string& name) {
    return name.starts_with('.') || name.starts_with('_') || name.ends_with(".crc");
  };
  std::vector<std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator(path)) {
    if (is_hidden(entry.path().filename())) continue;
    if (entry.is_directory()) {
      return absl::InvalidArgumentError(absl::StrCat(
          entry.path().native(), " is a folder; a table's parts must lie side by side"));
    }
    files.push_back(entry.path());
  }
  if (files.empty()) return absl::InvalidArgumentError(absl::StrCat(path, " is an empty folder"));
  std::ranges::sort(files);
  return files;
}

}  // namespace fairseed
