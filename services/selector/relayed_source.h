// The SampleSource of a selector whose caller, the orchestrator, has the simulators draw for it.
// The selector so needs no address, certificate or retries of its own to use every replica.
#ifndef FAIRSEED_SERVICES_SELECTOR_RELAYED_SOURCE_H_
#define FAIRSEED_SERVICES_SELECTOR_RELAYED_SOURCE_H_

#include <utility>
#include <vector>

#include "fairseed/internal/selector_service.pb.h"
#include "grpcpp/support/sync_stream.h"
#include "services/common/remote_source.h"

namespace fairseed {

using SelectStream = grpc::ServerReaderWriter<internal::SelectResponse, internal::SelectRequest>;

class RelayedSource final : public RemoteSource {
 public:
  // `stream` must outlive this.
  RelayedSource(const SampleSource& local, internal::SimulateRequest request, SelectStream& stream)
      : RemoteSource(local, std::move(request)), stream_(stream) {}

 private:
  absl::StatusOr<std::vector<absl::Cord>> Send(const internal::SimulateRequest& request,
                                               const std::stop_token& stop) const override;

  SelectStream& stream_;
};

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_SELECTOR_RELAYED_SOURCE_H_
