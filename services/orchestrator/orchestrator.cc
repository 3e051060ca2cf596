#include "services/orchestrator/orchestrator.h"

#include <utility>

#include "lib/base/file.h"
#include "lib/base/guarded.h"
#include "lib/base/periodic.h"
#include "lib/base/reason.h"
#include "lib/base/status_macros.h"
#include "lib/rpc/call.h"
#include "lib/rpc/log.h"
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

absl::StatusOr<std::unique_ptr<Database>> OpenDatabase(const Workspace& workspace,
                                                       const OrchestratorOptions& options) {
  if (!options.database.empty()) return Database::OpenPostgres(options.database);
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
      doorkeeper_(options_.access_file, {.import_locations = options_.import_locations}),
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
  FS_RETURN_IF_ERROR(self->doorkeeper_.Check());
  if (!options.one_command) {
    if (!self->database_->shared()) {  // Then every earlier holder is gone.
      FS_ASSIGN_OR_RETURN(const auto orphans, self->table_.Reap(options.attempts, /*all=*/true));
      std::ranges::for_each(orphans, LogJob);
    }
    const auto sweep = [&janitor = self->janitor_](const std::stop_token& stop) {
      const absl::Status status = Guarded([&] { return janitor.Sweep(stop); });
      if (!status.ok()) Log("sweep postponed", {{"reason", Reason::Of(status)}});
    };
    const absl::Duration period =
        std::clamp(Retention(options) / 10, absl::Milliseconds(100), absl::Minutes(1));
    self->sweeping_ = Every(absl::ToChronoMilliseconds(period), sweep);
  }
  self->runner_.Start();
  return self;
}

grpc::Status Orchestrator::Serve(Context* context, Needs needs, Gate& gate,
                                 const Handler& handler) {
  return Handle(context, [&](const std::stop_token& stop) {
    FS_ASSIGN_OR_RETURN(const Caller caller, doorkeeper_.Identify(BearerToken(*context)));
    if (needs == Needs::kAdmin && !caller.admin)
      return kAdminRequired("this call needs a token of the admin scope");
    // A tenant always leaves some of the short calls' places to the others.
    const size_t share = &gate == &long_calls_ ? caller.max_calls
                         : caller.name.empty() ? gate.capacity()
                                               : gate.capacity() / 4 * 3;
    const Gate::Ticket ticket = gate.Take(1, caller.tenant, share);
    if (ticket) return handler(caller, stop);
    return gate.HasRoom() ? kQuotaExceeded("the tenant may have ", share, " such calls at once")
                          : kOverloaded("the server is busy; try again later");
  });
}

template <typename Reply, typename Answer>
grpc::Status Orchestrator::Serve(Context* context, Needs needs, Gate& gate, Reply* reply,
                                 const Answer& answer) {
  return Serve(context, needs, gate, [&](const Caller& caller, const std::stop_token& stop) {
    FS_ASSIGN_OR_RETURN(*reply, answer(caller, stop));
    return absl::OkStatus();
  });
}

