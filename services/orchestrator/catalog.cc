#include "services/orchestrator/catalog.h"

#include <algorithm>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "google/protobuf/util/time_util.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"

namespace fairseed {
namespace {

constexpr std::string_view kPrefix = "graphs/";

absl::StatusOr<v1::Graph> Describe(const GraphRow& row) {
  v1::Graph graph;
  if (!graph.ParseFromString(row.description)) {
    return absl::DataLossError("a graph's record is damaged");
  }
  graph.set_name(absl::StrCat(kPrefix, row.name));
  graph.set_version(row.version);
  graph.set_digest(row.digest);
  *graph.mutable_create_time() = ToProto(row.create_time);
  return graph;
}

}  // namespace

absl::StatusOr<std::string> GraphId(std::string_view name) {
  if (name.starts_with(kPrefix) && IsResourceId(name.substr(kPrefix.size()))) {
    return std::string(name.substr(kPrefix.size()));
  }
  return absl::InvalidArgumentError(absl::StrCat(
      Quoted(name), " is no graph name: it must be graphs/ID, with 1 to 63 of a-z, 0-9 and -"));
}

google::protobuf::Timestamp ToProto(absl::Time time) {
  return google::protobuf::util::TimeUtil::MicrosecondsToTimestamp(absl::ToUnixMicros(time));
}

absl::StatusOr<v1::Graph> Catalog::Add(const std::string& tenant, const std::string& id,
                                       NewGraph graph) {
  const auto hold = HoldGraphs();
  FS_ASSIGN_OR_RETURN(const std::string digest,
                      workspace_.PutGraph(tenant, std::move(graph.graph)));
  FS_ASSIGN_OR_RETURN(
      const GraphRow row,
      store_.AddGraphVersion(tenant, {.name = id,
                                      .digest = digest,
                                      .description = graph.description.SerializeAsString(),
                                      .create_time = absl::Now()}));
  return Describe(row);
}

absl::StatusOr<v1::Graph> Catalog::Get(const std::string& tenant, std::string_view name) {
  const size_t at = name.find('@');
  FS_ASSIGN_OR_RETURN(const std::string id, GraphId(name.substr(0, at)));
  int version = 0;
  if (at != std::string_view::npos &&
      (!absl::SimpleAtoi(name.substr(at + 1), &version) || version < 1)) {
    return absl::InvalidArgumentError(
        absl::StrCat("the version in ", Quoted(name), " is not a number from 1"));
  }
  FS_ASSIGN_OR_RETURN(const auto row, store_.FindGraph(tenant, id, version));
  if (!row) return absl::NotFoundError(absl::StrCat("there is no graph ", Quoted(name)));
  return Describe(*row);
}

absl::StatusOr<v1::ListGraphsResponse> Catalog::List(const std::string& tenant,
                                                     const v1::ListGraphsRequest& request) {
  if (request.page_size() < 0) return absl::InvalidArgumentError("page_size is negative");
  const int size = request.page_size() == 0 ? 100 : std::min(request.page_size(), 1000);
  FS_ASSIGN_OR_RETURN(auto rows, store_.ListGraphs(tenant, request.page_token(), size + 1));
  v1::ListGraphsResponse response;
  if (std::ssize(rows) > size) {
    rows.pop_back();
    response.set_next_page_token(rows.back().name);
  }
  for (const GraphRow& row : rows) {
    FS_ASSIGN_OR_RETURN(*response.add_graphs(), Describe(row));
  }
  return response;
}

absl::Status Catalog::Delete(const std::string& tenant, const v1::DeleteGraphRequest& request) {
  FS_ASSIGN_OR_RETURN(const std::string id, GraphId(request.name()));
  const std::scoped_lock lock(deleting_);
  FS_RETURN_IF_ERROR(Get(tenant, request.name()).status());
  FS_ASSIGN_OR_RETURN(const auto unused, store_.DeleteGraph(tenant, id, request.force()));
  absl::Status status;
  for (const std::string& digest : unused) status.Update(workspace_.Erase({tenant, digest}));
  return status;
}

absl::Status Catalog::DeleteTemporary(const std::string& tenant) {
  v1::ListGraphsRequest page;
  do {
    FS_ASSIGN_OR_RETURN(const v1::ListGraphsResponse listed, List(tenant, page));
    for (const v1::Graph& graph : listed.graphs()) {
      if (!graph.temporary() || graph.version() > 1) continue;
      v1::DeleteGraphRequest request;
      request.set_name(graph.name());
      request.set_force(true);
      FS_RETURN_IF_ERROR(Delete(tenant, request));
    }
    page.set_page_token(listed.next_page_token());
  } while (!page.page_token().empty());
  return absl::OkStatus();
}

}  // namespace fairseed
