#include "services/trainer/trainer.h"

#include "absl/strings/str_cat.h"
#include "lib/base/status_macros.h"
#include "lib/embedding/train.h"
#include "lib/rpc/call.h"
#include "services/common/convert.h"
#include "services/common/embedding_options.h"
#include "services/common/progress_stream.h"
#include "services/common/versions.h"

namespace fairseed {
namespace {

v1::Progress ToProto(const TrainProgress& progress) {
  v1::Progress message;
  message.set_activity(absl::StrCat("training (", TrainPhaseName(progress.phase), ")"));
  message.set_done(progress.step);
  message.set_total(progress.steps);
  v1::TrainingProgress& training = *message.mutable_training();
  training.set_phase(TrainPhaseName(progress.phase));
  training.set_epoch(progress.epoch);
  training.set_epochs(progress.epochs);
  training.set_rows_per_second(progress.rows_per_second);
  const auto fill = [](v1::TrainingProgress::Term* term, std::string_view name, double value) {
    term->set_name(name);
    term->set_value(value);
  };
  fill(training.add_losses(), "total", progress.losses.total);
  fill(training.add_losses(), "reconstruction", progress.losses.reconstruction);
  fill(training.add_losses(), "edge_attributes", progress.losses.edge_attributes);
  fill(training.add_losses(), "kl", progress.losses.kl);
  fill(training.add_losses(), "l1", progress.losses.l1);
  fill(training.add_losses(), "l2", progress.losses.l2);
  for (const auto& [attribute, distance] : progress.critics) {
    fill(training.add_critic_distances(), attribute, distance);
  }
  return message;
}

}  // namespace

absl::Status Trainer::CheckDevice() const { return ResolveDevice(device_).status(); }

grpc::Status Trainer::Train(grpc::ServerContext* context, const v1::TrainRequest* request,
                            grpc::ServerWriter<v1::TrainResponse>* writer) {
  return Handle(context, [&](const std::stop_token& stop) {
    FS_ASSIGN_OR_RETURN(const Scope scope, ScopeOf(request->step(), kTrainerVersion));
    FS_ASSIGN_OR_RETURN(const auto graph, workspace_.GetGraph(scope));
    FS_ASSIGN_OR_RETURN(TrainOptions options, TrainOptionsFor(*graph, *request));
    if (request->options().device().empty()) options.device = device_;
    ProgressStream stream(writer);
    const TrainControl control{.stop = stop, .on_progress = [&](const TrainProgress& progress) {
                                 stream.Send(ToProto(progress));
                               }};
    FS_ASSIGN_OR_RETURN(const TrainedEmbedding trained, TrainEmbedding(*graph, options, control));
    v1::TrainResponse response;
    FS_ASSIGN_OR_RETURN(*response.mutable_result()->mutable_vectors(),
                        workspace_.artifacts().Put(scope, EncodeNodeVectors(trained.vectors)));
    writer->Write(response);
    return absl::OkStatus();
  });
}

}  // namespace fairseed
