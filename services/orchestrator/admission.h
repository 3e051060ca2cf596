// Checks a call before anything is stored or run, and fills in its defaults.
#ifndef FAIRSEED_SERVICES_ORCHESTRATOR_ADMISSION_H_
#define FAIRSEED_SERVICES_ORCHESTRATOR_ADMISSION_H_

#include <string>

#include "absl/status/statusor.h"
#include "fairseed/v1/step.pb.h"
#include "services/common/workspace.h"
#include "services/orchestrator/catalog.h"

namespace fairseed {

// Whether Admit would accept `request` on this graph.
absl::Status CheckCall(v1::JobRequest request, const Graph& graph);

// Stores the request's graph if it is inline, and pins its version if it is named.
absl::StatusOr<v1::JobRecord> Admit(const std::string& tenant, v1::JobRequest request,
                                    Catalog& catalog, Workspace& workspace);

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_ORCHESTRATOR_ADMISSION_H_
