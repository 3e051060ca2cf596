#ifndef FAIRSEED_SERVICES_TRAINER_TRAINER_H_
#define FAIRSEED_SERVICES_TRAINER_TRAINER_H_

#include <chrono>
#include <string>
#include <utility>

#include "fairseed/v1/trainer_service.grpc.pb.h"
#include "services/common/workspace.h"

namespace fairseed {

inline constexpr char kDefaultDevice[] = "auto";
inline constexpr char kDeviceHelp[] = "Where to train by default: auto, cpu, cuda or cuda:N";

class Trainer final : public v1::TrainerService::Service {
 public:
  static constexpr char kName[] = "fairseed.v1.TrainerService";

  // `device` is for requests that name none.
  Trainer(Workspace& workspace, std::string device,
          std::chrono::milliseconds checkpoint_interval = std::chrono::minutes(1))
      : workspace_(workspace),
        device_(std::move(device)),
        checkpoint_interval_(checkpoint_interval) {}

  // Fails if that device is absent.
  absl::Status CheckDevice() const;

  grpc::Status Train(grpc::ServerContext* context, const v1::TrainRequest* request,
                     grpc::ServerWriter<v1::TrainResponse>* writer) override;
  grpc::Status Score(grpc::ServerContext* context, const v1::ScoreRequest* request,
                     grpc::ServerWriter<v1::ScoreResponse>* writer) override;

 private:
  template <typename Request, typename Response, typename Work>
  grpc::Status Run(grpc::ServerContext* context, const Request& request,
                   grpc::ServerWriter<Response>* writer, const Work& work);

  Workspace& workspace_;
  std::string device_;
  std::chrono::milliseconds checkpoint_interval_;
};

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_TRAINER_TRAINER_H_
