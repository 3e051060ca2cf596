#include "cli/session.h"

#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <random>

#include "absl/strings/str_cat.h"
#include "cli/progress_display.h"
#include "lib/base/file.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "lib/io/limits.h"
#include "lib/rpc/client.h"
#include "services/common/service_main.h"
#include "services/embedded/embedded.h"
#include "services/orchestrator/calls.h"

namespace fairseed {
namespace {

namespace fs = std::filesystem;

constexpr char kPeer[] = "the server";

// Removes a folder when it ends.
struct TemporaryFolder {
  std::string path;

  ~TemporaryFolder() {
    std::error_code ignored;
    if (!path.empty()) fs::remove_all(path, ignored);
  }
};

// For calls that clean up after a stop, and so cannot be stopped themselves.
struct BriefCall : ClientCall {
  BriefCall() {
    context()->set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(20));
  }
};

class OrchestratorSession final : public Session {
 public:
  OrchestratorSession(const SessionOptions& options, v1::JobRequest request, std::stop_token stop)
      : options_(options), request_(std::move(request)), stop_(std::move(stop)) {}

  ~OrchestratorSession() override {
    if (options_.keeps_graph() || options_.server.empty() || !may_be_stored_) return;
    v1::DeleteGraphRequest request;
    request.set_name(name_);
    request.set_force(true);
    google::protobuf::Empty nothing;
    const absl::Status status =
        FromGrpc(stub_->DeleteGraph(BriefCall().context(), request, &nothing), kPeer);
    if (!status.ok() && !absl::IsNotFound(status)) {
      std::cerr << "fairseed: " << name_
                << " stays on the server until it restarts: " << status.message() << "\n";
    }
  }

  absl::Status Connect() {
    if (!options_.server.empty()) {
      stub_ = v1::FairSeedService::NewStub(Dial(options_.server, /*repeatable=*/false));
      return absl::OkStatus();
    }
    std::string data_dir = options_.data_dir;
    if (data_dir.empty()) {
      data_dir = fs::temp_directory_path() / "fairseed-XXXXXX";
      if (mkdtemp(data_dir.data()) == nullptr) {
        return absl::ErrnoToStatus(errno, "cannot create a temporary folder");
      }
      temporary_.path = data_dir;
    }
    threads_ = LimitThreads(options_.threads);
    FS_ASSIGN_OR_RETURN(workspace_, Workspace::Open(data_dir, kDefaultCacheMiB));
    FS_ASSIGN_OR_RETURN(services_, Embedded::Start(*workspace_));
    FS_ASSIGN_OR_RETURN(server_, Server::Start("", {services_->orchestrator()}));
    stub_ = v1::FairSeedService::NewStub(server_->InProcessChannel());
    return absl::OkStatus();
  }

  absl::Status FindGraph() {
    std::random_device entropy;
    name_ = !options_.graph.empty()  ? options_.graph
            : options_.keeps_graph() ? "command-line"
                                     : absl::StrCat("one-off-", entropy(), entropy());
    if (!name_.starts_with("graphs/")) name_.insert(0, "graphs/");
    std::string graph = name_;
    if (!options_.edges.empty()) {
      FS_ASSIGN_OR_RETURN(const int version, Upload());
      absl::StrAppend(&graph, "@", version);
    }
    return VisitCall(request_, [&](auto& call, auto) {
      SubjectOf(call).set_graph(graph);
      return absl::OkStatus();
    });
  }

  absl::StatusOr<v1::JobResult> Run() override {
    v1::SubmitJobRequest submit;
    *submit.mutable_request() = request_;
    v1::Job job;
    // Not stoppable: a job whose name never arrived could not be cancelled.
    FS_RETURN_IF_ERROR(FromGrpc(stub_->SubmitJob(ClientCall().context(), submit, &job), kPeer));

    v1::WatchJobRequest watch;
    watch.set_name(job.name());
    ClientCall call(stop_);
    ProgressDisplay display;
    const auto reader = stub_->WatchJob(call.context(), watch);
    while (reader->Read(&job)) display.Show(job.progress());
    const absl::Status status = FromGrpc(reader->Finish(), kPeer);
    if (!status.ok()) {
      v1::CancelJobRequest cancel;
      cancel.set_name(watch.name());
      stub_->CancelJob(BriefCall().context(), cancel, &job);
      return stop_.stop_requested() ? absl::CancelledError("interrupted") : status;
    }
    if (job.has_result()) return job.result();
    return absl::Status(static_cast<absl::StatusCode>(job.error().code()), job.error().message());
  }

