#include "cli/job_command.h"

#include <filesystem>
#include <iostream>
#include <set>

#include "absl/strings/str_cat.h"
#include "google/protobuf/json/json.h"
#include "lib/base/file.h"
#include "lib/report/text.h"

namespace fairseed {

void JobCommand::DeclareBasics(Flags& flags, google::protobuf::Message& subject) {
  flags.Field("--group", subject, "group_attributes",
              "Columns of the node table whose values are the groups; numbers if it has no header");
  flags.Field("--random-seed", subject, "random_seed",
              "Equal seeds give equal results (default: 1)");
  flags.Switch("--json", json_, "Print the reply as JSON, and nothing else");
  flags.Text("--report", "FILE", report_, "Write an HTML report to pass on");
}

absl::StatusOr<std::unique_ptr<Session>> JobCommand::Open(std::vector<std::string> outputs,
                                                          std::vector<std::string> inputs,
                                                          const std::stop_token& stop) {
  namespace fs = std::filesystem;
  outputs.push_back(report_);
  std::erase(outputs, "");
  for (const std::string& table : {session_.edges, session_.nodes}) {
    FS_ASSIGN_OR_RETURN(const auto files, TableFiles(table));
    inputs.insert(inputs.end(), files.begin(), files.end());
  }
  std::set<fs::path> written;
  for (const std::string& output : outputs) {
    std::error_code ignored;
    for (const std::string& input : inputs) {
      if (fs::equivalent(output, input, ignored)) {
        return absl::InvalidArgumentError(
            absl::StrCat(output, " is an input; write to another file"));
      }
    }
    const fs::path folder = fs::absolute(output).parent_path();
    if (fs::equivalent(folder, session_.edges, ignored) ||
        fs::equivalent(folder, session_.nodes, ignored)) {
      return absl::InvalidArgumentError(
          absl::StrCat(output, " would become a part of an input; write to another folder"));
    }
    if (!written.insert(fs::weakly_canonical(fs::absolute(output), ignored)).second) {
      return absl::InvalidArgumentError(absl::StrCat(output, " is named for two outputs"));
    }
    FS_RETURN_IF_ERROR(CheckWritable(output));
  }
  return Session::Open(session_, job_, stop);
}

absl::Status JobCommand::Deliver(const Files& files, const google::protobuf::Message& reply,
                                 const Document& document) const {
  for (const auto& [path, content] : files) FS_RETURN_IF_ERROR(WriteFileAtomically(path, content));
  std::string text;
  if (json_) {
    google::protobuf::json::PrintOptions options;
    options.add_whitespace = true;
    options.always_print_fields_with_no_presence = true;
    FS_RETURN_IF_ERROR(google::protobuf::json::MessageToJsonString(reply, &text, options));
  } else {
    text = ToText(document);
  }
  std::cout << text;
  return absl::OkStatus();
}

}  // namespace fairseed
