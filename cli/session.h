// One command's use of an orchestrator, embedded or remote: upload a graph, run a job, clean up.
#ifndef FAIRSEED_CLI_SESSION_H_
#define FAIRSEED_CLI_SESSION_H_

#include <memory>
#include <stop_token>
#include <string>

#include "absl/status/statusor.h"
#include "cli/flags.h"
#include "fairseed/v1/graph.pb.h"
#include "fairseed/v1/job.pb.h"

namespace fairseed {

// The flags of every command that works on a graph.
struct SessionOptions {
  std::string edges;
  std::string nodes;
  std::string graph;
  v1::ImportOptions import;
  std::string server;
  std::string data_dir;
  int threads = 0;

  void Declare(Flags& flags);

  // Fails if `path` cannot be written, or is one of the input files. It may be empty.
  absl::Status CheckOutput(const std::string& path) const;
};

class Session {
 public:
  // Connects, and uploads the graph if it comes in files.
  static absl::StatusOr<std::unique_ptr<Session>> Open(const SessionOptions& options,
                                                       const std::stop_token& stop);
  // Erases the graph, and all that was computed from it, unless the options ask to keep it.
  virtual ~Session() = default;

  // The name for requests.
  virtual const std::string& graph() const = 0;

  // Shows the job's progress, and cancels it if a stop is requested.
  virtual absl::StatusOr<v1::JobResult> Run(const v1::JobRequest& request) = 0;

  // Takes the name of a graph that will not be kept out of a reply.
  template <typename Response>
  void ForgetName(Response& response) const {
    if (is_kept()) return;
    response.mutable_graph()->clear_name();
    response.mutable_graph()->clear_version();
    response.mutable_request()->clear_graph();
  }

 private:
  virtual bool is_kept() const = 0;
};

}  // namespace fairseed

#endif  // FAIRSEED_CLI_SESSION_H_
