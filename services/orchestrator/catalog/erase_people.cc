// Catalog::ErasePeople.
//
// The graph without the people is stored first. Then one transaction drops every version and job
// that holds them and adds that graph, which leaves the old scopes due for erasure (graph_table.h).
// So after a crash either nothing has changed, or the janitor erases what is left.

#include <algorithm>
#include <limits>
#include <set>

#include "absl/strings/match.h"
#include "absl/time/clock.h"
#include "fairseed/internal/step.pb.h"
#include "lib/base/errors.h"
#include "lib/base/reason.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "lib/campaign/convert.h"
#include "lib/campaign/people_lists.h"
#include "lib/graph/names.h"
#include "lib/io/filter.h"
#include "lib/rpc/log.h"
#include "services/orchestrator/catalog/catalog.h"

namespace fairseed {
namespace {

constexpr int kMaxIdsToErase = 100'000;

// Whether a request's lists of people, or what an import said, name one of the ids.
bool NamesAnyOf(const google::protobuf::Message& message, const std::set<std::string>& ids) {
  static const std::set<std::string_view> kLists = {"compare_seeds", "declined", "engaged",
                                                    "examples",      "exclude",  "id",
                                                    "must_include",  "reached",  "seeds"};
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  const auto names = [&](const google::protobuf::FieldDescriptor* field, int i) {
    const bool repeated = field->is_repeated();
    if (field->message_type() != nullptr)
      return NamesAnyOf(repeated ? reflection.GetRepeatedMessage(message, field, i)
                                 : reflection.GetMessage(message, field),
                        ids);
    if (field->type() != google::protobuf::FieldDescriptor::TYPE_STRING) return false;
    const std::string text = repeated ? reflection.GetRepeatedString(message, field, i)
                                      : reflection.GetString(message, field);
    if (field->name() != "notes")
      return kLists.contains(field->name()) && ids.contains(ToNfc(Trim(text)));
    return std::ranges::any_of(
        ids, [&](const std::string& id) { return absl::StrContains(text, Quoted(id)); });
  };
  return std::ranges::any_of(fields, [&](const auto* field) {
    for (int i = 0; i < (field->is_repeated() ? reflection.FieldSize(message, field) : 1); ++i) {
      if (names(field, i)) return true;
    }
    return false;
  });
}

// A record that cannot be read may name anyone.
template <typename Message>
bool RecordNames(const std::string& bytes, const std::set<std::string>& ids) {
  Message message;
  return !message.ParseFromString(bytes) || NamesAnyOf(message, ids);
}

struct Traces {
  std::set<std::string> digests;  // Of the name's graphs that hold the people, or whose records do.
  std::set<std::string> found;    // The ids that one of those graphs holds.
};

absl::StatusOr<Traces> FindTraces(Workspace& workspace, GraphTable& table,
                                  const std::string& tenant, const std::vector<GraphRow>& versions,
                                  const std::set<std::string>& ids) {
  const std::string& name = versions[0].name;
  FS_ASSIGN_OR_RETURN(const std::vector<Scope> of_jobs, table.ScopesOfJobs(tenant, name));
  std::set<Scope> scopes(of_jobs.begin(), of_jobs.end());
  Traces traces;
  for (const GraphRow& version : versions) {
    scopes.insert({tenant, version.digest});
    if (RecordNames<v1::Graph>(version.description, ids)) traces.digests.insert(version.digest);
  }
  const std::vector<std::string> list(ids.begin(), ids.end());
  for (const Scope& scope : scopes) {
    const absl::StatusOr<Graph> graph = workspace.LoadGraph(scope, scope.graph);
    bool holds = IsLost(graph.status());
    if (!holds) {
      FS_RETURN_IF_ERROR(graph.status());
      const std::vector<std::optional<NodeId>> nodes = FindIds(graph->ids(), list);
      for (size_t i = 0; i < list.size(); ++i) {
        if (nodes[i]) traces.found.insert(list[i]);
      }
      holds = std::ranges::any_of(nodes, &std::optional<NodeId>::has_value);
    }
    if (!holds) {
      FS_ASSIGN_OR_RETURN(const auto records, table.JobRecords(scope, name));
      holds = std::ranges::any_of(
          records, [&](auto& record) { return RecordNames<internal::JobRecord>(record, ids); });
    }
    if (holds) traces.digests.insert(scope.graph);
  }
  return traces;
}

absl::StatusOr<NewGraph> Without(const Graph& graph, const std::vector<NodeId>& people,
                                 const GraphRow& row) {
  std::vector<bool> kept(graph.num_nodes(), true);
  for (const NodeId node : people) kept[node] = false;
  Graph rest = Subgraph(graph, kept);
  if (rest.num_arcs() == 0) return InvalidArgument("no edge would be left; delete the whole graph");
  v1::Graph description;
  if (!description.ParseFromString(row.description))
    return absl::DataLossError("a graph's record is damaged");
  return WithDescriptionOfPart(std::move(rest), std::move(description));
}

}  // namespace

absl::StatusOr<v1::ErasePeopleResponse> Catalog::ErasePeople(
    Caller caller, const v1::ErasePeopleRequest& request) {
  FS_ASSIGN_OR_RETURN(const std::string name, GraphId(request.name()));
  if (request.ids().empty() || request.ids_size() > kMaxIdsToErase)
    return InvalidArgument("name 1 to ", kMaxIdsToErase, " people to erase");
  const std::string& tenant = caller.tenant;
  FS_ASSIGN_OR_RETURN(const std::vector<GraphRow> versions, table_.Versions(tenant, name));
  if (versions.empty())
    return absl::NotFoundError(absl::StrCat("there is no graph ", Quoted(request.name())));
  const GraphRow& current = versions.back();
  FS_ASSIGN_OR_RETURN(const auto graph, workspace_.GetGraph({tenant, current.digest}));
  FS_ASSIGN_OR_RETURN(const Listed listed,
                      FindListed(*graph, ToVector(request.ids()), "people to erase"));
  // For one other graph at a time, and its bytes.
  const Gate::Ticket memory =
      workspace_.memory().Take(std::min(2 * graph->MemoryBytes(), workspace_.memory().capacity()));
  if (!memory) return kOverloaded("the server's memory is in use; try again later");
  std::set<std::string> ids;
  for (const std::string& id : request.ids()) ids.insert(ToNfc(Trim(id)));
  FS_ASSIGN_OR_RETURN(const Traces traces, FindTraces(workspace_, table_, tenant, versions, ids));

  GraphTable::Purged purged;
  if (traces.digests.contains(current.digest)) {
    FS_ASSIGN_OR_RETURN(NewGraph next, Without(*graph, listed.people, current));
    const auto replace = [&](const Scope& scope, int64_t epoch) {
      // If only jobs name the people, the graph stays as it is, and all that was computed from it
      // goes.
      if (traces.digests.contains(scope.graph))
        FS_RETURN_IF_ERROR(workspace_.artifacts().Expire(scope, absl::Now() + absl::Hours(24), {}));
      const GraphRow row{
          .name = name, .digest = scope.graph, .description = next.description.SerializeAsString()};
      FS_ASSIGN_OR_RETURN(purged, table_.Purge(tenant, current, traces.digests, row, epoch));
      return absl::OkStatus();
    };
    caller.max_graph_bytes = std::numeric_limits<int64_t>::max();  // No quota stands in the way.
    FS_RETURN_IF_ERROR(Store(caller, std::move(next.graph), replace));
  } else {
    FS_ASSIGN_OR_RETURN(purged, table_.Purge(tenant, current, traces.digests, std::nullopt, 0));
  }
  Log("people erased", {{"tenant", tenant},
                        {"by", caller.name},
                        {"graph", name},
                        {"people", 1.0 * traces.found.size()}});
  for (const std::string& digest : traces.digests) Erase({tenant, digest}).IgnoreError();

  v1::ErasePeopleResponse response;
  FS_ASSIGN_OR_RETURN(*response.mutable_graph(), Get(tenant, request.name()));
  response.set_erased(traces.found.size());
  response.set_not_found(ids.size() - traces.found.size());
  response.set_deleted_versions(purged.versions);
  response.set_deleted_jobs(purged.jobs);
  for (const std::string& other : purged.other_names) response.add_also_in("graphs/" + other);
  return response;
}

}  // namespace fairseed
