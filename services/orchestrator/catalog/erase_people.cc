// Catalog::ErasePeople.
//
// The graph without the people is stored first. Then one transaction drops every version and job
// that holds them and adds that graph, which leaves the old scopes due for erasure (graph_table.h).
// So after a crash either nothing has changed, or the janitor erases what is left.

#include <algorithm>
#include <array>
#include <limits>
#include <set>

#include "absl/strings/match.h"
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
constexpr char kListToErase[] = "people to erase";

// Finds what holds some ids, among one name's versions and jobs.
class Tracer {
 public:
  Tracer(Workspace& workspace, GraphTable& table, std::vector<std::string> ids)
      : workspace_(workspace), table_(table), ids_(std::move(ids)) {
    for (const std::string& id : ids_) missing_.insert(LooseId(id));
    wanted_ = missing_;
  }

  absl::Status Trace(const std::string& tenant, const std::vector<GraphRow>& versions) {
    const std::string& name = versions[0].name;
    FS_ASSIGN_OR_RETURN(const std::vector<Scope> of_jobs, table_.ScopesOfJobs(tenant, name));
    std::set<Scope> scopes(of_jobs.begin(), of_jobs.end());
    for (const GraphRow& version : versions) scopes.insert({tenant, version.digest});
    for (const Scope& scope : scopes) FS_RETURN_IF_ERROR(TraceGraph(scope));
    if (!missing_.empty()) FS_RETURN_IF_ERROR(near_miss_);
    for (const Scope& scope : scopes) FS_RETURN_IF_ERROR(TraceJobs(scope, name));
    for (const GraphRow& version : versions) {
      v1::Graph description;
      if (!description.ParseFromString(version.description) || !Names(description)) continue;
      ForgetPeople(description);
      purging.descriptions[version.version] = description.SerializeAsString();
    }
    return absl::OkStatus();
  }

  size_t found() const { return wanted_.size() - missing_.size(); }
  size_t not_found() const { return missing_.size(); }

  GraphTable::Purging purging;
  std::vector<std::pair<Scope, std::string>> results;  // Of purging.jobs.

 private:
  // A graph that is lost may have held anyone.
  absl::Status TraceGraph(const Scope& scope) {
    const absl::StatusOr<Graph> graph = workspace_.LoadGraph(scope, scope.graph);
    if (IsLost(graph.status())) {
      purging.digests.insert(scope.graph);
      return absl::OkStatus();
    }
    FS_RETURN_IF_ERROR(graph.status());
    near_miss_.Update(FindListed(*graph, ids_, kListToErase).status());
    for (const std::optional<NodeId>& node : FindIds(graph->ids(), ids_)) {
      if (!node) continue;
      missing_.erase(LooseId(graph->ids()[*node]));
      purging.digests.insert(scope.graph);
    }
    return absl::OkStatus();
  }

  absl::Status TraceJobs(const Scope& scope, const std::string& name) {
    FS_ASSIGN_OR_RETURN(const auto jobs, table_.JobRecords(scope, name));
    for (const GraphTable::JobRecord& job : jobs) {
      internal::JobRecord record;
      if ((record.ParseFromString(job.record) && !Names(record)) ||
          purging.digests.contains(scope.graph))
        continue;
      purging.jobs.push_back(job.id);
      if (!job.result.empty()) results.emplace_back(scope, job.result);
    }
    return absl::OkStatus();
  }

  // Whether a request's lists of people, or what an import said, name one of the ids.
  bool Names(const google::protobuf::Message& message) {
    const google::protobuf::Reflection& reflection = *message.GetReflection();
    std::vector<const google::protobuf::FieldDescriptor*> fields;
    reflection.ListFields(message, &fields);
    bool names = false;
    for (const auto* field : fields) {
      const bool repeated = field->is_repeated();
      for (int i = 0; i < (repeated ? reflection.FieldSize(message, field) : 1); ++i) {
        if (field->message_type() != nullptr) {
          names |= Names(repeated ? reflection.GetRepeatedMessage(message, field, i)
                                  : reflection.GetMessage(message, field));
        } else if (field->type() == google::protobuf::FieldDescriptor::TYPE_STRING) {
          names |= Names(field->name(), repeated ? reflection.GetRepeatedString(message, field, i)
                                                 : reflection.GetString(message, field));
        }
      }
    }
    return names;
  }

