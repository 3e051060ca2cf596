// `find`, `evaluate` and `review`.

#include <set>

#include "absl/strings/numbers.h"
#include "cli/campaign_flags.h"
#include "cli/commands.h"
#include "cli/job_command.h"
#include "cli/result_files.h"
#include "google/protobuf/util/time_util.h"
#include "lib/base/errors.h"
#include "lib/base/text.h"

namespace fairseed {
namespace {

constexpr char kContributionsHelp[] =
    "With --json: what each seed adds to each group, which can reveal their own";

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
    flags.Field("-k", request_, "k",
                "How many seeds to choose; with --budget or --target-reach, at most");
    flags.Field("--budget", request_, "constraints.budget",
                "The most that the seeds may cost together, by --cost-column");
    const auto target = [this](const std::string& text) {
      double fraction = 0;
      const bool is_number = ParsePercent(text, fraction);
      request_.set_target_reach(fraction);
      return is_number;
    };
    flags.Custom(
        "--target-reach", "PERCENT", Flags::Values::kOne, target,
        "Choose the fewest seeds, or with --cost-column the cheapest, that give every group this");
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
      double fraction = 0;
      const bool is_number = ParsePercent(text, fraction);
      request_.mutable_previous()->set_tolerance(fraction);
      return is_number;
    };
    flags.Custom("--tolerance", "PERCENT", Flags::Values::kOne, tolerance,
                 "Of a fresh plan's objective (default: 1)");
    lists_.Declare(
        flags, "--compare-seeds", [this] { return request_.mutable_compare_seeds(); },
        /*may_be_empty=*/false, "Your own seeds, to show beside the plan");
    session_.Declare(flags);
    DeclareModelFlags(flags, request_, *request_.mutable_diffusion());
    DeclareAudienceFlags(flags, request_, &lists_);
    DeclareSelectionFlags(flags, request_, lists_);
  }

  absl::Status Run(const std::stop_token& stop) override {
    if (request_.k() == 0 && !request_.constraints().has_budget() && !request_.has_target_reach())
      return InvalidArgument("k is 0 or not given; -k must be at least 1");
    if (request_.has_previous() && previous_->empty())
      return InvalidArgument("--tolerance needs --previous");
    FS_ASSIGN_OR_RETURN(auto inputs, lists_.Read(session_.files.import, stop));
    session_.reads_adoptions = lists_.has_reached();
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
    DeclareAudienceFlags(flags, request_, &lists_);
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
    FS_ASSIGN_OR_RETURN(auto inputs, lists_.Read(session_.files.import, stop));
    session_.reads_adoptions = lists_.has_reached();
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

class Review final : public JobCommand {
 public:
  void Declare(Flags& flags) override {
    flags.Text("--outcome", "FILE", outcome_,
               "Who adopted: a table with id, and if known time and referrer");
    flags.Require("--outcome");
    flags.Text("--job", "NAME", planned_,
               "The stored find or evaluate that has the seeds, the graph and the model");
    flags.Text("--seeds", "FILE", seeds_, "Or a table of ids, such as find --output writes");
    flags.Exclude("--job", "--seeds");
    flags.Text("--as-of", "TIME", as_of_,
               "Until when the outcome is complete (default: just after its latest time)");
    DeclareBasics(flags, campaign_);
    session_.Declare(flags);
    DeclareModelFlags(flags, campaign_, *campaign_.mutable_diffusion());
    DeclareAudienceFlags(flags, campaign_, nullptr);
  }

  absl::Status Run(const std::stop_token& stop) override {
    const v1::ImportOptions& import = session_.files.import;
    session_.reads_adoptions = true;
    if (!planned_.empty()) {
      if (!session_.connection.is_persistent())
        return InvalidArgument("--job needs --server or --data-dir");
      request_.set_job(FullName("jobs/", planned_));
      session_.graph_is_optional = true;
    } else if (!seeds_.empty()) {
      FS_ASSIGN_OR_RETURN(const auto ids, ReadIds(seeds_, import.encoding(), stop));
      for (const std::string& id : ids) campaign_.add_seeds()->set_id(id);
    } else {
      return InvalidArgument("give the campaign's seeds with --seeds, or its plan with --job");
    }
    FS_ASSIGN_OR_RETURN(*request_.mutable_outcome(),
                        ReadAdopters(outcome_, import, stop, /*may_be_empty=*/false));
    if (!as_of_.empty()) {
      FS_ASSIGN_OR_RETURN(*request_.mutable_as_of(), ReadTime("--as-of", as_of_, import));
    }
    return RunJob({}, {outcome_, seeds_}, stop, [&](Session& session, const v1::JobResult& result) {
      return Finish(session, result.review_campaign());
    });
  }

 private:
  v1::ReviewCampaignRequest& request_ = *job_.mutable_review_campaign();
  v1::EvaluateSeedsRequest& campaign_ = *request_.mutable_campaign();
  std::string outcome_;
  std::string planned_;
  std::string seeds_;
  std::string as_of_;
};

}  // namespace

std::unique_ptr<Command> FindCommand() { return std::make_unique<Find>(); }
std::unique_ptr<Command> EvaluateCommand() { return std::make_unique<Evaluate>(); }
std::unique_ptr<Command> ReviewCommand() { return std::make_unique<Review>(); }

}  // namespace fairseed
