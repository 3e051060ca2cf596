// Named, versioned graphs. Thread-safe.
#ifndef FAIRSEED_SERVICES_ORCHESTRATOR_CATALOG_CATALOG_H_
#define FAIRSEED_SERVICES_ORCHESTRATOR_CATALOG_CATALOG_H_

#include <functional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "fairseed/v1/fairseed_service.pb.h"
#include "lib/access/access.h"
#include "lib/storage/graph_table.h"
#include "services/common/workspace.h"
#include "services/orchestrator/catalog/graph_import.h"

namespace fairseed {

// The ID of "graphs/ID", or INVALID_ARGUMENT.
absl::StatusOr<std::string> GraphId(std::string_view name);

google::protobuf::Timestamp ToProto(absl::Time time);

// The number of items for a request's page_size.
absl::StatusOr<int> PageSize(int requested);

class Catalog {
 public:
  Catalog(Workspace& workspace, Database& database) : workspace_(workspace), table_(database) {}

  absl::StatusOr<v1::Graph> Add(const Caller& caller, const std::string& id, NewGraph graph);
  // `name` is "graphs/ID" or "graphs/ID@VERSION".
  absl::StatusOr<v1::Graph> Get(const std::string& tenant, std::string_view name);
  absl::StatusOr<v1::ListGraphsResponse> List(const std::string& tenant,
                                              const v1::ListGraphsRequest& request);
  // Once it succeeds the files will be erased: at once, or else by a later Erase.
  absl::Status Delete(const std::string& tenant, const v1::DeleteGraphRequest& request);
  // Likewise. It is in erase_people.cc.
  absl::StatusOr<v1::ErasePeopleResponse> ErasePeople(Caller caller,
                                                      const v1::ErasePeopleRequest& request);

  // Stores a graph, and lets `refer` add what keeps it. If that fails, nothing stays.
  absl::Status Store(const Caller& caller, Graph graph,
                     const std::function<absl::Status(const Scope&, int64_t epoch)>& refer);
  // Does nothing unless the scope is due.
  absl::Status Erase(const Scope& scope);

 private:
  Workspace& workspace_;
  GraphTable table_;
};

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_ORCHESTRATOR_CATALOG_CATALOG_H_
