// `find`, `evaluate` and `compare`.

#include <set>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "cli/campaign_flags.h"
#include "cli/commands.h"
#include "cli/job_command.h"
#include "cli/result_files.h"
#include "google/protobuf/util/time_util.h"
#include "lib/base/errors.h"
#include "lib/base/text.h"
#include "lib/campaign/enum_names.h"
#include "lib/io/export.h"

namespace fairseed {
namespace {

constexpr char kContributionsHelp[] =
    "With --json: what each seed adds to each group, which can reveal their own";

// A seed's people are those who would go unreached without them.
std::string SeedsCsv(const v1::FindFairSeedsResponse& reply) {
  std::string csv = "id,cost,followers,people_added\n";
  for (const v1::Seed& seed : reply.seeds()) {
    absl::StrAppend(
        &csv, CsvField(seed.id()), ",",
        seed.has_cost() ? absl::StrFormat("%.15g", seed.cost()) : "", ",", seed.followers(), ",",
        seed.has_contribution()
            ? absl::StrFormat("%.2f", seed.contribution() * reply.reach().audience_size())
            : "",
        "\n");
  }
  return csv;
}

// What `find` and `evaluate` share.
class SeedsCommand : public JobCommand {
 protected:
  void DeclarePeopleOutput(Flags& flags) {
    flags.Text("--people-output", "FILE", people_output_,
               "Write each person's chance of being reached to this CSV file");
  }

  template <typename Reply>
  absl::Status FinishWithPeople(Session& session, Reply reply, Files files) {
    if (!people_output_.empty()) {
      FS_ASSIGN_OR_RETURN(std::string csv, session.Download(reply.people_reach()));
      files.emplace_back(people_output_, std::move(csv));
    }
    if (!session_.keeps_graph()) reply.clear_people_reach();
    return Finish(session, std::move(reply), std::move(files));
  }

  IdFiles lists_;
  std::string people_output_;
};

class Find final : public SeedsCommand {
 public:
  void Declare(Flags& flags) override {
    flags.Field("-k", request_, "k", "How many seeds to choose; with --budget, at most");
    DeclareBasics(flags, request_);
    flags.Field("--method", request_, "method", "Default: optimize");
    flags.Field("--compare-with", request_, "compare_with", "Other methods to run, besides greedy");
    flags.Field("--objective", request_, "objective", "What optimize maximizes (default: maximin)");
    flags.Field("--frontier", request_, "frontier",
                "Also give this many seed sets, from the most reach to the most fair");
    const auto limit = [this](const std::string& text) {
      double seconds = 0;
      if (!absl::SimpleAtod(text, &seconds) || !(seconds >= 0 && seconds < 1e9)) return false;
      *request_.mutable_time_limit() = google::protobuf::util::TimeUtil::MicrosecondsToDuration(
          static_cast<int64_t>(seconds * 1e6));
      return true;
    };
    flags.Custom("--time-limit", "SECONDS", Flags::Values::kOne, limit,
                 "Give the best so far after about this long");
    flags.Switch(
        "--group-contributions", [this] { request_.set_group_contributions(true); },
        kContributionsHelp);
    flags.Text("--output", "FILE", output_, "Write the seeds to this CSV file");
    DeclarePeopleOutput(flags);
    previous_ = &lists_.Declare(
        flags, "--previous", [this] { return request_.mutable_previous()->mutable_seeds(); },
        /*may_be_empty=*/true,
        "Last time's seeds, to keep unless a change gains more than --tolerance");
    const auto tolerance = [this](const std::string& text) {
      double percent = 0;
      if (!absl::SimpleAtod(absl::StripSuffix(text, "%"), &percent)) return false;
      request_.mutable_previous()->set_tolerance(percent / 100);
      return true;
    };
    flags.Custom("--tolerance", "PERCENT", Flags::Values::kOne, tolerance,
                 "Of a fresh plan's objective (default: 1)");
    lists_.Declare(
        flags, "--compare-seeds", [this] { return request_.mutable_compare_seeds(); },
        /*may_be_empty=*/false, "Your own seeds, to show beside the plan");
    session_.Declare(flags);
    DeclareModelFlags(flags, request_, *request_.mutable_diffusion());
    DeclareAudienceFlags(flags, request_, lists_);
    DeclareSelectionFlags(flags, request_, lists_);
  }

  absl::Status Run(const std::stop_token& stop) override {
    if (request_.k() == 0 && !request_.constraints().has_budget())
      return InvalidArgument("k is 0 or not given; -k must be at least 1");
    if (request_.has_previous() && previous_->empty())
      return InvalidArgument("--tolerance needs --previous");
    FS_ASSIGN_OR_RETURN(auto inputs, lists_.Read(session_.files.import.encoding(), stop));
    // Tonight's plan may take the place of last night's.
    if (!output_.empty() && output_ == *previous_) inputs.erase(std::ranges::find(inputs, output_));
    request_.set_people_reach(!people_output_.empty());
    return RunJob({output_, people_output_}, inputs, stop,
                  [&](Session& session, const v1::JobResult& result) {
                    const v1::FindFairSeedsResponse& reply = result.find_fair_seeds();
                    return FinishWithPeople(
                        session, reply,
                        output_.empty() ? Files{} : Files{{output_, SeedsCsv(reply)}});
                  });
  }

