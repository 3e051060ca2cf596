// Answers a selector who asks for samples (services/selector/relayed_source.h).
#ifndef FAIRSEED_SERVICES_ORCHESTRATOR_STEPS_RELAY_H_
#define FAIRSEED_SERVICES_ORCHESTRATOR_STEPS_RELAY_H_

#include <stop_token>

#include "fairseed/internal/selector_service.pb.h"
#include "grpcpp/support/sync_stream.h"
#include "services/orchestrator/steps/shards.h"

namespace fairseed {

// `draw` is a whole request to a simulator, of the same scenario and grouping as `source`.
// A selector that has gone is no failure here: its call tells.
absl::Status RelayDraw(const ReplicaSource& source, const internal::SimulateRequest& draw,
                       grpc::internal::WriterInterface<internal::SelectRequest>& selector,
                       const std::stop_token& stop);

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_ORCHESTRATOR_STEPS_RELAY_H_