  bool Names(std::string_view field, const std::string& text) {
    constexpr auto kLists =
        std::to_array<std::string_view>({"compare_seeds", "declined", "engaged", "examples",
                                         "exclude", "id", "must_include", "reached", "seeds"});
    if (field == "notes")
      return std::ranges::any_of(
          ids_, [&](const std::string& id) { return absl::StrContains(text, Quoted(id)); });
    if (std::ranges::count(kLists, field) == 0 || !wanted_.contains(LooseId(text))) return false;
    missing_.erase(LooseId(text));
    return true;
  }

  Workspace& workspace_;
  GraphTable& table_;
  const std::vector<std::string> ids_;
  std::set<std::string> wanted_;  // These two by LooseId.
  std::set<std::string> missing_;
  absl::Status near_miss_;
};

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
                      FindListed(*graph, ToVector(request.ids()), kListToErase));
  // For one other graph at a time, and its bytes.
  const Gate::Ticket memory =
      workspace_.memory().Take(std::min(2 * graph->MemoryBytes(), workspace_.memory().capacity()));
  if (!memory) return kOverloaded("the server's memory is in use; try again later");
  Tracer tracer(workspace_, table_, ToVector(request.ids()));
  FS_RETURN_IF_ERROR(tracer.Trace(tenant, versions));

  // Single results go while their rows can still lead a retry to them, and again for a job that has
  // just ended.
  const auto erase_results = [&](const auto& results) {
    for (const auto& [scope, digest] : results)
      FS_RETURN_IF_ERROR(workspace_.artifacts().EraseArtifact(scope, digest));
    return absl::OkStatus();
  };
  FS_RETURN_IF_ERROR(erase_results(tracer.results));
  GraphTable::Purging& purging = tracer.purging;
  GraphTable::Purged purged;
  const auto purge = [&] {
    FS_ASSIGN_OR_RETURN(purged, table_.Purge(tenant, current, purging));
    return absl::OkStatus();
  };
  if (listed.people.empty()) {
    purging.digests.erase(
        current.digest);  // If only a cache has it, it is known to hold none of them.
    FS_RETURN_IF_ERROR(purge());
  } else {
    FS_ASSIGN_OR_RETURN(NewGraph next, Without(*graph, listed.people, current));
    caller.max_graph_bytes = std::numeric_limits<int64_t>::max();  // No quota stands in the way.
    FS_RETURN_IF_ERROR(Store(caller, std::move(next.graph), [&](const Scope& scope, int64_t epoch) {
      purging.next = {
          .name = name, .digest = scope.graph, .description = next.description.SerializeAsString()};
      purging.epoch = epoch;
      return purge();
    }));
  }
  Log("people erased",
      {{"tenant", tenant}, {"by", caller.name}, {"graph", name}, {"people", 1.0 * tracer.found()}});
  for (const std::string& digest : purging.digests) Erase({tenant, digest}).IgnoreError();
  FS_RETURN_IF_ERROR(erase_results(purged.results));

  v1::ErasePeopleResponse response;
  FS_ASSIGN_OR_RETURN(*response.mutable_graph(), Get(tenant, request.name()));
  response.set_erased(tracer.found());
  response.set_not_found(tracer.not_found());
  response.set_deleted_versions(purged.versions);
  response.set_deleted_jobs(purged.jobs);
  for (const std::string& other : purged.other_names) response.add_also_in("graphs/" + other);
  return response;
}

}  // namespace fairseed