template <typename Request, typename Reply>
grpc::Status Orchestrator::RunBlocking(Context* context, const Request& request, Reply* reply,
                                       Request* (v1::JobRequest::*call)(),
                                       Reply* (v1::JobResult::*answer)()) {
  return Serve(context, Needs::kQuery, long_calls_, reply,
               [&](auto& caller, auto& stop) -> absl::StatusOr<Reply> {
                 v1::JobRequest job;
                 *(job.*call)() = request;
                 FS_ASSIGN_OR_RETURN(v1::JobResult result,
                                     jobs_.Run(caller, std::move(job), stop, TimeLimit(*context)));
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
  return Serve(context, Needs::kAdmin, long_calls_, reply, [&](auto& caller, auto& stop) {
    return MissingLinks(workspace_, caller.tenant, *request, {stop});
  });
}

grpc::Status Orchestrator::ExportEmbedding(Context* context,
                                           const v1::ExportEmbeddingRequest* request,
                                           grpc::ServerWriter<v1::Chunk>* writer) {
  return Serve(context, Needs::kAdmin, long_calls_, [&](auto& caller, auto&) {
    return SendFile(ExportFile(workspace_, caller.tenant, *request), *writer);
  });
}

grpc::Status Orchestrator::DownloadArtifact(Context* context,
                                            const v1::DownloadArtifactRequest* request,
                                            grpc::ServerWriter<v1::Chunk>* writer) {
  return Serve(context, Needs::kAdmin, long_calls_, [&](auto& caller, auto&) {
    return SendFile(ReadArtifact(workspace_, caller.tenant, request->name()), *writer);
  });
}

grpc::Status Orchestrator::UploadGraph(Context* context,
                                       grpc::ServerReader<v1::UploadGraphRequest>* reader,
                                       v1::Graph* reply) {
  return Serve(context, Needs::kAdmin, long_calls_, reply,
               [&](auto& caller, auto& stop) -> absl::StatusOr<v1::Graph> {
                 v1::UploadGraphRequest first;
                 if (!reader->Read(&first) || !first.has_header()) {
                   return absl::InvalidArgumentError("an upload must begin with its header");
                 }
                 FS_ASSIGN_OR_RETURN(const std::string id, GraphId(first.header().name()));
                 const auto read = [&](v1::UploadGraphRequest* next) { return reader->Read(next); };
                 FS_ASSIGN_OR_RETURN(NewGraph graph, ImportUpload(first.header().options(), read,
                                                                  workspace_.memory(), stop));
                 graph.description.set_temporary(first.header().temporary());
                 if (first.header().has_intended_call())
                   FS_RETURN_IF_ERROR(CheckCall(first.header().intended_call(), graph.graph));
                 // To the reader, a stream that broke off looks like one that ended. Only a call
                 // that is still alive can send.
                 reader->SendInitialMetadata();
                 if (context->IsCancelled()) return absl::CancelledError("the upload broke off");
                 return catalog_.Add(caller, id, std::move(graph));
               });
}

grpc::Status Orchestrator::ImportGraph(Context* context, const v1::ImportGraphRequest* request,
                                       v1::Graph* reply) {
  return Serve(context, Needs::kAdmin, long_calls_, reply,
               [&](auto& caller, auto& stop) -> absl::StatusOr<v1::Graph> {
                 FS_ASSIGN_OR_RETURN(const std::string id, GraphId(request->name()));
                 FS_ASSIGN_OR_RETURN(NewGraph graph, ImportStored(*request, caller.import_locations,
                                                                  workspace_.memory(), stop));
                 return catalog_.Add(caller, id, std::move(graph));
               });
}

grpc::Status Orchestrator::GetGraph(Context* context, const v1::GetGraphRequest* request,
                                    v1::Graph* reply) {
  return Serve(context, Needs::kQuery, short_calls_, reply,
               [&](auto& caller, auto&) { return catalog_.Get(caller.tenant, request->name()); });
}

grpc::Status Orchestrator::ListGraphs(Context* context, const v1::ListGraphsRequest* request,
                                      v1::ListGraphsResponse* reply) {
  return Serve(context, Needs::kQuery, short_calls_, reply,
               [&](auto& caller, auto&) { return catalog_.List(caller.tenant, *request); });
}

grpc::Status Orchestrator::DeleteGraph(Context* context, const v1::DeleteGraphRequest* request,
                                       google::protobuf::Empty* /*reply*/) {
  return Serve(context, Needs::kAdmin, short_calls_, [&](auto& caller, auto&) {
    FS_RETURN_IF_ERROR(catalog_.Delete(caller.tenant, *request));
    runner_.Heartbeat();
    return absl::OkStatus();
  });
}

grpc::Status Orchestrator::SubmitJob(Context* context, const v1::SubmitJobRequest* request,
                                     v1::Job* reply) {
  return Serve(context, Needs::kQuery, short_calls_, reply,
               [&](auto& caller, auto& stop) { return jobs_.Submit(caller, *request, stop); });
}

grpc::Status Orchestrator::GetJob(Context* context, const v1::GetJobRequest* request,
                                  v1::Job* reply) {
  return Serve(context, Needs::kQuery, short_calls_, reply,
               [&](auto& caller, auto& stop) { return jobs_.Get(caller, request->name(), stop); });
}

grpc::Status Orchestrator::ListJobs(Context* context, const v1::ListJobsRequest* request,
                                    v1::ListJobsResponse* reply) {
  return Serve(context, Needs::kQuery, short_calls_, reply,
               [&](auto& caller, auto&) { return jobs_.List(caller, *request); });
}

grpc::Status Orchestrator::WatchJob(Context* context, const v1::WatchJobRequest* request,
                                    grpc::ServerWriter<v1::Job>* writer) {
  return Serve(context, Needs::kQuery, watches_, [&](auto& caller, auto& stop) {
    return jobs_.Watch(caller, request->name(), stop,
                       [&](const v1::Job& job) { writer->Write(job); });
  });
}

grpc::Status Orchestrator::CancelJob(Context* context, const v1::CancelJobRequest* request,
                                     v1::Job* reply) {
  return Serve(context, Needs::kQuery, short_calls_, reply, [&](auto& caller, auto& stop) {
    return jobs_.Cancel(caller, request->name(), stop);
  });
}

grpc::Status Orchestrator::DeleteJob(Context* context, const v1::DeleteJobRequest* request,
                                     google::protobuf::Empty* /*reply*/) {
  return Serve(context, Needs::kAdmin, short_calls_,
               [&](auto& caller, auto&) { return jobs_.Delete(caller, request->name()); });
}

}  // namespace fairseed
