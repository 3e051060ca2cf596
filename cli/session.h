// One command's use of an orchestrator: upload a graph, run a job, clean up.
#ifndef FAIRSEED_CLI_SESSION_H_
#define FAIRSEED_CLI_SESSION_H_

#include <memory>
#include <stop_token>
#include <string>

#include "absl/status/statusor.h"
#include "cli/connection.h"
#include "cli/graph_files.h"

namespace fairseed {

// The flags of every command that runs a job: where its graph comes from, and where it runs.
struct SessionOptions {
  GraphFiles files;
  ConnectionOptions connection;
  std::string graph;
  std::string vectors;  // A file to upload as the stored embedding of a request to score.
  std::string request_id;
  bool detach = false;
  bool reads_adoptions = false;    // From a file, to which --keep-events applies too.
  bool graph_is_optional = false;  // The request names a job that has one.

  void Declare(Flags& flags);
  absl::Status Check() const;

  // Whether the graph stays after the command.
  bool keeps_graph() const {
    return !graph.empty() || !connection.data_dir.empty() || !files.given();
  }
};

// The file with the ids of the rows of a NumPy matrix.
std::string IdsFileOf(const std::string& matrix);

class Session {
 public:
  // Connects, and uploads the graph if it comes in files, unless `request` would be refused on it.
  // `options` must outlive the session.
  static absl::StatusOr<std::unique_ptr<Session>> Open(const SessionOptions& options,
                                                       v1::JobRequest request,
                                                       const std::stop_token& stop);
  // Erases the graph, and all that was computed from it, unless the options ask to keep it.
  ~Session();

  absl::StatusOr<v1::Job> Submit();
  // Submits the request and shows its progress. A stop cancels it, unless the options give it an
  // id.
  absl::StatusOr<v1::JobResult> Run();

  absl::StatusOr<std::string> Download(const std::string& artifact);
  absl::StatusOr<std::string> Export(const std::string& embedding,
                                     v1::ExportEmbeddingRequest::Format format);
  absl::StatusOr<std::string> ExportProbabilities(const std::string& name);
  const Connection& connection() const { return *connection_; }

 private:
  Session(const SessionOptions& options, v1::JobRequest request)
      : options_(options), request_(std::move(request)) {}

  absl::Status FindGraph();
  absl::Status UploadVectors();

  const SessionOptions& options_;
  v1::JobRequest request_;
  std::unique_ptr<Connection> connection_;
  std::string name_;
  bool may_be_stored_ = false;
};

}  // namespace fairseed

#endif  // FAIRSEED_CLI_SESSION_H_
