#include "services/orchestrator/api/orchestrator.h"

#include <type_traits>
#include <utility>

#include "lib/base/file.h"
#include "lib/base/guarded.h"
#include "lib/base/periodic.h"
#include "lib/base/reason.h"
#include "lib/base/status_macros.h"
#include "lib/rpc/call.h"
#include "lib/rpc/log.h"
#include "services/orchestrator/catalog/embedding_import.h"
#include "services/orchestrator/catalog/stored.h"
#include "services/orchestrator/jobs/admission.h"
#include "services/orchestrator/jobs/column_access.h"

namespace fairseed {
namespace {

// A tenth of the time to the call's deadline is kept for the reply.
Steps::Clock::time_point TimeLimit(const grpc::ServerContext& context) {
  const auto now = std::chrono::system_clock::now();
  if (context.deadline() > now + std::chrono::years(1)) return Steps::Clock::time_point::max();
  return Steps::Clock::now() + (context.deadline() - now) / 10 * 9;
}

absl::Status SendFile(const absl::StatusOr<std::string>& file,
                      grpc::internal::WriterInterface<v1::Chunk>& writer) {
  constexpr size_t kChunkBytes = 1 << 20;
  FS_RETURN_IF_ERROR(file.status());
  for (size_t at = 0; at < file->size(); at += kChunkBytes) {
    v1::Chunk chunk;
    chunk.set_data(std::string_view(*file).substr(at, kChunkBytes));
    if (!writer.Write(chunk)) return absl::CancelledError("the caller has left");
  }
  return absl::OkStatus();
}

// A caller who has stalled would keep its place and its memory from everyone else.
template <typename Reader, typename Message>
bool ReadWithin(std::chrono::milliseconds patience, grpc::ServerContext& context, Reader& reader,
                Message& message) {
  const std::jthread watchdog =
      Every(patience, [&](const std::stop_token&) { context.TryCancel(); });
  return reader.Read(&message);
}

// The messages of an upload, of which the first is its header.
template <typename Message>
struct UploadStream {
  // Reads the next message; false at the end.
  absl::StatusOr<bool> operator()(Message* next) const {
    // gRPC says false both at the end and for a malformed message, but only parsing clears this.
    constexpr int kUntouched = 1'000'000;
    auto& unknown = *Message::GetReflection()->MutableUnknownFields(next);
    unknown.Clear();
    unknown.AddVarint(kUntouched, 0);
    if (ReadWithin(patience, context, reader, *next)) return true;
    const auto& left = Message::GetReflection()->GetUnknownFields(*next);
    if (!left.empty() && left.field(0).number() == kUntouched) return false;
    return absl::InvalidArgumentError("a message of the upload cannot be read");
  }

  absl::StatusOr<typename Message::Header> Header() const {
    Message first;
    FS_ASSIGN_OR_RETURN(const bool begun, (*this)(&first));
    if (begun && first.has_header()) return first.header();
    return absl::InvalidArgumentError("an upload must begin with its header");
  }

  // To the reader, a stream that broke off looks like one that ended. Only a call that is still
  // alive can send.
  absl::Status ConfirmEnd() const {
    reader.SendInitialMetadata();
    return context.IsCancelled() ? absl::CancelledError("the upload broke off") : absl::OkStatus();
  }

