// One inference of groups, from a request to its stored guesses.
#ifndef FAIRSEED_SERVICES_TRAINER_INFERRING_H_
#define FAIRSEED_SERVICES_TRAINER_INFERRING_H_

#include "absl/status/statusor.h"
#include "fairseed/internal/trainer_service.pb.h"
#include "lib/base/control.h"
#include "services/common/worker.h"

namespace fairseed {

absl::StatusOr<internal::InferResponse::Result> InferAndStore(WorkerCall& call,
                                                              const internal::InferRequest& request,
                                                              const Control& control);

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_TRAINER_INFERRING_H_
