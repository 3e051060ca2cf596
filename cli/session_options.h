// The flags of every command that works on a graph: where it comes from, and where the work runs.
#ifndef FAIRSEED_CLI_SESSION_OPTIONS_H_
#define FAIRSEED_CLI_SESSION_OPTIONS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/flags.h"
#include "fairseed/v1/graph.pb.h"

namespace fairseed {

struct SessionOptions {
  std::string edges;
  std::string nodes;
  std::string graph;
  v1::ImportOptions import;
  std::string server;
  std::string data_dir;
  int threads = 0;

  void Declare(Flags& flags);
  absl::Status Check() const;

  // Whether the graph stays after the command.
  bool keeps_graph() const { return !graph.empty() || !data_dir.empty(); }
};

// The file at `path`, or a folder's parts in the order of their names; none for an empty path.
absl::StatusOr<std::vector<std::string>> TableFiles(const std::string& path);

}  // namespace fairseed

#endif  // FAIRSEED_CLI_SESSION_OPTIONS_H_
