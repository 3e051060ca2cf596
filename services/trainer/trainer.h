#ifndef FAIRSEED_SERVICES_TRAINER_TRAINER_H_
#define FAIRSEED_SERVICES_TRAINER_TRAINER_H_

#include <functional>
#include <string>
#include <vector>

#include "fairseed/internal/trainer_service.grpc.pb.h"
#include "lib/embedding/embedder.h"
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
  bool test_device_at_start = true;  // By HostTrainer. It loads LibTorch.
  double checkpoint_seconds = 60;
  double linger_seconds = 600;
  bool probe_leakage = false;  // For the metrics. It takes up to a tenth of a run's time.

  // Runs after each failed run of training, to tell a broken device from a bad request.
  std::function<absl::Status()> check_devices = CheckDevicesInUse;
  // If set, it is given the error of a broken device, and the call fails with kWorkerLost so that
  // another replica can take it. It may be called from several threads.
  std::function<void(const absl::Status&)> on_broken_device;
};

// For a server that holds a trainer. Runs kernels on the default device, so that a server with a
// broken GPU never becomes ready, and then calls `serve` with the options for its trainer. If a
// device breaks later, the process sends itself SIGTERM, and so reports NOT_SERVING and drains.
// This then returns the device's error, and a supervisor can start a new process.
absl::Status HostTrainer(TrainerOptions options,
                         const std::function<absl::Status(const TrainerOptions&)>& serve);

class Trainer final : public internal::TrainerService::Service, public Worker {
 public:
  static constexpr char kName[] = "fairseed.internal.TrainerService";

  Trainer(Workspace& workspace, const TrainerOptions& options, const WorkerOptions& worker = {});

  grpc::Status Train(grpc::ServerContext* context, const internal::TrainRequest* request,
                     grpc::ServerWriter<internal::TrainResponse>* writer) override;
  grpc::Status Score(grpc::ServerContext* context, const internal::ScoreRequest* request,
                     grpc::ServerWriter<internal::ScoreResponse>* writer) override;
  grpc::Status Learn(grpc::ServerContext* context, const internal::LearnRequest* request,
                     grpc::ServerWriter<internal::LearnResponse>* writer) override;
  grpc::Status Infer(grpc::ServerContext* context, const internal::InferRequest* request,
                     grpc::ServerWriter<internal::InferResponse>* writer) override;

 private:
  template <typename Request, typename Response, typename Work>
  grpc::Status Run(grpc::ServerContext* context, const Request& request,
                   const internal::TrainRequest* training, grpc::ServerWriter<Response>* writer,
                   const Work& work);

  // `failure`, or the device's own error if that is broken.
  absl::Status Diagnose(const absl::Status& failure) const;

  const TrainerOptions options_;
  RunRegistry registry_;
};

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_TRAINER_TRAINER_H_
