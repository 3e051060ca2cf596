// `find` and `evaluate`.

#include "absl/strings/str_cat.h"
#include "cli/commands.h"
#include "cli/print.h"
#include "cli/session.h"
#include "cli/shared_flags.h"
#include "lib/base/file.h"
#include "lib/base/status_macros.h"
#include "lib/io/export.h"
#include "lib/io/seed_table.h"

namespace fairseed {
namespace {

class Find final : public Command {
 public:
  void Declare(Flags& flags) override {
    flags.Field("-k", request_, "k", "How many seeds to choose");
    flags.Require("-k");
    DeclareCommonFlags(flags, request_, json_);
    flags.Field("--method", request_, "method", "Default: optimize");
    flags.Field("--compare-with", request_, "compare_with", "Other methods to run, besides greedy");
    flags.Field("--objective", request_, "objective", "What optimize maximizes");
    flags.Text("--output", "FILE", output_, "Write the seeds to this CSV file");
    session_.Declare(flags);
    DeclareModelFlags(flags, request_, *request_.mutable_diffusion());
    DeclareEmbeddingFlags(flags, request_, [this] { return request_.mutable_embedding(); });
    flags.Field("--clusters", request_, "clustering.clusters", "That share the seeds (default: 4)");
    flags.Field("--centroids", request_, "clustering.centroids",
                "For normal-embedding: take the centroids of k clusters");
  }

  absl::Status Run(const std::stop_token& stop) override {
    FS_RETURN_IF_ERROR(session_.CheckOutput(output_));
    FS_ASSIGN_OR_RETURN(const auto session, Session::Open(session_, stop));
    request_.set_graph(session->graph());
    FS_ASSIGN_OR_RETURN(v1::JobResult result, session->Run(job_));
    v1::FindFairSeedsResponse& response = *result.mutable_find_fair_seeds();
    session->ForgetName(response);
    if (!output_.empty()) {
      std::string csv = "id\n";
      for (const v1::Seed& seed : response.seeds())
        absl::StrAppend(&csv, CsvField(seed.id()), "\n");
      FS_RETURN_IF_ERROR(WriteFileAtomically(output_, csv));
    }
    return Print(response, json_);
  }

 private:
  SessionOptions session_;
  v1::JobRequest job_;
  v1::FindFairSeedsRequest& request_ = *job_.mutable_find_fair_seeds();
  std::string output_;
  bool json_ = false;
};

class Evaluate final : public Command {
 public:
  void Declare(Flags& flags) override {
    flags.Text("--seeds", "FILE", seeds_, "A table of ids, such as find --output writes");
    flags.Require("--seeds");
    DeclareCommonFlags(flags, request_, json_);
    session_.Declare(flags);
    DeclareModelFlags(flags, request_, *request_.mutable_diffusion());
  }

  absl::Status Run(const std::stop_token& stop) override {
    FS_ASSIGN_OR_RETURN(std::string bytes, ReadFile(seeds_));
    FS_ASSIGN_OR_RETURN(const std::vector<std::string> ids,
                        ReadSeedIds({seeds_, std::move(bytes)}, session_.import.encoding()));
    for (const std::string& id : ids) request_.add_seeds()->set_id(id);
    FS_ASSIGN_OR_RETURN(const auto session, Session::Open(session_, stop));
    request_.set_graph(session->graph());
    FS_ASSIGN_OR_RETURN(v1::JobResult result, session->Run(job_));
    session->ForgetName(*result.mutable_evaluate_seeds());
    return Print(result.evaluate_seeds(), json_);
  }

 private:
  SessionOptions session_;
  v1::JobRequest job_;
  v1::EvaluateSeedsRequest& request_ = *job_.mutable_evaluate_seeds();
  std::string seeds_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> FindCommand() { return std::make_unique<Find>(); }
std::unique_ptr<Command> EvaluateCommand() { return std::make_unique<Evaluate>(); }

}  // namespace fairseed
