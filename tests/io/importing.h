// Imports from text in memory.
#ifndef FAIRSEED_TESTS_IO_IMPORTING_H_
#define FAIRSEED_TESTS_IO_IMPORTING_H_

#include <string>
#include <vector>

#include "lib/graph/codec.h"
#include "lib/io/import.h"

namespace fairseed {

inline absl::StatusOr<ImportedGraph> Import(const std::string& edges, const std::string& nodes = "",
                                            const ImportOptions& options = {}) {
  std::vector<InputFile> node_files;
  if (!nodes.empty()) node_files.push_back({"nodes.csv", nodes});
  return ImportFiles({{"edges.csv", edges}}, node_files, options);
}

// For the formats that only a file's name tells apart.
inline absl::StatusOr<ImportedGraph> ImportNamed(const std::string& name, const std::string& edges,
                                                 const ImportOptions& options = {}) {
  return ImportFiles({{name, edges}}, {}, options);
}

inline absl::StatusOr<ImportedGraph> WithLog(
    const std::string& events, const LogOptions& log = {},
    const std::string& edges = "source,target\na,b\nb,c\nc,7\n") {
  return ImportFiles({{"edges.csv", edges}}, {}, {.log = log}, {}, {{{"events.csv", events}}});
}

// The artifact's bytes, or the message of the refusal.
inline std::string Outcome(const absl::StatusOr<ImportedGraph>& imported) {
  return imported.ok() ? EncodeGraph(imported->graph) : imported.status().ToString();
}

// What is learned from: the log without the names and marks that only appends need.
inline EventLog Nameless(EventLog log) {
  log.items.clear();
  log.claimed.clear();
  log.outsider_marks.clear();
  return log;
}
inline std::string Nameless(const Graph& graph) {
  Graph::Parts parts = graph.parts();
  parts.log = Nameless(parts.log);
  parts.waiting.clear();
  return EncodeGraph(Graph(std::move(parts)));
}

// The artifact of tables that must import.
inline std::string Clean(const std::string& edges, const std::string& nodes = "",
                         const ImportOptions& options = {}) {
  return EncodeGraph(Import(edges, nodes, options).value().graph);
}

}  // namespace fairseed

#endif  // FAIRSEED_TESTS_IO_IMPORTING_H_
