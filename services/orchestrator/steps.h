// The steps of one job. Each looks its key up in the job store, and calls a worker only if no
// earlier job, or earlier attempt at this one, has finished the same step.
#ifndef FAIRSEED_SERVICES_ORCHESTRATOR_STEPS_H_
#define FAIRSEED_SERVICES_ORCHESTRATOR_STEPS_H_

#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "absl/status/statusor.h"
#include "fairseed/v1/selector_service.pb.h"
#include "fairseed/v1/simulator_service.pb.h"
#include "fairseed/v1/trainer_service.pb.h"
#include "lib/diffusion/tally.h"
#include "lib/storage/job_store.h"
#include "services/common/workspace.h"

namespace grpc {
class Channel;
}

namespace fairseed {

struct Workers {
  std::shared_ptr<grpc::Channel> trainer;
  std::shared_ptr<grpc::Channel> selector;
  std::shared_ptr<grpc::Channel> simulator;
  int shards = 1;  // Calls in flight for one simulation; the channel deals them to the replicas.
};

// Each step fills in its request's `step`. `subject` ends the activity in its progress reports.
struct Steps {
  absl::StatusOr<v1::TrainResponse::Result> Train(v1::TrainRequest request,
                                                  std::string_view subject) const;
  absl::StatusOr<v1::SelectResponse::Result> Select(v1::SelectRequest request,
                                                    std::string_view subject) const;
  // `request` gives the seeds, in any order, the groups and the diffusion.
  absl::StatusOr<v1::Reach> Simulate(v1::SimulateRequest request,
                                     const v1::SimulationOptions& options, uint64_t random_seed,
                                     std::string_view subject) const;

  const Workers& workers;
  Workspace& workspace;
  JobStore& store;
  Scope scope;
  std::stop_token stop;
  std::function<void(v1::Progress)> on_progress;
};

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_ORCHESTRATOR_STEPS_H_
