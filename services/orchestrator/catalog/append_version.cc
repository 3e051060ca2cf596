// Catalog::AddAppended.
//
// An appended version is stored as a patch: all that has changed since the last version that was
// stored whole. So any version is read from at most two files. Once a patch would take a third of
// its base, the version is stored whole.

#include <utility>

#include "lib/base/reason.h"
#include "lib/base/status_macros.h"
#include "lib/graph/codec.h"
#include "lib/graph/overlay.h"
#include "services/orchestrator/catalog/catalog.h"
#include "services/orchestrator/catalog/erased_people.h"

namespace fairseed {
namespace {

bool ChangesNothing(const Graph::Parts& changes, const Graph& base) {
  return changes.ids.size() == 0 && changes.attributes.size() == base.attributes().size() &&
         changes.edge_columns.size() == base.edge_columns().size() &&
         changes.waiting == base.parts().waiting;
}

// `stored` are the bytes of the version before.
absl::StatusOr<Catalog::Form> FormOf(Graph::Parts changes, const std::string& digest,
                                     std::string_view stored) {
  Patch patch{digest, stored.size(), std::move(changes)};
  if (IsEncodedPatch(stored)) {
    FS_ASSIGN_OR_RETURN(const Patch earlier, DecodePatch(stored));
    patch = {earlier.base, earlier.base_bytes, Overlay(earlier.changes, patch.changes)};
  }
  const size_t most = patch.base_bytes / 3;
  Catalog::Form form{.base = patch.base};
  form.patch = EncodePatch(std::move(patch));
  return form.patch.size() <= most ? form : Catalog::Form();
}

}  // namespace

absl::StatusOr<GraphRow> Catalog::AddAppended(const Caller& caller, const std::string& id,
                                              NewGraph graph, const Destination& to) {
  const v1::Graph& last = to.base_description;
  std::optional<Graph::Parts> changes = ChangesBetween(*to.base, graph.graph);
  if (changes && ChangesNothing(*changes, *to.base)) {
    FS_ASSIGN_OR_RETURN(std::optional<GraphRow> current,
                        table_.Find(caller.tenant, id, last.version()));
    if (!current) return kGraphDeleted("the graph was deleted during the append");
    return *std::move(current);
  }
  Form form;
  if (changes) {
    FS_ASSIGN_OR_RETURN(const std::string stored,
                        workspace_.artifacts().Get({caller.tenant, last.digest()}, last.digest()));
    FS_ASSIGN_OR_RETURN(form, FormOf(*std::move(changes), last.digest(), stored));
  }
  if (to.is_erased) ForgetErased(*graph.description.mutable_import_summary(), to.is_erased);
  GraphRow row{
      .name = id, .version = last.version(), .description = graph.description.SerializeAsString()};
  const auto refer = [&](const Scope& scope, int64_t epoch) {
    row.digest = scope.graph;
    FS_ASSIGN_OR_RETURN(
        row, table_.AddVersion(caller.tenant, row, epoch, caller.max_graphs, to.list_revision));
    return absl::OkStatus();
  };
  const absl::Status status = Store(caller, graph.graph, refer, form);
  if (absl::IsAborted(status))
    return kOverloaded(
        "people were erased during the append, which has changed nothing; try again");
  FS_RETURN_IF_ERROR(status);
  return row;
}

}  // namespace fairseed
