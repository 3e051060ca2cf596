#include "bench/load.h"

#include "lib/base/file.h"
#include "lib/base/status_macros.h"
#include "lib/graph/generators.h"
#include "lib/io/import.h"
#include "tests/support/files.h"

namespace fairseed {

absl::StatusOr<Graph> LoadGraph(const std::string& name) {
  if (name == "generated") return Generate({.nodes = 100'000}, PowerLawModel{});
  const auto folder = PublicGraphDir(name);
  if (!folder) return absl::NotFoundError("FAIRSEED_DATA has no graph " + name);
  FS_ASSIGN_OR_RETURN(const std::string edges, ReadFile(*folder / "edges.csv"));
  std::vector<InputFile> nodes;
  if (const auto text = ReadFile(*folder / "nodes.csv"); text.ok()) nodes.push_back({name, *text});
  const ImportOptions options{.direction = name == "antelope-valley" ? Direction::kInfluences
                                                                     : Direction::kUndirected};
  FS_ASSIGN_OR_RETURN(ImportedGraph imported, ImportFiles({{name, edges}}, nodes, options));
  return std::move(imported.graph);
}

}  // namespace fairseed