  absl::StatusOr<std::string> Download(const std::string& artifact) override {
    v1::DownloadArtifactRequest request;
    request.set_name(artifact);
    ClientCall call(stop_);
    return Receive(*stub_->DownloadArtifact(call.context(), request));
  }

  absl::StatusOr<std::string> Export(const std::string& embedding,
                                     v1::ExportEmbeddingRequest::Format format) override {
    v1::ExportEmbeddingRequest request;
    request.set_name(embedding);
    request.set_format(format);
    ClientCall call(stop_);
    return Receive(*stub_->ExportEmbedding(call.context(), request));
  }

  absl::StatusOr<v1::PredictLinksResponse> PredictLinks(
      const v1::PredictLinksRequest& request) override {
    v1::PredictLinksResponse response;
    FS_RETURN_IF_ERROR(
        FromGrpc(stub_->PredictLinks(ClientCall(stop_).context(), request, &response), kPeer));
    return response;
  }

 private:
  static absl::StatusOr<std::string> Receive(grpc::ClientReader<v1::Chunk>& reader) {
    std::string file;
    for (v1::Chunk chunk; reader.Read(&chunk);) file += chunk.data();
    FS_RETURN_IF_ERROR(FromGrpc(reader.Finish(), kPeer));
    return file;
  }

  // Returns the graph's version.
  absl::StatusOr<int> Upload() {
    FS_ASSIGN_OR_RETURN(const auto edge_files, TableFiles(options_.edges));
    FS_ASSIGN_OR_RETURN(const auto node_files, TableFiles(options_.nodes));
    v1::UploadGraphRequest message;
    message.mutable_header()->set_name(name_);
    message.mutable_header()->set_temporary(!options_.keeps_graph());
    *message.mutable_header()->mutable_intended_call() = request_;
    v1::ImportOptions& import = *message.mutable_header()->mutable_options() = options_.import;
    if (import.direction() == v1::DIRECTION_UNSPECIFIED) {
      import.set_direction(v1::DIRECTION_ASSUME_UNDIRECTED);
    }
    ClientCall call(stop_);
    v1::Graph graph;
    ProgressDisplay display;
    const auto writer = stub_->UploadGraph(call.context(), &graph);
    bool open = writer->Write(message);

    const auto send = [&](const std::string& path, v1::UploadGraphRequest::Piece* piece) {
      std::error_code error;
      const uintmax_t size = fs::file_size(path, error);
      if (!error && size > kMaxImportBytes) {
        return absl::InvalidArgumentError(absl::StrCat(
            Printable(path), " is larger than the limit of ", kMaxImportBytes >> 30, " GiB"));
      }
      piece->clear_data();
      piece->set_file(Printable(path));
      open = open && writer->Write(message);  // So that an empty file arrives too.
      int64_t sent = 0;
      return ReadFileInPieces(
          path,
          [&](std::string_view data) {
            display.Show("reading " + piece->file(), sent += std::ssize(data), error ? 0 : size);
            piece->set_data(data);
            return open = open && writer->Write(message);
          },
          stop_);
    };
    absl::Status status;
    for (const std::string& file : edge_files) {
      if (status.ok()) status = send(file, message.mutable_edges());
    }
    for (const std::string& file : node_files) {
      if (status.ok()) status = send(file, message.mutable_nodes());
    }
    if (status.ok()) {
      may_be_stored_ = open;
      display.Show("importing", 0, 0);
      writer->WritesDone();
    } else {
      call.context()->TryCancel();
    }
    status.Update(FromGrpc(writer->Finish(), kPeer));
    FS_RETURN_IF_ERROR(stop_.stop_requested() ? absl::CancelledError("interrupted") : status);
    return graph.version();
  }

  const SessionOptions& options_;
  v1::JobRequest request_;
  std::stop_token stop_;
  std::string name_;
  bool may_be_stored_ = false;

  // In the order in which each needs the one before.
  TemporaryFolder temporary_;
  std::shared_ptr<void> threads_;
  std::unique_ptr<Workspace> workspace_;
  std::unique_ptr<Embedded> services_;
  std::unique_ptr<Server> server_;
  std::unique_ptr<v1::FairSeedService::Stub> stub_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Session>> Session::Open(const SessionOptions& options,
                                                       v1::JobRequest request,
                                                       const std::stop_token& stop) {
  FS_RETURN_IF_ERROR(options.Check());
  auto session = std::make_unique<OrchestratorSession>(options, std::move(request), stop);
  FS_RETURN_IF_ERROR(session->Connect());
  FS_RETURN_IF_ERROR(session->FindGraph());
  return session;
}

}  // namespace fairseed
