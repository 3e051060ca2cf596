// What the commands that run a job on a graph share.
#ifndef FAIRSEED_CLI_JOB_COMMAND_H_
#define FAIRSEED_CLI_JOB_COMMAND_H_

#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/flags.h"
#include "cli/option_names.h"
#include "cli/session.h"
#include "lib/base/status_macros.h"
#include "lib/campaign/requests.h"
#include "lib/campaign/warning.h"
#include "lib/report/headline.h"

namespace fairseed {

class JobCommand : public Command {
 protected:
  using Files = std::vector<std::pair<std::string, std::string>>;  // Paths, and their content.

  // --group, --random-seed, --json and --report, for the part of the request that names the graph.
  void DeclareBasics(Flags& flags, google::protobuf::Message& subject);

  // Runs the job, and lets `finish` deliver its result; with --detach it only submits it. First
  // makes sure that no output, the report among them, is an input or cannot be written. Empty paths
  // are passed over.
  absl::Status RunJob(std::vector<std::string> outputs, std::vector<std::string> inputs,
                      const std::stop_token& stop,
                      const std::function<absl::Status(Session&, const v1::JobResult&)>& finish);

  // Writes the files and the report, and prints the reply; as text, with `more` after it.
  template <typename Reply>
  absl::Status Finish(Session& session, Reply reply, Files files = {},
                      const Document& more = {}) const {
    if (!report_.empty()) {
      FS_ASSIGN_OR_RETURN(std::string html, session.Download(reply.report()));
      files.emplace_back(report_, std::move(html));
    }
    for (int i = reply.warning_codes_size(); !session_.files.given() && i-- > 0;) {
      if (!IsAboutImport(reply.warning_codes(i)))
        continue;  // The command that stored the graph told of those.
      reply.mutable_warnings()->DeleteSubrange(i, 1);
      reply.mutable_warning_codes()->DeleteSubrange(i, 1);
    }
    UseFlags(reply);
    Document document = Summarize(reply);
    document.insert(document.end(), more.begin(), more.end());
    if (!session_.keeps_graph()) {  // These names are about to mean nothing.
      reply.mutable_graph()->clear_name();
      reply.mutable_graph()->clear_version();
      SubjectOf(*reply.mutable_request()).clear_graph();
      reply.clear_report();
      if constexpr (requires { reply.probabilities(); }) reply.clear_probabilities();
    }
    return Deliver(files, reply, document);
  }

  SessionOptions session_;
  v1::JobRequest job_;
  bool json_ = false;

 private:
  absl::Status Deliver(const Files& files, const google::protobuf::Message& reply,
                       const Document& document) const;

  absl::Status CheckOutputs(const std::vector<std::string>& outputs,
                            std::vector<std::string> inputs) const;

  std::string report_;
  std::string json_output_;
  std::string pushgateway_;
  std::string instance_;
};

}  // namespace fairseed

#endif  // FAIRSEED_CLI_JOB_COMMAND_H_
