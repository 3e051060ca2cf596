#ifndef FAIRSEED_SERVICES_TRAINER_TRAINER_H_
#define FAIRSEED_SERVICES_TRAINER_TRAINER_H_

#include <string>
#include <vector>

#include "fairseed/v1/trainer_service.grpc.pb.h"
#include "services/common/service_main.h"
#include "services/common/worker.h"
#include "services/trainer/run_metrics.h"

namespace fairseed {

struct TrainerOptions {
  std::vector<ServiceFlag> Flags() {
    return {{"--device", &device, "Where to train by default: auto, cpu, cuda or cuda:N"},
            {"--checkpoint", &checkpoint_seconds, "Seconds between checkpoints of a run"},
            {"--metrics-linger", &linger_seconds, "Seconds that a run's metrics outlast it"}};
  }

  std::string device = "auto";
  double checkpoint_seconds = 60;
  double linger_seconds = 600;
  bool probe_leakage = false;  // For the metrics. It takes up to a tenth of a run's time.
};

class Trainer final : public v1::TrainerService::Service, public Worker {
 public:
  static constexpr char kName[] = "fairseed.v1.TrainerService";

  Trainer(Workspace& workspace, const TrainerOptions& options, const WorkerOptions& worker = {});

  // Fails if the default device is absent.
  absl::Status CheckDevice() const;

  grpc::Status Train(grpc::ServerContext* context, const v1::TrainRequest* request,
                     grpc::ServerWriter<v1::TrainResponse>* writer) override;
  grpc::Status Score(grpc::ServerContext* context, const v1::ScoreRequest* request,
                     grpc::ServerWriter<v1::ScoreResponse>* writer) override;

 private:
  template <typename Request, typename Response, typename Work>
  grpc::Status Run(grpc::ServerContext* context, const Request& request,
                   const v1::TrainRequest* training, grpc::ServerWriter<Response>* writer,
                   const Work& work);

  const TrainerOptions options_;
  RunBoard board_;
};

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_TRAINER_TRAINER_H_
