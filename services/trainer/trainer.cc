#include "services/trainer/trainer.h"

#include "lib/base/status_macros.h"
#include "lib/rpc/call.h"
#include "services/common/convert.h"
#include "services/common/progress_stream.h"
#include "services/common/versions.h"
#include "services/trainer/scoring.h"
#include "services/trainer/training.h"

namespace fairseed {

absl::Status Trainer::CheckDevice() const { return ResolveDevice(device_).status(); }

template <typename Request, typename Response, typename Work>
grpc::Status Trainer::Run(grpc::ServerContext* context, const Request& request,
                          grpc::ServerWriter<Response>* writer, const Work& work) {
  return Handle(context, [&](const std::stop_token& stop) {
    FS_ASSIGN_OR_RETURN(const Scope scope, ScopeOf(request.step(), kTrainerVersion));
    FS_ASSIGN_OR_RETURN(const auto graph, workspace_.GetGraph(scope));
    ProgressStream stream(writer);
    const TrainerCall call{workspace_,
                           scope,
                           *graph,
                           device_,
                           checkpoint_interval_,
                           stop,
                           [&](const v1::Progress& progress) { stream.Send(progress); }};
    Response response;
    FS_ASSIGN_OR_RETURN(*response.mutable_result(), work(call, request));
    writer->Write(response);
    return absl::OkStatus();
  });
}

grpc::Status Trainer::Train(grpc::ServerContext* context, const v1::TrainRequest* request,
                            grpc::ServerWriter<v1::TrainResponse>* writer) {
  return Run(context, *request, writer, TrainAndStore);
}

grpc::Status Trainer::Score(grpc::ServerContext* context, const v1::ScoreRequest* request,
                            grpc::ServerWriter<v1::ScoreResponse>* writer) {
  return Run(context, *request, writer, ScoreTask);
}

}  // namespace fairseed