 private:
  v1::FindFairSeedsRequest& request_ = *job_.mutable_find_fair_seeds();
  const std::string* previous_ = nullptr;
  std::string output_;
};

class Evaluate final : public SeedsCommand {
 public:
  void Declare(Flags& flags) override {
    flags.Text("--seeds", "FILE", seeds_, "A table of ids, such as find --output writes");
    flags.Require("--seeds");
    const auto engaged = [this](const std::string& id) {
      engaged_.insert(id);
      return true;
    };
    flags.Custom("--engaged", "TEXT", Flags::Values::kList, engaged,
                 "Seeds who have accepted already");
    DeclareBasics(flags, request_);
    flags.Switch(
        "--group-contributions", [this] { request_.set_group_contributions(true); },
        kContributionsHelp);
    DeclarePeopleOutput(flags);
    session_.Declare(flags);
    DeclareModelFlags(flags, request_, *request_.mutable_diffusion());
    DeclareAudienceFlags(flags, request_, lists_);
  }

  absl::Status Run(const std::stop_token& stop) override {
    FS_ASSIGN_OR_RETURN(const auto ids, ReadIds(seeds_, session_.files.import.encoding(), stop));
    for (const std::string& id : ids) {
      v1::Seed& seed = *request_.add_seeds();
      seed.set_id(id);
      seed.set_engaged(engaged_.erase(id) > 0);
    }
    if (!engaged_.empty())
      return InvalidArgument(Printable(*engaged_.begin()), " is engaged, and is not in ",
                             Printable(seeds_));
    FS_ASSIGN_OR_RETURN(auto inputs, lists_.Read(session_.files.import.encoding(), stop));
    inputs.push_back(seeds_);
    request_.set_people_reach(!people_output_.empty());
    return RunJob({people_output_}, inputs, stop,
                  [&](Session& session, const v1::JobResult& result) {
                    return FinishWithPeople(session, result.evaluate_seeds(), {});
                  });
  }

 private:
  v1::EvaluateSeedsRequest& request_ = *job_.mutable_evaluate_seeds();
  std::string seeds_;
  std::set<std::string> engaged_;
};

class Compare final : public JobCommand {
 public:
  void Declare(Flags& flags) override {
    flags.Custom(
        "-k", "N|FROM:TO:STEP", Flags::Values::kList, [this](auto& text) { return AddK(text); },
        "The numbers of seeds");
    flags.Require("-k");
    flags.Custom(
        "--methods", "METHOD|OBJECTIVE", Flags::Values::kList,
        [this](auto& name) { return AddContender(name); },
        "Methods of find, or objectives for optimize (default: optimize, greedy, diversity, "
        "fair-embedding, normal-embedding)");
    flags.Field("--repeats", request_, "repeats",
                "Runs of each, with consecutive random seeds (default: 1)");
    flags.Text("--output", "FILE", output_, "Write each run's reach as CSV");
    DeclareBasics(flags, campaign_);
    session_.Declare(flags);
    DeclareModelFlags(flags, campaign_, *campaign_.mutable_diffusion());
    DeclareAudienceFlags(flags, campaign_, lists_);
    DeclareSelectionFlags(flags, campaign_, lists_);
  }

  absl::Status Run(const std::stop_token& stop) override {
    FS_ASSIGN_OR_RETURN(const auto lists, lists_.Read(session_.files.import.encoding(), stop));
    return RunJob({output_}, lists, stop, [&](Session& session, const v1::JobResult& result) {
      Files files;
      if (!output_.empty()) files.emplace_back(output_, RunsCsv(result.compare_methods()));
      return Finish(session, result.compare_methods(), std::move(files));
    });
  }

 private:
  bool AddK(const std::string& text) {
    std::vector<int> numbers;
    for (const std::string_view part : absl::StrSplit(text, ':')) {
      if (!absl::SimpleAtoi(part, &numbers.emplace_back())) return false;
    }
    if (numbers.size() == 1) numbers = {numbers[0], numbers[0], 1};
    if (numbers.size() != 3 || numbers[2] < 1) return false;
    // The server refuses a list long before it ends here.
    for (int64_t k = numbers[0]; k <= numbers[1] && request_.k_size() < 1000; k += numbers[2])
      request_.add_k(static_cast<int>(k));
    return true;
  }

  bool AddContender(const std::string& name) {
    v1::Contender& contender = *request_.add_contenders();
    for (int method = 1; method <= v1::Method_MAX; ++method) {
      if (name == EnumName(static_cast<v1::Method>(method)))
        contender.set_method(static_cast<v1::Method>(method));
    }
    for (int objective = 1; objective <= v1::Objective_MAX; ++objective) {
      if (name == EnumName(static_cast<v1::Objective>(objective)))
        contender.set_objective(static_cast<v1::Objective>(objective));
    }
    return contender.ByteSizeLong() > 0;
  }

  v1::CompareMethodsRequest& request_ = *job_.mutable_compare_methods();
  v1::FindFairSeedsRequest& campaign_ = *request_.mutable_campaign();
  IdFiles lists_;
  std::string output_;
};

}  // namespace

std::unique_ptr<Command> FindCommand() { return std::make_unique<Find>(); }
std::unique_ptr<Command> EvaluateCommand() { return std::make_unique<Evaluate>(); }
std::unique_ptr<Command> CompareCommand() { return std::make_unique<Compare>(); }

}  // namespace fairseed
