// GraphML as an edge table and a node table.
#ifndef FAIRSEED_LIB_IO_GRAPHML_H_
#define FAIRSEED_LIB_IO_GRAPHML_H_

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "lib/io/table.h"

namespace fairseed {

struct Graphml {
  Table edges;  // "source", "target" and the edges' keys.
  Table nodes;  // "id" and the nodes' keys.
  // Not set if the file does not say. Where it mixes both kinds of edge it is directed, and
  // `edges` lists each undirected one both ways.
  std::optional<bool> directed;
};

// `text` is UTF-8. Nested graphs are flattened. No entity is expanded and no other file is opened.
absl::StatusOr<Graphml> OpenGraphml(const std::string& name, std::string_view text);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_IO_GRAPHML_H_
