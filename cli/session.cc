#include "cli/session.h"

#include <filesystem>
#include <iostream>
#include <random>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "cli/upload.h"
#include "lib/base/status_macros.h"
#include "lib/campaign/requests.h"
#include "lib/storage/graph_table.h"

namespace fairseed {
namespace {

absl::StatusOr<std::string> Receive(grpc::ClientReader<v1::Chunk>& reader) {
  std::string file;
  for (v1::Chunk chunk; reader.Read(&chunk);) file += chunk.data();
  FS_RETURN_IF_ERROR(FromGrpc(reader.Finish(), Connection::kPeer));
  return file;
}

}  // namespace

std::string IdsFileOf(const std::string& matrix) {
  return std::filesystem::path(matrix).replace_extension(".ids.csv");
}

void SessionOptions::Declare(Flags& flags) {
  files.Declare(flags);
  flags.Heading("Graph");
  flags.Text("--graph", "NAME", graph, "A stored graph; with files, the name to store it under");
  connection.Declare(flags);
  flags.Text("--request-id", "TEXT", request_id,
             "A repeat of the command with this id joins the same job");
  flags.Switch("--detach", detach, "Print the job's name, and leave it to the server");
}

absl::Status SessionOptions::Check() const {
  if (!files.given()) {
    if ((graph.empty() && !graph_is_optional) || !connection.is_persistent()) {
      return absl::InvalidArgumentError(
          "give the graph with --edges, or as a log with referrers with --events, or a stored one "
          "with --graph and --server or --data-dir");
    }
    v1::ImportOptions for_graph = files.import;  // Without what also holds for a list of people.
    for_graph.clear_encoding();
    for_graph.clear_date_order();
    if (reads_adoptions) for_graph.clear_keep_events();
    for_graph.clear_blank_values();
    if (!(files.nodes + files.backtest_events).empty() || for_graph.ByteSizeLong() > 0) {
      return absl::InvalidArgumentError(
          "--nodes, --direction and the other flags for reading files need --edges or --events");
    }
  }
  if ((detach || !request_id.empty()) &&
      ((graph.empty() && files.given()) || connection.server.empty())) {
    return absl::InvalidArgumentError("--detach and --request-id need --server and --graph");
  }
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<Session>> Session::Open(const SessionOptions& options,
                                                       v1::JobRequest request,
                                                       const std::stop_token& stop) {
  FS_RETURN_IF_ERROR(options.Check());
  std::unique_ptr<Session> session(new Session(options, std::move(request)));
  FS_ASSIGN_OR_RETURN(session->connection_, Connection::Open(options.connection, stop));
  FS_RETURN_IF_ERROR(session->FindGraph());
  if (!options.vectors.empty()) FS_RETURN_IF_ERROR(session->UploadVectors());
  return session;
}

Session::~Session() {
  if (options_.keeps_graph() || options_.connection.server.empty() || !may_be_stored_) return;
  auto request = Named<v1::DeleteGraphRequest>(name_);
  request.set_force(true);
  const absl::Status status =
      connection_->Call(&Stub::DeleteGraph, request, Connection::OnStop::kFinish).status();
  if (!status.ok() && !absl::IsNotFound(status) && !absl::IsUnauthenticated(status) &&
      !absl::IsPermissionDenied(status)) {
    std::cerr << "fairseed: " << name_
              << " may stay on the server for an hour: " << status.message() << "\n";
  }
}

absl::Status Session::FindGraph() {
  if (options_.graph.empty() && !options_.files.given()) return absl::OkStatus();
  std::random_device entropy;
  name_ = FullName("graphs/", !options_.graph.empty() ? options_.graph
                              : options_.keeps_graph()
                                  ? "command-line"
                                  : absl::StrCat(kOneOffPrefix, entropy(), entropy()));
  std::string graph = name_;
  if (options_.files.given()) {
    auto header = Named<v1::UploadGraphRequest::Header>(name_);
    header.set_temporary(!options_.keeps_graph());
    *header.mutable_intended_call() = request_;
    FS_ASSIGN_OR_RETURN(const v1::Graph stored,
                        options_.files.Upload(*connection_, header, may_be_stored_));
    absl::StrAppend(&graph, "@", stored.version());
  }
  return VisitCall(request_, [&](auto& call, auto) {
    SubjectOf(call).set_graph(graph);
    return absl::OkStatus();
  });
}

absl::Status Session::UploadVectors() {
  using Request = v1::UploadEmbeddingRequest;
  v1::EvaluateEmbeddingRequest& call = *request_.mutable_evaluate_embedding();
  Request header;
  header.mutable_header()->set_graph(call.graph());
  header.mutable_header()->set_encoding(options_.files.import.encoding());
  std::vector<UploadedFile<Request>> files = {{options_.vectors, &Request::mutable_vectors}};
  if (absl::EndsWithIgnoreCase(options_.vectors, ".npy"))
    files.push_back({IdsFileOf(options_.vectors), &Request::mutable_ids});
  bool sent = false;
  FS_ASSIGN_OR_RETURN(const v1::Embedding embedding,
                      UploadFiles(*connection_, &Stub::UploadEmbedding, header, files, sent));
  call.mutable_embedding()->set_stored(embedding.name());
  return absl::OkStatus();
}

absl::StatusOr<v1::Job> Session::Submit() {
  v1::SubmitJobRequest submit;
  *submit.mutable_request() = request_;
  submit.set_request_id(options_.request_id);
  // A job whose name never arrived could not be cancelled.
  return connection_->Call(&Stub::SubmitJob, submit, Connection::OnStop::kFinish);
}

absl::StatusOr<v1::JobResult> Session::Run() {
  FS_ASSIGN_OR_RETURN(const v1::Job submitted, Submit());
  const absl::StatusOr<v1::Job> job = connection_->Await(submitted.name());
  if (!job.ok() && options_.request_id.empty()) {
    const auto cancel = Named<v1::CancelJobRequest>(submitted.name());
    connection_->Call(&Stub::CancelJob, cancel, Connection::OnStop::kFinish).IgnoreError();
  }
  FS_RETURN_IF_ERROR(job.ok() ? ErrorOf(*job) : job.status());
  return job->result();
}

absl::StatusOr<std::string> Session::Download(const std::string& artifact) {
  const auto request = Named<v1::DownloadArtifactRequest>(artifact);
  ClientCall call = connection_->Begin();
  return Receive(*connection_->stub().DownloadArtifact(call.context(), request));
}

absl::StatusOr<std::string> Session::ExportProbabilities(const std::string& name) {
  const auto request = Named<v1::ExportProbabilitiesRequest>(name);
  ClientCall call = connection_->Begin();
  return Receive(*connection_->stub().ExportProbabilities(call.context(), request));
}

absl::StatusOr<std::string> Session::Export(const std::string& embedding,
                                            v1::ExportEmbeddingRequest::Format format) {
  auto request = Named<v1::ExportEmbeddingRequest>(embedding);
  request.set_format(format);
  ClientCall call = connection_->Begin();
  return Receive(*connection_->stub().ExportEmbedding(call.context(), request));
}

}  // namespace fairseed
