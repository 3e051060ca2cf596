// One command's use of an orchestrator, embedded or remote: upload a graph, run a job, clean up.
#ifndef FAIRSEED_CLI_SESSION_H_
#define FAIRSEED_CLI_SESSION_H_

#include <memory>
#include <stop_token>
#include <string>

#include "absl/status/statusor.h"
#include "cli/session_options.h"
#include "fairseed/v1/job.pb.h"

namespace fairseed {

class Session {
 public:
  // Connects, and uploads the graph if it comes in files, unless `request` would be refused on it.
  // `options` must outlive the session.
  static absl::StatusOr<std::unique_ptr<Session>> Open(const SessionOptions& options,
                                                       v1::JobRequest request,
                                                       const std::stop_token& stop);
  // Erases the graph, and all that was computed from it, unless the options ask to keep it.
  virtual ~Session() = default;

  // Runs the request on the graph. Shows its progress, and cancels it if a stop is requested.
  virtual absl::StatusOr<v1::JobResult> Run() = 0;

  virtual absl::StatusOr<std::string> Download(const std::string& artifact) = 0;
  virtual absl::StatusOr<std::string> Export(const std::string& embedding,
                                             v1::ExportEmbeddingRequest::Format format) = 0;
  virtual absl::StatusOr<v1::PredictLinksResponse> PredictLinks(
      const v1::PredictLinksRequest& request) = 0;
};

}  // namespace fairseed

#endif  // FAIRSEED_CLI_SESSION_H_
