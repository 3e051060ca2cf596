#include "cli/job_command.h"

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <set>

#include "absl/strings/strip.h"
#include "lib/base/errors.h"
#include "lib/base/text.h"
#include "lib/report/text.h"
#include "lib/rpc/metrics.h"
#include "lib/storage/location.h"
#include "lib/storage/table_files.h"

namespace fairseed {

void JobCommand::DeclareBasics(Flags& flags, google::protobuf::Message& subject) {
  flags.Field("--group", subject, "group_attributes",
              "Columns of the node table whose values are the groups; numbers if it has no header");
  flags.Field("--random-seed", subject, "random_seed",
              "Equal seeds give equal results (default: 1)");
  flags.Switch("--json", json_, "Print the reply as JSON, and nothing else");
  flags.Text("--report", "FILE", report_, "Write an HTML report to pass on");
  flags.Text("--json-output", "FILE", json_output_, "Write the reply as JSON");
  flags.Text("--push-metrics", "URL", pushgateway_,
             "At the end, send this run's metrics to a Pushgateway");
  flags.Text("--push-as", "NAME", instance_, "Their instance label (default: batch)");
}

absl::Status JobCommand::RunJob(
    std::vector<std::string> outputs, std::vector<std::string> inputs, const std::stop_token& stop,
    const std::function<absl::Status(Session&, const v1::JobResult&)>& finish) {
  outputs.insert(outputs.end(), {report_, json_output_});
  std::erase(outputs, "");
  if (session_.detach && !outputs.empty())
    return InvalidArgument(
        "--detach writes no file; give it a --request-id, and later repeat the command with that "
        "id and without --detach");
  if (!pushgateway_.empty() && !session_.connection.server.empty()) {
    return InvalidArgument(
        "with --server, the services have the metrics; leave out --push-metrics");
  }
  FS_RETURN_IF_ERROR(CheckOutputs(outputs, std::move(inputs)));
  session_.connection.probe_leakage = !pushgateway_.empty();
  FS_ASSIGN_OR_RETURN(const auto session, Session::Open(session_, job_, stop));
  if (session_.detach) {
    FS_ASSIGN_OR_RETURN(v1::Job job, session->Submit());
    UseFlags(job);  // A repeated request may find its job ended.
    std::cout << (json_ ? ToJson(job) : job.name() + "\n");
    return absl::OkStatus();
  }
  const absl::StatusOr<v1::JobResult> result = session->Run();
  if (!pushgateway_.empty()) {  // The result counts for more than its metrics.
    const absl::Status pushed = PushMetrics(pushgateway_, instance_.empty() ? "batch" : instance_);
    if (!pushed.ok()) std::cerr << "fairseed: no metrics were pushed: " << pushed.message() << "\n";
  }
  return result.ok() ? finish(*session, *result) : result.status();
}

absl::Status JobCommand::CheckOutputs(const std::vector<std::string>& outputs,
                                      std::vector<std::string> inputs) const {
  namespace fs = std::filesystem;
  const GraphFiles& graph = session_.files;
  for (const std::string& table : graph.Tables()) {
    FS_ASSIGN_OR_RETURN(const auto files, TableFiles(table));
    inputs.insert(inputs.end(), files.begin(), files.end());
  }
  std::set<fs::path> written;
  for (const std::string& output : outputs) {
    std::error_code ignored;
    for (const std::string& input : inputs) {
      if (output == input || fs::equivalent(output, input, ignored))
        return InvalidArgument(Printable(output), " is an input; write to another file");
    }
    const auto holds_output = [&](std::string_view table) {
      return IsS3(output) ? absl::StripSuffix(table, "/") == output.substr(0, output.rfind('/'))
                          : fs::equivalent(fs::absolute(output).parent_path(), table, ignored);
    };
    if (std::ranges::any_of(graph.Tables(), holds_output))
      return InvalidArgument(Printable(output),
                             " would become a part of an input; write to another folder");
    if (!written.insert(fs::weakly_canonical(fs::absolute(output), ignored)).second)
      return InvalidArgument(Printable(output), " is named for two outputs");
    FS_RETURN_IF_ERROR(IsS3(output) ? CheckBucket(output) : CheckWritable(output));
  }
  return absl::OkStatus();
}

absl::Status JobCommand::Deliver(const Files& files, const google::protobuf::Message& reply,
                                 const Document& document) const {
  for (const auto& [path, content] : files) FS_RETURN_IF_ERROR(WriteWhole(path, content));
  if (!json_output_.empty()) FS_RETURN_IF_ERROR(WriteWhole(json_output_, ToJson(reply)));
  std::cout << (json_ ? ToJson(reply) : ToText(document));
  return absl::OkStatus();
}

}  // namespace fairseed