  std::chrono::milliseconds patience;
  grpc::ServerContext& context;
  grpc::ServerReader<Message>& reader;
};

absl::StatusOr<std::unique_ptr<Database>> OpenDatabase(const Workspace& workspace,
                                                       const OrchestratorOptions& options) {
  if (!options.database.empty()) return Database::Open(options.database);
  FS_RETURN_IF_ERROR(CreatePrivateFolder(workspace.data_dir()));
  return Database::OpenSqlite(workspace.data_dir() + "/jobs.sqlite");
}

absl::Duration Retention(const OrchestratorOptions& options) {
  return options.retention_days > 0 ? absl::Hours(24 * options.retention_days)
                                    : absl::InfiniteDuration();
}

}  // namespace

Orchestrator::Orchestrator(Workspace& workspace, Workers workers, OrchestratorOptions options,
                           std::unique_ptr<Database> database)
    : options_(std::move(options)),
      workspace_(workspace),
      authenticator_(options_.access_file, {.import_locations = options_.import_locations}),
      long_calls_(options_.calls),
      database_(std::move(database)),
      table_(*database_, absl::Seconds(options_.lease_seconds)),
      catalog_(workspace, *database_),
      runner_(std::move(workers), workspace, *database_, table_, options_),
      jobs_(workspace, table_, catalog_, runner_, options_),
      janitor_(workspace, *database_, table_, catalog_, Retention(options_)) {}

absl::StatusOr<std::unique_ptr<Orchestrator>> Orchestrator::Start(
    Workspace& workspace, Workers workers, const OrchestratorOptions& options) {
  if (options.lease_seconds < 1.5)
    return absl::InvalidArgumentError("--lease must be at least 1.5 seconds");
  if (options.calls > 100 || options.job_threads > 256) {
    return absl::InvalidArgumentError(
        "--calls may be up to 100, and --job-threads up to 256; add orchestrators");
  }
  FS_ASSIGN_OR_RETURN(auto database, OpenDatabase(workspace, options));
  std::unique_ptr<Orchestrator> self(
      new Orchestrator(workspace, std::move(workers), options, std::move(database)));
  FS_RETURN_IF_ERROR(self->authenticator_.Check());
  if (const absl::Status status = self->janitor_.Recover(); !status.ok())
    Log("sweep postponed", {{"reason", Reason::Of(status)}});
  if (!options.one_command) {
    if (!self->database_->shared()) {  // Then every earlier holder is gone.
      FS_ASSIGN_OR_RETURN(const auto orphans,
                          self->table_.Reap(options.attempts, absl::InfiniteFuture()));
      std::ranges::for_each(orphans, LogJob);
    }
    const auto period = absl::ToChronoMilliseconds(
        std::clamp(Retention(options) / 10, absl::Milliseconds(100), absl::Minutes(1)));
    self->sweeping_ =
        std::jthread([&janitor = self->janitor_, period](const std::stop_token& stop) {
          do {
            const absl::Status status = Guarded([&] { return janitor.Sweep(stop); });
            if (!status.ok()) Log("sweep postponed", {{"reason", Reason::Of(status)}});
          } while (Pause(period, stop));
        });
  }
  self->runner_.Start();
  return self;
}

grpc::Status Orchestrator::Serve(Context* context, Needs needs, Gate& gate,
                                 const Handler& handler) {
  return Handle(context, [&](const std::stop_token& stop) {
    FS_ASSIGN_OR_RETURN(const Caller caller, authenticator_.Identify(BearerToken(*context)));
    if (needs == Needs::kAdmin && !caller.admin)
      return kAdminRequired("this call needs a token of the admin scope");
    const size_t share = &gate == &long_calls_ ? caller.max_calls : caller.ShareOf(gate.capacity());
    const Gate::Ticket ticket = gate.Take(1, caller.tenant, share);
    // Imports, exports and link predictions compute in this process, and not at a worker.
    const bool computes = needs == Needs::kAdmin && &gate == &long_calls_;
    const auto scheduler = computes ? workspace_.ShareCores(caller.tenant) : nullptr;
    // An admin's calls reach files by name, and another replica may have died while erasing them.
    if (ticket && needs == Needs::kAdmin) catalog_.FinishErasures(caller.tenant).IgnoreError();
    if (ticket) return handler(caller, stop);
    return gate.HasRoom() ? kQuotaExceeded("the tenant may have ", share, " such calls at once")
                          : kOverloaded("the server is busy; try again later");
  });
}

template <template <typename, typename> typename Call, typename Request, typename Reply,
          typename Answer>
grpc::Status Orchestrator::Serve(Context* context, Needs needs, Gate& gate,
                                 Call<Request, Reply>* call, const Answer& answer) {
  return Serve(context, needs, gate, [&](const Caller& caller, const std::stop_token& stop) {
    Request request;
    if (!ReadWithin(options_.patience, *context, *call, request))
      return absl::InvalidArgumentError("the request cannot be read");
    if constexpr (std::is_same_v<Call<Request, Reply>, Unary<Request, Reply>>) {
      FS_ASSIGN_OR_RETURN(const Reply reply, answer(caller, request, stop));
      call->WriteLast(reply, {});
      return absl::OkStatus();
    } else {
      return answer(caller, request, stop);
    }
  });
}

template <typename Request, typename Reply>
grpc::Status Orchestrator::RunBlocking(Context* context, Unary<Request, Reply>* call,
                                       Request* (v1::JobRequest::*asked)(),
                                       Reply* (v1::JobResult::*answered)()) {
  return Serve(context, Needs::kQuery, long_calls_, call,
               [&](auto& caller, auto& request, auto& stop) -> absl::StatusOr<Reply> {
                 v1::JobRequest job;
                 *(job.*asked)() = std::move(request);
                 FS_ASSIGN_OR_RETURN(v1::JobResult result,
                                     jobs_.Run(caller, std::move(job), stop, TimeLimit(*context)));
                 return std::move(*(result.*answered)());
               });
}

grpc::Status Orchestrator::StreamedFindFairSeeds(
    Context* context, Unary<v1::FindFairSeedsRequest, v1::FindFairSeedsResponse>* call) {
  return RunBlocking(context, call, &v1::JobRequest::mutable_find_fair_seeds,
                     &v1::JobResult::mutable_find_fair_seeds);
}

grpc::Status Orchestrator::StreamedEvaluateSeeds(
    Context* context, Unary<v1::EvaluateSeedsRequest, v1::EvaluateSeedsResponse>* call) {
  return RunBlocking(context, call, &v1::JobRequest::mutable_evaluate_seeds,
                     &v1::JobResult::mutable_evaluate_seeds);
}

grpc::Status Orchestrator::StreamedCompareMethods(
    Context* context, Unary<v1::CompareMethodsRequest, v1::CompareMethodsResponse>* call) {
  return RunBlocking(context, call, &v1::JobRequest::mutable_compare_methods,
                     &v1::JobResult::mutable_compare_methods);
}

grpc::Status Orchestrator::StreamedReviewCampaign(
    Context* context, Unary<v1::ReviewCampaignRequest, v1::ReviewCampaignResponse>* call) {
  return RunBlocking(context, call, &v1::JobRequest::mutable_review_campaign,
                     &v1::JobResult::mutable_review_campaign);
}

grpc::Status Orchestrator::StreamedLearnInfluence(
    Context* context, Unary<v1::LearnInfluenceRequest, v1::LearnInfluenceResponse>* call) {
  return RunBlocking(context, call, &v1::JobRequest::mutable_learn_influence,
                     &v1::JobResult::mutable_learn_influence);
}

grpc::Status Orchestrator::StreamedExportProbabilities(
    Context* context, Streaming<v1::ExportProbabilitiesRequest, v1::Chunk>* call) {
  return Serve(context, Needs::kAdmin, long_calls_, call, [&](auto& caller, auto& request, auto&) {
    return SendFile(ProbabilitiesFile(workspace_, caller.tenant, request.name()), *call);
  });
}

grpc::Status Orchestrator::StreamedTrainEmbedding(
    Context* context, Unary<v1::TrainEmbeddingRequest, v1::TrainEmbeddingResponse>* call) {
  return RunBlocking(context, call, &v1::JobRequest::mutable_train_embedding,
                     &v1::JobResult::mutable_train_embedding);
}

grpc::Status Orchestrator::StreamedEvaluateEmbedding(
    Context* context, Unary<v1::EvaluateEmbeddingRequest, v1::EvaluateEmbeddingResponse>* call) {
  return RunBlocking(context, call, &v1::JobRequest::mutable_evaluate_embedding,
                     &v1::JobResult::mutable_evaluate_embedding);
}

grpc::Status Orchestrator::StreamedPredictLinks(
    Context* context, Unary<v1::PredictLinksRequest, v1::PredictLinksResponse>* call) {
  return Serve(context, Needs::kAdmin, long_calls_, call,
               [&](auto& caller, auto& request, auto& stop) {
                 return MissingLinks(workspace_, caller.tenant, request, {stop});
               });
}

grpc::Status Orchestrator::StreamedExportEmbedding(
    Context* context, Streaming<v1::ExportEmbeddingRequest, v1::Chunk>* call) {
  return Serve(context, Needs::kAdmin, long_calls_, call, [&](auto& caller, auto& request, auto&) {
    return SendFile(ExportFile(workspace_, caller.tenant, request), *call);
  });
}

grpc::Status Orchestrator::StreamedDownloadArtifact(
    Context* context, Streaming<v1::DownloadArtifactRequest, v1::Chunk>* call) {
  return Serve(context, Needs::kAdmin, long_calls_, call, [&](auto& caller, auto& request, auto&) {
    return SendFile(catalog_.Download(caller.tenant, request.name()), *call);
  });
}

grpc::Status Orchestrator::ReceiveGraph(Context* context,
                                        grpc::ServerReader<v1::UploadGraphRequest>* reader,
                                        bool appends, v1::Graph* reply) {
  return Serve(context, Needs::kAdmin, long_calls_, [&](auto& caller, auto& stop) -> absl::Status {
    const UploadStream<v1::UploadGraphRequest> upload{options_.patience, *context, *reader};
    FS_ASSIGN_OR_RETURN(const auto header, upload.Header());
    FS_ASSIGN_OR_RETURN(const std::string id, GraphId(header.name()));
    if (appends && header.temporary())
      return absl::InvalidArgumentError("an append cannot make a graph temporary");
    FS_ASSIGN_OR_RETURN(const Destination to, catalog_.DestinationOf(caller.tenant, id, appends));
    FS_ASSIGN_OR_RETURN(NewGraph graph,
                        ImportUpload(header.options(), upload, workspace_.memory(), stop, to));
    graph.description.set_temporary(header.temporary());
    if (header.has_intended_call())
      FS_RETURN_IF_ERROR(CheckCall(header.intended_call(), graph.graph));
    FS_RETURN_IF_ERROR(upload.ConfirmEnd());
    FS_ASSIGN_OR_RETURN(*reply, catalog_.Add(caller, id, std::move(graph), to));
    // A call that is to follow learns what it needs.
    if (!header.has_intended_call()) runner_.LearnEarly(caller.tenant, *reply, stop);
    return absl::OkStatus();
  });
}

grpc::Status Orchestrator::UploadGraph(Context* context,
                                       grpc::ServerReader<v1::UploadGraphRequest>* reader,
                                       v1::Graph* reply) {
  return ReceiveGraph(context, reader, /*appends=*/false, reply);
}

grpc::Status Orchestrator::AppendGraph(Context* context,
                                       grpc::ServerReader<v1::UploadGraphRequest>* reader,
                                       v1::Graph* reply) {
  return ReceiveGraph(context, reader, /*appends=*/true, reply);
}

grpc::Status Orchestrator::UploadEmbedding(Context* context,
                                           grpc::ServerReader<v1::UploadEmbeddingRequest>* reader,
                                           v1::Embedding* reply) {
  return Serve(context, Needs::kAdmin, long_calls_, [&](auto& caller, auto&) -> absl::Status {
    const UploadStream<v1::UploadEmbeddingRequest> upload{options_.patience, *context, *reader};
    FS_ASSIGN_OR_RETURN(const auto header, upload.Header());
    FS_ASSIGN_OR_RETURN(const v1::Graph graph, catalog_.Get(caller.tenant, header.graph()));
    FS_ASSIGN_OR_RETURN(
        *reply, ImportEmbedding(workspace_, {caller.tenant, graph.digest()}, header.encoding(),
                                upload, [&] { return upload.ConfirmEnd(); }));
    return absl::OkStatus();
  });
}

grpc::Status Orchestrator::StreamedImportGraph(Context* context,
                                               Unary<v1::ImportGraphRequest, v1::Graph>* call) {
  return Serve(context, Needs::kAdmin, long_calls_, call,
               [&](auto& caller, auto& request, auto& stop) -> absl::StatusOr<v1::Graph> {
                 FS_ASSIGN_OR_RETURN(const std::string id, GraphId(request.name()));
                 FS_ASSIGN_OR_RETURN(const Destination to,
                                     catalog_.DestinationOf(caller.tenant, id, request.append()));
                 FS_ASSIGN_OR_RETURN(NewGraph graph, ImportStored(request, caller.import_locations,
                                                                  workspace_.memory(), stop, to));
                 FS_ASSIGN_OR_RETURN(v1::Graph stored,
                                     catalog_.Add(caller, id, std::move(graph), to));
                 runner_.LearnEarly(caller.tenant, stored, stop);
                 return stored;
               });
}

grpc::Status Orchestrator::StreamedGetGraph(Context* context,
                                            Unary<v1::GetGraphRequest, v1::Graph>* call) {
  return Serve(context, Needs::kQuery, short_calls_, call, [&](auto& caller, auto& request, auto&) {
    absl::StatusOr<v1::Graph> graph = catalog_.Get(caller.tenant, request.name());
    if (graph.ok()) ConcealColumns(caller, *graph);
    return graph;
  });
}

grpc::Status Orchestrator::StreamedListGraphs(
    Context* context, Unary<v1::ListGraphsRequest, v1::ListGraphsResponse>* call) {
  return Serve(context, Needs::kQuery, short_calls_, call, [&](auto& caller, auto& request, auto&) {
    absl::StatusOr<v1::ListGraphsResponse> page = catalog_.List(caller.tenant, request);
    if (!page.ok()) return page;
    for (v1::Graph& graph : *page->mutable_graphs()) ConcealColumns(caller, graph);
    return page;
  });
}

grpc::Status Orchestrator::StreamedDeleteGraph(Context* context,
                                               Unary<v1::DeleteGraphRequest, Empty>* call) {
  return Serve(context, Needs::kAdmin, short_calls_, call,
               [&](auto& caller, auto& request, auto&) -> absl::StatusOr<Empty> {
                 FS_RETURN_IF_ERROR(catalog_.Delete(caller.tenant, request));
                 runner_.Heartbeat();
                 return Empty();
               });
}

grpc::Status Orchestrator::StreamedErasePeople(
    Context* context, Unary<v1::ErasePeopleRequest, v1::ErasePeopleResponse>* call) {
  return Serve(context, Needs::kAdmin, long_calls_, call, [&](auto& caller, auto& request, auto&) {
    absl::StatusOr<v1::ErasePeopleResponse> response = catalog_.ErasePeople(caller, request);
    runner_.Heartbeat();
    return response;
  });
}

grpc::Status Orchestrator::StreamedReadmitPeople(
    Context* context, Unary<v1::ReadmitPeopleRequest, v1::ReadmitPeopleResponse>* call) {
  return Serve(context, Needs::kAdmin, long_calls_, call, [&](auto& caller, auto& request, auto&) {
    return catalog_.ReadmitPeople(caller, request);
  });
}

grpc::Status Orchestrator::StreamedSubmitJob(Context* context,
                                             Unary<v1::SubmitJobRequest, v1::Job>* call) {
  return Serve(
      context, Needs::kQuery, short_calls_, call,
      [&](auto& caller, auto& request, auto& stop) { return jobs_.Submit(caller, request, stop); });
}

grpc::Status Orchestrator::StreamedGetJob(Context* context,
                                          Unary<v1::GetJobRequest, v1::Job>* call) {
  return Serve(context, Needs::kQuery, short_calls_, call,
               [&](auto& caller, auto& request, auto& stop) {
                 return jobs_.Get(caller, request.name(), stop);
               });
}

grpc::Status Orchestrator::StreamedListJobs(
    Context* context, Unary<v1::ListJobsRequest, v1::ListJobsResponse>* call) {
  return Serve(context, Needs::kQuery, short_calls_, call,
               [&](auto& caller, auto& request, auto&) { return jobs_.List(caller, request); });
}

grpc::Status Orchestrator::StreamedWatchJob(Context* context,
                                            Streaming<v1::WatchJobRequest, v1::Job>* call) {
  return Serve(context, Needs::kQuery, watches_, call,
               [&](auto& caller, auto& request, auto& stop) {
                 return jobs_.Watch(caller, request.name(), stop,
                                    [&](const v1::Job& job) { call->Write(job); });
               });
}

grpc::Status Orchestrator::StreamedCancelJob(Context* context,
                                             Unary<v1::CancelJobRequest, v1::Job>* call) {
  return Serve(context, Needs::kQuery, short_calls_, call,
               [&](auto& caller, auto& request, auto& stop) {
                 return jobs_.Cancel(caller, request.name(), stop);
               });
}

grpc::Status Orchestrator::StreamedDeleteJob(Context* context,
                                             Unary<v1::DeleteJobRequest, Empty>* call) {
  return Serve(context, Needs::kAdmin, short_calls_, call,
               [&](auto& caller, auto& request, auto&) -> absl::StatusOr<Empty> {
                 FS_RETURN_IF_ERROR(jobs_.Delete(caller, request.name()));
                 return Empty();
               });
}

}  // namespace fairseed
