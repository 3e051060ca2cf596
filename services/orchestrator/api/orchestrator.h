// The public service: its handlers find out who calls and whether there is room, and pass the call
// to the catalog or the jobs. They are the streamed kind, so that a request is neither read nor
// parsed before that.
#ifndef FAIRSEED_SERVICES_ORCHESTRATOR_API_ORCHESTRATOR_H_
#define FAIRSEED_SERVICES_ORCHESTRATOR_API_ORCHESTRATOR_H_

#include <memory>

#include "fairseed/v1/fairseed_service.grpc.pb.h"
#include "services/orchestrator/catalog/catalog.h"
#include "services/orchestrator/jobs/janitor.h"
#include "services/orchestrator/jobs/jobs.h"

namespace fairseed {

class Orchestrator final : public v1::FairSeedService::StreamedService {
 public:
  static constexpr char kName[] = "fairseed.v1.FairSeedService";

  // Opens the job store, and begins to run its queue.
  static absl::StatusOr<std::unique_ptr<Orchestrator>> Start(Workspace& workspace, Workers workers,
                                                             const OrchestratorOptions& options);

  void Drain(Steps::Clock::time_point deadline) { runner_.Drain(deadline); }

  using Context = grpc::ServerContext;
  using Empty = google::protobuf::Empty;
  template <typename Request, typename Reply>
  using Unary = grpc::ServerUnaryStreamer<Request, Reply>;
  template <typename Request, typename Reply>
  using Streaming = grpc::ServerSplitStreamer<Request, Reply>;

  grpc::Status UploadGraph(Context* context, grpc::ServerReader<v1::UploadGraphRequest>* reader,
                           v1::Graph* reply) override;
  grpc::Status AppendGraph(Context* context, grpc::ServerReader<v1::UploadGraphRequest>* reader,
                           v1::Graph* reply) override;
  grpc::Status UploadEmbedding(Context* context,
                               grpc::ServerReader<v1::UploadEmbeddingRequest>* reader,
                               v1::Embedding* reply) override;
  grpc::Status StreamedFindFairSeeds(
      Context* context, Unary<v1::FindFairSeedsRequest, v1::FindFairSeedsResponse>* call) override;
  grpc::Status StreamedEvaluateSeeds(
      Context* context, Unary<v1::EvaluateSeedsRequest, v1::EvaluateSeedsResponse>* call) override;
  grpc::Status StreamedReviewCampaign(
      Context* context,
      Unary<v1::ReviewCampaignRequest, v1::ReviewCampaignResponse>* call) override;
  grpc::Status StreamedCompareMethods(
      Context* context,
      Unary<v1::CompareMethodsRequest, v1::CompareMethodsResponse>* call) override;
  grpc::Status StreamedLearnInfluence(
      Context* context,
      Unary<v1::LearnInfluenceRequest, v1::LearnInfluenceResponse>* call) override;
  grpc::Status StreamedExportProbabilities(
      Context* context, Streaming<v1::ExportProbabilitiesRequest, v1::Chunk>* call) override;
  grpc::Status StreamedTrainEmbedding(
      Context* context,
      Unary<v1::TrainEmbeddingRequest, v1::TrainEmbeddingResponse>* call) override;
  grpc::Status StreamedEvaluateEmbedding(
      Context* context,
      Unary<v1::EvaluateEmbeddingRequest, v1::EvaluateEmbeddingResponse>* call) override;
  grpc::Status StreamedPredictLinks(
      Context* context, Unary<v1::PredictLinksRequest, v1::PredictLinksResponse>* call) override;
  grpc::Status StreamedExportEmbedding(
      Context* context, Streaming<v1::ExportEmbeddingRequest, v1::Chunk>* call) override;
  grpc::Status StreamedDownloadArtifact(
      Context* context, Streaming<v1::DownloadArtifactRequest, v1::Chunk>* call) override;
  grpc::Status StreamedImportGraph(Context* context,
                                   Unary<v1::ImportGraphRequest, v1::Graph>* call) override;
  grpc::Status StreamedGetGraph(Context* context,
                                Unary<v1::GetGraphRequest, v1::Graph>* call) override;
  grpc::Status StreamedListGraphs(
      Context* context, Unary<v1::ListGraphsRequest, v1::ListGraphsResponse>* call) override;
  grpc::Status StreamedDeleteGraph(Context* context,
                                   Unary<v1::DeleteGraphRequest, Empty>* call) override;
  grpc::Status StreamedErasePeople(
      Context* context, Unary<v1::ErasePeopleRequest, v1::ErasePeopleResponse>* call) override;
  grpc::Status StreamedReadmitPeople(
      Context* context, Unary<v1::ReadmitPeopleRequest, v1::ReadmitPeopleResponse>* call) override;
  grpc::Status StreamedSubmitJob(Context* context,
                                 Unary<v1::SubmitJobRequest, v1::Job>* call) override;
  grpc::Status StreamedGetJob(Context* context, Unary<v1::GetJobRequest, v1::Job>* call) override;
  grpc::Status StreamedListJobs(Context* context,
                                Unary<v1::ListJobsRequest, v1::ListJobsResponse>* call) override;
  grpc::Status StreamedWatchJob(Context* context,
                                Streaming<v1::WatchJobRequest, v1::Job>* call) override;
  grpc::Status StreamedCancelJob(Context* context,
                                 Unary<v1::CancelJobRequest, v1::Job>* call) override;
  grpc::Status StreamedDeleteJob(Context* context,
                                 Unary<v1::DeleteJobRequest, Empty>* call) override;

 private:
  enum class Needs { kQuery, kAdmin };

  Orchestrator(Workspace& workspace, Workers workers, OrchestratorOptions options,
               std::unique_ptr<Database> database);

  // Every handler goes through this. It holds a place in `gate` while it runs.
  using Handler = std::function<absl::Status(const Caller&, const std::stop_token&)>;
  grpc::Status Serve(Context* context, Needs needs, Gate& gate, const Handler& handler);
  // answer(caller, request, stop) returns the reply of a unary call, and the status of another.
  template <template <typename, typename> typename Call, typename Request, typename Reply,
            typename Answer>
  grpc::Status Serve(Context* context, Needs needs, Gate& gate, Call<Request, Reply>* call,
                     const Answer& answer);

  grpc::Status ReceiveGraph(Context* context, grpc::ServerReader<v1::UploadGraphRequest>* reader,
                            bool appends, v1::Graph* reply);

  // Runs the request as a job, by the fields of JobRequest and JobResult that hold its call.
  template <typename Request, typename Reply>
  grpc::Status RunBlocking(Context* context, Unary<Request, Reply>* call,
                           Request* (v1::JobRequest::*asked)(),
                           Reply* (v1::JobResult::*answered)());

  const OrchestratorOptions options_;
  Workspace& workspace_;
  Authenticator authenticator_;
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

#endif  // FAIRSEED_SERVICES_ORCHESTRATOR_API_ORCHESTRATOR_H_
