// Named, versioned graphs. Thread-safe.
#ifndef FAIRSEED_SERVICES_ORCHESTRATOR_CATALOG_H_
#define FAIRSEED_SERVICES_ORCHESTRATOR_CATALOG_H_

#include <shared_mutex>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "fairseed/v1/fairseed_service.pb.h"
#include "lib/storage/job_store.h"
#include "services/common/workspace.h"
#include "services/orchestrator/graph_import.h"

namespace fairseed {

// The ID of "graphs/ID", or INVALID_ARGUMENT.
absl::StatusOr<std::string> GraphId(std::string_view name);

google::protobuf::Timestamp ToProto(absl::Time time);

class Catalog {
 public:
  Catalog(Workspace& workspace, JobStore& store) : workspace_(workspace), store_(store) {}

  absl::StatusOr<v1::Graph> Add(const std::string& tenant, const std::string& id, NewGraph graph);
  // `name` is "graphs/ID" or "graphs/ID@VERSION".
  absl::StatusOr<v1::Graph> Get(const std::string& tenant, std::string_view name);
  absl::StatusOr<v1::ListGraphsResponse> List(const std::string& tenant,
                                              const v1::ListGraphsRequest& request);
  absl::Status Delete(const std::string& tenant, const v1::DeleteGraphRequest& request);

  // Deletes the graphs that were uploaded as temporary. None may have a job that has not ended.
  absl::Status DeleteTemporary(const std::string& tenant);

  // No graph is deleted while the result lives: hold it from finding a graph to recording its job.
  [[nodiscard]] std::shared_lock<std::shared_mutex> HoldGraphs() {
    return std::shared_lock(deleting_);
  }

 private:
  Workspace& workspace_;
  JobStore& store_;
  std::shared_mutex deleting_;
};

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_ORCHESTRATOR_CATALOG_H_
