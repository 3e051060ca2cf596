// Sends a worker's progress to the orchestrator.
#ifndef FAIRSEED_SERVICES_COMMON_PROGRESS_STREAM_H_
#define FAIRSEED_SERVICES_COMMON_PROGRESS_STREAM_H_

#include <chrono>
#include <string>

#include "fairseed/v1/embedding.pb.h"
#include "grpcpp/support/sync_stream.h"
#include "lib/base/control.h"
#include "lib/base/scheduler.h"

namespace fairseed {

inline v1::Progress ToProto(const Progress& progress) {
  v1::Progress message;
  message.set_activity(progress.phase);
  message.set_done(progress.done);
  message.set_total(progress.total);
  return message;
}

// Passes on the first report of each activity, and otherwise ten a second.
template <typename Response>
class ProgressStream {
 public:
  explicit ProgressStream(grpc::internal::WriterInterface<Response>* writer) : writer_(writer) {}

  void Send(const v1::Progress& progress) {
    YieldCore();  // Training has no other place where it lets another tenant run.
    const auto now = std::chrono::steady_clock::now();
    if (now < next_ && progress.activity() == activity_) return;
    next_ = now + std::chrono::milliseconds(100);
    activity_ = progress.activity();
    Response response;
    *response.mutable_progress() = progress;
    writer_->Write(response);
  }

 private:
  grpc::internal::WriterInterface<Response>* writer_;
  std::chrono::steady_clock::time_point next_;
  std::string activity_;
};

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_COMMON_PROGRESS_STREAM_H_
