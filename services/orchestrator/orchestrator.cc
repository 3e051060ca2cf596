#include "services/orchestrator/orchestrator.h"

#include <utility>

#include "lib/base/status_macros.h"
#include "lib/rpc/call.h"
#include "services/orchestrator/admission.h"
#include "services/orchestrator/stored.h"

namespace fairseed {
namespace {

// A tenth of the time to the call's deadline is kept for the reply.
Steps::Clock::time_point TimeLimit(const grpc::ServerContext& context) {
  const auto now = std::chrono::system_clock::now();
  if (context.deadline() > now + std::chrono::years(1)) return Steps::Clock::time_point::max();
  return Steps::Clock::now() + (context.deadline() - now) / 10 * 9;
}

absl::Status SendFile(const absl::StatusOr<std::string>& file,
                      grpc::ServerWriter<v1::Chunk>& writer) {
  constexpr size_t kChunkBytes = 1 << 20;
  FS_RETURN_IF_ERROR(file.status());
  for (size_t at = 0; at < file->size(); at += kChunkBytes) {
    v1::Chunk chunk;
    chunk.set_data(std::string_view(*file).substr(at, kChunkBytes));
    if (!writer.Write(chunk)) return absl::CancelledError("the caller has left");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Orchestrator::ResumeJobs() {
  FS_RETURN_IF_ERROR(runner_.Resume());
  return catalog_.DeleteTemporary(tenant_);
}

absl::StatusOr<std::unique_ptr<Orchestrator>> Orchestrator::Start(Workspace& workspace,
                                                                  Workers workers) {
  FS_ASSIGN_OR_RETURN(auto store, JobStore::Open(workspace.data_dir() / "jobs.sqlite"));
  return std::unique_ptr<Orchestrator>(
      new Orchestrator(workspace, std::move(workers), std::move(store)));
}

template <typename Request, typename Reply>
grpc::Status Orchestrator::RunBlocking(Context* context, const Request& request, Reply* reply,
                                       Request* (v1::JobRequest::*call)(),
                                       Reply* (v1::JobResult::*answer)()) {
  return Handle(context, reply, [&](auto stop) -> absl::StatusOr<Reply> {
    v1::JobRequest job;
    *(job.*call)() = request;
    FS_ASSIGN_OR_RETURN(v1::JobResult result,
                        runner_.Run(tenant_, std::move(job), stop, TimeLimit(*context)));
    return std::move(*(result.*answer)());
  });
}

grpc::Status Orchestrator::FindFairSeeds(Context* context, const v1::FindFairSeedsRequest* request,
                                         v1::FindFairSeedsResponse* reply) {
  return RunBlocking(context, *request, reply, &v1::JobRequest::mutable_find_fair_seeds,
                     &v1::JobResult::mutable_find_fair_seeds);
}

grpc::Status Orchestrator::EvaluateSeeds(Context* context, const v1::EvaluateSeedsRequest* request,
                                         v1::EvaluateSeedsResponse* reply) {
  return RunBlocking(context, *request, reply, &v1::JobRequest::mutable_evaluate_seeds,
                     &v1::JobResult::mutable_evaluate_seeds);
}

grpc::Status Orchestrator::CompareMethods(Context* context,
                                          const v1::CompareMethodsRequest* request,
                                          v1::CompareMethodsResponse* reply) {
  return RunBlocking(context, *request, reply, &v1::JobRequest::mutable_compare_methods,
                     &v1::JobResult::mutable_compare_methods);
}

grpc::Status Orchestrator::TrainEmbedding(Context* context,
                                          const v1::TrainEmbeddingRequest* request,
                                          v1::TrainEmbeddingResponse* reply) {
  return RunBlocking(context, *request, reply, &v1::JobRequest::mutable_train_embedding,
                     &v1::JobResult::mutable_train_embedding);
}

grpc::Status Orchestrator::EvaluateEmbedding(Context* context,
                                             const v1::EvaluateEmbeddingRequest* request,
                                             v1::EvaluateEmbeddingResponse* reply) {
  return RunBlocking(context, *request, reply, &v1::JobRequest::mutable_evaluate_embedding,
                     &v1::JobResult::mutable_evaluate_embedding);
}

grpc::Status Orchestrator::PredictLinks(Context* context, const v1::PredictLinksRequest* request,
                                        v1::PredictLinksResponse* reply) {
  return Handle(context, reply,
                [&](auto stop) { return MissingLinks(workspace_, tenant_, *request, {stop}); });
}

grpc::Status Orchestrator::ExportEmbedding(Context* context,
                                           const v1::ExportEmbeddingRequest* request,
                                           grpc::ServerWriter<v1::Chunk>* writer) {
  return Handle(context,
                [&](auto) { return SendFile(ExportFile(workspace_, tenant_, *request), *writer); });
}

grpc::Status Orchestrator::DownloadArtifact(Context* context,
                                            const v1::DownloadArtifactRequest* request,
                                            grpc::ServerWriter<v1::Chunk>* writer) {
  return Handle(context, [&](auto) {
    return SendFile(ReadArtifact(workspace_, tenant_, request->name()), *writer);
  });
}

grpc::Status Orchestrator::UploadGraph(Context* context,
                                       grpc::ServerReader<v1::UploadGraphRequest>* reader,
                                       v1::Graph* reply) {
  return Handle(context, reply, [&](auto stop) -> absl::StatusOr<v1::Graph> {
    v1::UploadGraphRequest first;
    if (!reader->Read(&first) || !first.has_header()) {
      return absl::InvalidArgumentError("an upload must begin with its header");
    }
    FS_ASSIGN_OR_RETURN(const std::string id, GraphId(first.header().name()));
    const auto read = [&](v1::UploadGraphRequest* next) { return reader->Read(next); };
    FS_ASSIGN_OR_RETURN(NewGraph graph, ImportUpload(first.header().options(), read, stop));
    graph.description.set_temporary(first.header().temporary());
    if (first.header().has_intended_call())
      FS_RETURN_IF_ERROR(CheckCall(first.header().intended_call(), graph.graph));
    // To the reader, a stream that broke off looks like one that ended. Only a call that is still
    // alive can send.
    reader->SendInitialMetadata();
    if (context->IsCancelled()) return absl::CancelledError("the upload broke off");
    return catalog_.Add(tenant_, id, std::move(graph));
  });
}

grpc::Status Orchestrator::GetGraph(Context* context, const v1::GetGraphRequest* request,
                                    v1::Graph* reply) {
  return Handle(context, reply, [&](auto) { return catalog_.Get(tenant_, request->name()); });
}

grpc::Status Orchestrator::ListGraphs(Context* context, const v1::ListGraphsRequest* request,
                                      v1::ListGraphsResponse* reply) {
  return Handle(context, reply, [&](auto) { return catalog_.List(tenant_, *request); });
}

grpc::Status Orchestrator::DeleteGraph(Context* context, const v1::DeleteGraphRequest* request,
                                       google::protobuf::Empty* /*reply*/) {
  return Handle(context, [&](auto) { return catalog_.Delete(tenant_, *request); });
}

grpc::Status Orchestrator::SubmitJob(Context* context, const v1::SubmitJobRequest* request,
                                     v1::Job* reply) {
  return Handle(context, reply, [&](auto) { return runner_.Submit(tenant_, request->request()); });
}

grpc::Status Orchestrator::GetJob(Context* context, const v1::GetJobRequest* request,
                                  v1::Job* reply) {
  return Handle(context, reply, [&](auto) { return runner_.Get(tenant_, request->name()); });
}

grpc::Status Orchestrator::WatchJob(Context* context, const v1::WatchJobRequest* request,
                                    grpc::ServerWriter<v1::Job>* writer) {
  return Handle(context, [&](auto stop) {
    return runner_.Watch(tenant_, request->name(), stop,
                         [&](const v1::Job& job) { writer->Write(job); });
  });
}

grpc::Status Orchestrator::CancelJob(Context* context, const v1::CancelJobRequest* request,
                                     v1::Job* reply) {
  return Handle(context, reply,
                [&](auto stop) { return runner_.Cancel(tenant_, request->name(), stop); });
}

}  // namespace fairseed
