// The public service: its handlers find out who calls and whether there is room, and pass the call
// to the catalog or the jobs.
#ifndef FAIRSEED_SERVICES_ORCHESTRATOR_ORCHESTRATOR_H_
#define FAIRSEED_SERVICES_ORCHESTRATOR_ORCHESTRATOR_H_

#include <memory>

#include "fairseed/v1/fairseed_service.grpc.pb.h"
#include "services/orchestrator/catalog.h"
#include "services/orchestrator/janitor.h"
#include "services/orchestrator/jobs.h"

namespace fairseed {

class Orchestrator final : public v1::FairSeedService::Service {
 public:
  static constexpr char kName[] = "fairseed.v1.FairSeedService";

  // Opens the job store, and begins to run its queue.
  static absl::StatusOr<std::unique_ptr<Orchestrator>> Start(Workspace& workspace, Workers workers,
                                                             const OrchestratorOptions& options);

  void Drain(Steps::Clock::time_point deadline) { runner_.Drain(deadline); }

  using Context = grpc::ServerContext;
  grpc::Status FindFairSeeds(Context* context, const v1::FindFairSeedsRequest* request,
                             v1::FindFairSeedsResponse* reply) override;
  grpc::Status EvaluateSeeds(Context* context, const v1::EvaluateSeedsRequest* request,
                             v1::EvaluateSeedsResponse* reply) override;
  grpc::Status CompareMethods(Context* context, const v1::CompareMethodsRequest* request,
                              v1::CompareMethodsResponse* reply) override;
  grpc::Status TrainEmbedding(Context* context, const v1::TrainEmbeddingRequest* request,
                              v1::TrainEmbeddingResponse* reply) override;
  grpc::Status EvaluateEmbedding(Context* context, const v1::EvaluateEmbeddingRequest* request,
                                 v1::EvaluateEmbeddingResponse* reply) override;
  grpc::Status PredictLinks(Context* context, const v1::PredictLinksRequest* request,
                            v1::PredictLinksResponse* reply) override;
  grpc::Status ExportEmbedding(Context* context, const v1::ExportEmbeddingRequest* request,
                               grpc::ServerWriter<v1::Chunk>* writer) override;
  grpc::Status DownloadArtifact(Context* context, const v1::DownloadArtifactRequest* request,
                                grpc::ServerWriter<v1::Chunk>* writer) override;
  grpc::Status UploadGraph(Context* context, grpc::ServerReader<v1::UploadGraphRequest>* reader,
                           v1::Graph* reply) override;
  grpc::Status ImportGraph(Context* context, const v1::ImportGraphRequest* request,
                           v1::Graph* reply) override;
  grpc::Status GetGraph(Context* context, const v1::GetGraphRequest* request,
                        v1::Graph* reply) override;
  grpc::Status ListGraphs(Context* context, const v1::ListGraphsRequest* request,
                          v1::ListGraphsResponse* reply) override;
  grpc::Status DeleteGraph(Context* context, const v1::DeleteGraphRequest* request,
                           google::protobuf::Empty* reply) override;
  grpc::Status SubmitJob(Context* context, const v1::SubmitJobRequest* request,
                         v1::Job* reply) override;
  grpc::Status GetJob(Context* context, const v1::GetJobRequest* request, v1::Job* reply) override;
  grpc::Status ListJobs(Context* context, const v1::ListJobsRequest* request,
                        v1::ListJobsResponse* reply) override;
  grpc::Status WatchJob(Context* context, const v1::WatchJobRequest* request,
                        grpc::ServerWriter<v1::Job>* writer) override;
  grpc::Status CancelJob(Context* context, const v1::CancelJobRequest* request,
                         v1::Job* reply) override;
  grpc::Status DeleteJob(Context* context, const v1::DeleteJobRequest* request,
                         google::protobuf::Empty* reply) override;

 private:
  enum class Needs { kQuery, kAdmin };

  Orchestrator(Workspace& workspace, Workers workers, OrchestratorOptions options,
               std::unique_ptr<Database> database);

  // Every handler goes through one of these two. It holds a place in `gate` while it runs.
  using Handler = std::function<absl::Status(const Caller&, const std::stop_token&)>;
  grpc::Status Serve(Context* context, Needs needs, Gate& gate, const Handler& handler);
  template <typename Reply, typename Answer>
  grpc::Status Serve(Context* context, Needs needs, Gate& gate, Reply* reply, const Answer& answer);

  // Runs `request` as a job, by the fields of JobRequest and JobResult that hold its call.
  template <typename Request, typename Reply>
  grpc::Status RunBlocking(Context* context, const Request& request, Reply* reply,
                           Request* (v1::JobRequest::*call)(), Reply* (v1::JobResult::*answer)());

  const OrchestratorOptions options_;
  Workspace& workspace_;
  Doorkeeper doorkeeper_;
  // Kept apart, so that long calls never leave short ones without a thread.
  Gate long_calls_;
  Gate short_calls_{128};
  Gate watches_{256};
  std::unique_ptr<Database> database_;
  JobTable table_;
  Catalog catalog_;
  JobRunner runner_;
  Jobs jobs_;
  Janitor janitor_;
  std::jthread sweeping_;
};

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_ORCHESTRATOR_ORCHESTRATOR_H_
