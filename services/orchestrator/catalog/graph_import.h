// From an upload, files on the server or an inline graph to a graph and its description.
#ifndef FAIRSEED_SERVICES_ORCHESTRATOR_CATALOG_GRAPH_IMPORT_H_
#define FAIRSEED_SERVICES_ORCHESTRATOR_CATALOG_GRAPH_IMPORT_H_

#include <functional>
#include <memory>
#include <stop_token>
#include <string_view>

#include "absl/status/statusor.h"
#include "fairseed/v1/fairseed_service.pb.h"
#include "lib/graph/graph.h"
#include "services/common/gate.h"

namespace fairseed {

// Not stored yet, so the description lacks its name, version, digest and time.
struct NewGraph {
  Graph graph;
  v1::Graph description;
};

using IsErased = std::function<bool(std::string_view id)>;

// What an import must know of the name that it goes to.
struct Destination {
  // Those of a log's people who are not in the graph and are erased do not count as its outsiders.
  // Empty if no one has been erased.
  IsErased is_erased;
  int64_t list_revision = 0;  // Of those.
  // For an append: the current version.
  std::shared_ptr<const Graph> base;
  v1::Graph base_description;
};

// `read` gives the next message after the header, or false at the end.
absl::StatusOr<NewGraph> ImportUpload(
    const v1::ImportOptions& given,
    const std::function<absl::StatusOr<bool>(v1::UploadGraphRequest*)>& read, Gate& memory,
    const std::stop_token& stop, const Destination& to);

absl::StatusOr<NewGraph> ImportStored(const v1::ImportGraphRequest& request,
                                      const std::vector<std::string>& allowed, Gate& memory,
                                      const std::stop_token& stop, const Destination& to);

absl::StatusOr<NewGraph> ImportInline(const v1::InlineGraph& graph, Gate& memory);

// For a `graph` that is a part of the one described. The counts of the import's rows, and what it
// said of single people, stay as they are.
NewGraph WithDescriptionOfPart(Graph graph, v1::Graph whole);

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_ORCHESTRATOR_CATALOG_GRAPH_IMPORT_H_
