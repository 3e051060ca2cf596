#include "services/simulator/simulator.h"

#include <algorithm>

#include "lib/base/status_macros.h"
#include "lib/rpc/call.h"
#include "services/common/convert.h"
#include "services/common/versions.h"

namespace fairseed {

grpc::Status Simulator::Simulate(grpc::ServerContext* context, const v1::SimulateRequest* request,
                                 v1::SimulateResponse* response) {
  return Handle(context, response, [&](auto stop) -> absl::StatusOr<v1::SimulateResponse> {
    FS_ASSIGN_OR_RETURN(const Scope scope, ScopeOf(request->step(), kSimulatorVersion));
    const SampleRange range{
        request->estimator() == v1::ESTIMATOR_REVERSE_SAMPLES ? Flow::kReverse : Flow::kForward,
        request->stream(), request->begin(), request->end(), request->by_seed()};
    if (range.begin < 0 || range.end < range.begin || range.end > kMaxCascades) {
      return absl::InvalidArgumentError("the range of samples is out of bounds");
    }
    FS_ASSIGN_OR_RETURN(const auto groups, workspace_.GetGroups(scope, request->grouping()));
    const std::vector<NodeId> seeds = ToVector(request->seeds());
    if ((!seeds.empty() && seeds.back() >= groups->num_nodes()) ||
        std::ranges::adjacent_find(seeds, std::greater_equal()) != seeds.end()) {
      return absl::InvalidArgumentError("the seeds are not ascending nodes of the graph");
    }
    FS_ASSIGN_OR_RETURN(const auto network,
                        workspace_.GetNetwork(scope, request->scenario(), range.flow));
    FS_ASSIGN_OR_RETURN(const Tally tally, RunSamples(*network, *groups, seeds, range, {stop}));
    ++shards_run_;
    return ToProto(tally);
  });
}

}  // namespace fairseed
