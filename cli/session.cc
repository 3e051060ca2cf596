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
  OrchestratorSession(const SessionOptions& options, std::stop_token stop)
      : options_(options), stop_(std::move(stop)) {}

  ~OrchestratorSession() override {
    if (is_kept() || options_.server.empty() || !may_be_stored_) return;
    v1::DeleteGraphRequest request;
    request.set_name(name_);
    request.set_force(true);
    google::protobuf::Empty nothing;
    const absl::Status status =
        FromGrpc(stub_->DeleteGraph(BriefCall().context(), request, &nothing), kPeer);
    if (!status.ok() && !absl::IsNotFound(status)) {
      std::cerr << "fairseed: " << name_ << " stays on the server: " << status.message() << "\n";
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
    name_ = !options_.graph.empty() ? options_.graph
            : is_kept()             ? "command-line"
                                    : absl::StrCat("one-off-", entropy(), entropy());
    if (!name_.starts_with("graphs/")) name_.insert(0, "graphs/");
    graph_ = name_;
    return options_.edges.empty() ? absl::OkStatus() : Upload();
  }

  const std::string& graph() const override { return graph_; }

  absl::StatusOr<v1::JobResult> Run(const v1::JobRequest& request) override {
    v1::SubmitJobRequest submit;
    *submit.mutable_request() = request;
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

 private:
  bool is_kept() const override { return !options_.graph.empty() || !options_.data_dir.empty(); }

  absl::Status Upload() {
    v1::UploadGraphRequest message;
    message.mutable_header()->set_name(name_);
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
      piece->set_file(Printable(path));
      open = open && writer->Write(message);  // So that an empty file arrives too.
      int64_t sent = 0;
      return ReadFileInPieces(path, [&](std::string_view data) {
        display.Show("reading " + piece->file(), sent += std::ssize(data), error ? 0 : size);
        piece->set_data(data);
        return open = open && writer->Write(message);
      });
    };
    absl::Status status = send(options_.edges, message.mutable_edges());
    if (status.ok() && !options_.nodes.empty())
      status = send(options_.nodes, message.mutable_nodes());
    if (status.ok()) {
      may_be_stored_ = open;
      display.Show("importing", 0, 0);
      writer->WritesDone();
    } else {
      call.context()->TryCancel();
    }
    status.Update(FromGrpc(writer->Finish(), kPeer));
    graph_ = absl::StrCat(graph.name(), "@", graph.version());
    return stop_.stop_requested() ? absl::CancelledError("interrupted") : status;
  }

  const SessionOptions& options_;
  std::stop_token stop_;
  std::string name_;
  std::string graph_;  // With its version, if it was uploaded.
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

void SessionOptions::Declare(Flags& flags) {
  flags.Heading("Graph");
  flags.Text("--edges", "FILE", edges, "The edge table: a source and a target in each row");
  flags.Text("--nodes", "FILE", nodes, "The node table: an id and attributes in each row");
  flags.Field("--direction", import, "direction",
              "What the row \"a, b\" means: a influences b, a follows b, or both ways");
  flags.Field("--source-column", import, "source_column", "If it has no common name");
  flags.Field("--target-column", import, "target_column", "If it has no common name");
  flags.Field("--probability-column", import, "probability_column",
              "The edge table's probabilities (default: the column \"probability\")");
  flags.Field("--id-column", import, "id_column", "The node table's ids");
  flags.Field("--edges-header", import, "edges_header", "Whether the edge table has a header");
  flags.Field("--nodes-header", import, "nodes_header", "Whether the node table has a header");
  flags.Field("--encoding", import, "encoding", "Such as windows-1252 (default: UTF-8)");
  flags.Field("--blank-values", import, "blank_values",
              "Values that mean blank (default: NULL,N/A,#N/A,NaN,unknown,\\N)");
  flags.Heading("Where it runs");
  flags.Text("--server", "ADDRESS", server, "A running orchestrator (default: in this process)");
  flags.Text("--data-dir", "FOLDER", data_dir, "Keep graphs and results here, and reuse them");
  flags.Text("--graph", "NAME", graph, "A stored graph; with --edges, the name to store it under");
  flags.Number("--threads", threads, "Threads for sampling (default: all cores)");
  flags.Exclude("--server", "--data-dir");
}

absl::Status SessionOptions::CheckOutput(const std::string& path) const {
  if (path.empty()) return absl::OkStatus();
  std::error_code ignored;
  if (fs::equivalent(path, edges, ignored) || fs::equivalent(path, nodes, ignored)) {
    return absl::InvalidArgumentError(absl::StrCat(path, " is an input; write to another file"));
  }
  return CheckWritable(path);
}

absl::StatusOr<std::unique_ptr<Session>> Session::Open(const SessionOptions& options,
                                                       const std::stop_token& stop) {
  if (options.edges.empty()) {
    if (options.graph.empty() || (options.server.empty() && options.data_dir.empty())) {
      return absl::InvalidArgumentError(
          "give the graph with --edges, or a stored one with --graph and --server or --data-dir");
    }
    if (!options.nodes.empty() || options.import.ByteSizeLong() > 0) {
      return absl::InvalidArgumentError(
          "--nodes, --direction and the other flags for reading files need --edges");
    }
  }
  if (options.threads < 0) return absl::InvalidArgumentError("--threads is negative");
  auto session = std::make_unique<OrchestratorSession>(options, stop);
  FS_RETURN_IF_ERROR(session->Connect());
  FS_RETURN_IF_ERROR(session->FindGraph());
  return session;
}

}  // namespace fairseed
