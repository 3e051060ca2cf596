#include "bench/load.h"

#include "lib/base/file.h"
#include "lib/base/status_macros.h"
#include "lib/graph/generators.h"
#include "lib/io/import.h"
#include "tests/support/files.h"

namespace fairseed {

absl::StatusOr<Graph> LoadGraph(const std::string& name) {
  if (name == "generated") return Generate({.nodes = 100'000}, PowerLawModel{});
  if (name == "million") return Generate({.nodes = 1'000'000}, PowerLawModel{});
  const auto folder = PublicGraphDir(name);
  if (!folder) return absl::NotFoundError("FAIRSEED_DATA has no graph " + name);
  FS_ASSIGN_OR_RETURN(const std::string edges, ReadFile(*folder / "edges.csv"));
  std::vector<InputFile> nodes;
  if (const auto text = ReadFile(*folder / "nodes.csv"); text.ok()) nodes.push_back({name, *text});
  const ImportOptions options{.direction = name == "antelope-valley" || name.ends_with("/truth")
                                               ? Direction::kInfluences
                                               : Direction::kUndirected};
  FS_ASSIGN_OR_RETURN(ImportedGraph imported, ImportFiles({{name, edges}}, nodes, options));
  const Graph& graph = imported.graph;
  if (!graph.attributes().empty()) return std::move(imported.graph);
  Attribute group{
      .name = "group", .values = {"A", "B"}, .codes = std::vector<int32_t>(graph.num_nodes(), 1)};
  std::fill_n(group.codes.begin(), graph.num_nodes() * 3 / 10, 0);
  return Graph({.ids = graph.ids(),
                .directed = graph.directed(),
                .out = graph.out(),
                .attributes = {group}});
}

}  // namespace fairseed
