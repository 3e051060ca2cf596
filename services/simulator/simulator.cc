#include "services/simulator/simulator.h"

#include "lib/base/reason.h"
#include "lib/base/status_macros.h"
#include "lib/rpc/metrics.h"
#include "services/common/remote_source.h"
#include "services/common/resources.h"

namespace fairseed {

grpc::Status Simulator::Simulate(grpc::ServerContext* context,
                                 const internal::SimulateRequest* request,
                                 grpc::ServerWriter<internal::SimulateResponse>* writer) {
  // A simulation has many shards, and the log shows the first.
  const std::string_view event =
      request->begin() == 0 && request->kind_case() == internal::SimulateRequest::KIND_NOT_SET
          ? "simulated"
          : "";
  return Take(context, writer, request->step(), event, [&](WorkerCall& call) {
    FS_RETURN_IF_ERROR(CheckFits(SamplingBytes(*call.graph), call.workspace.memory_bytes()));
    const Gate::Ticket memory = call.Compete(walkers_, WalkerBytes(*call.graph));
    if (!memory) return kOverloaded("the simulator's memory is in use");
    FS_ASSIGN_OR_RETURN(
        const LocalSource source,
        call.workspace.GetSource(call.scope, request->scenario(), request->grouping()));
    FS_ASSIGN_OR_RETURN(const internal::SimulateResult result,
                        AnswerDraw(source, *request, {call.stop}));
    if (result.samples() > 0) {
      const bool reverse = request->estimator() == v1::ESTIMATOR_REVERSE_SAMPLES;
      Count(Counted::kSamples, {{"kind", reverse ? "reverse" : "cascade"}}, result.samples());
    }
    FS_ASSIGN_OR_RETURN(const absl::Cord bytes, Serialize(result));
    return SendInChunks(bytes, [&](std::string chunk, bool last) {
      internal::SimulateResponse response;
      response.set_chunk(std::move(chunk));
      if (!last) return writer->Write(response);
      writer->WriteLast(response, {});
      return true;
    });
  });
}

}  // namespace fairseed
