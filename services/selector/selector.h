#ifndef FAIRSEED_SERVICES_SELECTOR_SELECTOR_H_
#define FAIRSEED_SERVICES_SELECTOR_SELECTOR_H_

#include "fairseed/internal/selector_service.grpc.pb.h"
#include "services/common/versions.h"
#include "services/common/worker.h"
#include "services/selector/relayed_source.h"

namespace fairseed {

class Selector final : public internal::SelectorService::Service, public Worker {
 public:
  static constexpr char kName[] = "fairseed.internal.SelectorService";

  explicit Selector(Workspace& workspace, const WorkerOptions& options = {})
      : Worker(workspace, kSelectorVersion, options, 8) {}

  grpc::Status Select(grpc::ServerContext* context, SelectStream* stream) override;
};

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_SELECTOR_SELECTOR_H_
