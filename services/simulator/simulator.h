#ifndef FAIRSEED_SERVICES_SIMULATOR_SIMULATOR_H_
#define FAIRSEED_SERVICES_SIMULATOR_SIMULATOR_H_

#include <atomic>
#include <cstdint>

#include "fairseed/v1/simulator_service.grpc.pb.h"
#include "services/common/workspace.h"

namespace fairseed {

class Simulator final : public v1::SimulatorService::Service {
 public:
  static constexpr char kName[] = "fairseed.v1.SimulatorService";

  explicit Simulator(Workspace& workspace) : workspace_(workspace) {}

  grpc::Status Simulate(grpc::ServerContext* context, const v1::SimulateRequest* request,
                        v1::SimulateResponse* response) override;

  int64_t shards_run() const { return shards_run_; }

 private:
  Workspace& workspace_;
  std::atomic<int64_t> shards_run_ = 0;
};

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_SIMULATOR_SIMULATOR_H_
