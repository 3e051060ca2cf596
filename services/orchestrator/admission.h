// Checks a call before anything is stored or run, and fills in its defaults.
#ifndef FAIRSEED_SERVICES_ORCHESTRATOR_ADMISSION_H_
#define FAIRSEED_SERVICES_ORCHESTRATOR_ADMISSION_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "fairseed/v1/step.pb.h"
#include "services/common/workspace.h"
#include "services/orchestrator/catalog.h"

namespace fairseed {

// Whether Admit would find `request` valid on this graph.
absl::Status CheckCall(v1::JobRequest request, const Graph& graph);

struct Admitted {
  v1::JobRecord record;               // A named graph's version is pinned.
  std::optional<Graph> inline_graph;  // Not stored yet, so the record lacks its digest.
  bool trains = false;
};

// kTooLarge if a step would need more than `worker_memory` bytes.
absl::StatusOr<Admitted> Admit(const std::string& tenant, v1::JobRequest request,
                               size_t worker_memory, Catalog& catalog, Workspace& workspace);

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_ORCHESTRATOR_ADMISSION_H_
