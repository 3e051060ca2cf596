// `embed`.

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "cli/commands.h"
#include "cli/job_command.h"
#include "cli/shared_flags.h"
#include "lib/io/export.h"

namespace fairseed {
namespace {

using Export = v1::ExportEmbeddingRequest;

std::string LinksCsv(const v1::PredictLinksResponse& links) {
  std::string csv = "source,target,score\n";
  for (const auto& link : links.links()) {
    absl::StrAppend(&csv, CsvField(link.source()), ",", CsvField(link.target()), ",", link.score(),
                    "\n");
  }
  return csv;
}

class Embed final : public JobCommand {
 public:
  void Declare(Flags& flags) override {
    DeclareBasics(flags, request_);
    flags.Text("--output", "FILE", output_,
               "Write the vectors: .parquet, .npy with their ids in .ids.csv, or else CSV");
    flags.Text("--edges-output", "FILE", edges_output_,
               "Write the edges with their blank attributes predicted; for the elaine presets");
    flags.Field("--links-for", links_, "ids",
                "Predict the likeliest missing links of these people");
    flags.Field("--links", links_, "count", "How many for each (default: 10)");
    flags.Text("--links-output", "FILE", links_output_, "Write those links as CSV");
    session_.Declare(flags);
    DeclareEmbeddingFlags(flags, request_, [this] { return request_.mutable_embedding(); });
  }

  absl::Status Run(const std::stop_token& stop) override {
    if (links_.ids().empty() ? !links_output_.empty() : json_ && links_output_.empty()) {
      return absl::InvalidArgumentError(
          "--links-output needs --links-for, and with --json the reverse holds too");
    }
    Exports exports = {{edges_output_, Export::FORMAT_EDGE_ATTRIBUTES}};
    if (absl::EndsWithIgnoreCase(output_, ".npy")) {
      exports.emplace_back(output_, Export::FORMAT_NPY);
      exports.emplace_back(IdsFileOf(output_), Export::FORMAT_IDS);
    } else {
      exports.emplace_back(output_, absl::EndsWithIgnoreCase(output_, ".parquet")
                                        ? Export::FORMAT_PARQUET
                                        : Export::FORMAT_CSV);
    }
    std::vector<std::string> outputs = {links_output_};
    for (const auto& [path, format] : exports) outputs.push_back(path);
    return RunJob(outputs, {}, stop, [&](Session& session, const v1::JobResult& result) {
      return Collect(session, result, exports);
    });
  }

 private:
  using Exports = std::vector<std::pair<std::string, Export::Format>>;

  absl::Status Collect(Session& session, const v1::JobResult& result, const Exports& exports) {
    const std::string& name = result.train_embedding().embedding().name();
    Files files;
    for (const auto& [path, format] : exports) {
      if (path.empty()) continue;
      FS_ASSIGN_OR_RETURN(files.emplace_back(path, "").second, session.Export(name, format));
    }
    Document more;
    if (!links_.ids().empty()) {
      links_.set_embedding(name);
      FS_ASSIGN_OR_RETURN(const auto links, session.connection().Call(&Stub::PredictLinks, links_));
      more = Describe(links);
      if (!links_output_.empty()) files.emplace_back(links_output_, LinksCsv(links));
    }
    return Finish(session, result.train_embedding(), std::move(files), more);
  }

  v1::TrainEmbeddingRequest& request_ = *job_.mutable_train_embedding();
  v1::PredictLinksRequest links_;
  std::string output_;
  std::string edges_output_;
  std::string links_output_;
};

}  // namespace

std::unique_ptr<Command> EmbedCommand() { return std::make_unique<Embed>(); }

}  // namespace fairseed
