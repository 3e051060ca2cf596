// `compare`.

#include <cmath>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "cli/campaign_flags.h"
#include "cli/commands.h"
#include "cli/job_command.h"
#include "cli/result_files.h"
#include "lib/base/errors.h"
#include "lib/campaign/enum_names.h"

namespace fairseed {
namespace {

// Adds the numbers of "N" or "FROM:TO:STEP".
template <typename Number>
bool AddRange(const std::string& text, google::protobuf::RepeatedField<Number>& values) {
  std::vector<double> numbers;
  for (const std::string_view part : absl::StrSplit(text, ':')) {
    double& number = numbers.emplace_back();
    if (!absl::SimpleAtod(part, &number) ||
        !(std::abs(number) <= std::numeric_limits<Number>::max()) ||
        static_cast<Number>(number) != number)
      return false;
  }
  if (numbers.size() == 1) numbers = {numbers[0], numbers[0], 1};
  if (numbers.size() != 3 || numbers[2] <= 0 || numbers[1] < numbers[0]) return false;
  // The server refuses a list long before it ends here.
  const double steps = std::min((numbers[1] - numbers[0]) / numbers[2] + 1e-9, 1000.0);
  for (int step = 0; step <= steps; ++step)
    values.Add(static_cast<Number>(numbers[0] + step * numbers[2]));
  return true;
}

class Compare final : public JobCommand {
 public:
  void Declare(Flags& flags) override {
    flags.Custom(
        "-k", "N|FROM:TO:STEP", Flags::Values::kList,
        [this](auto& text) { return AddRange(text, *request_.mutable_k()); },
        "The numbers of seeds");
    flags.Custom(
        "--budget", "N|FROM:TO:STEP", Flags::Values::kList,
        [this](auto& text) { return AddRange(text, *request_.mutable_budgets()); },
        "Or the budgets, with --cost-column");
    flags.Custom(
        "--methods", "METHOD|OBJECTIVE", Flags::Values::kList,
        [this](auto& name) { return AddContender(name); },
        "Methods of find, or objectives for optimize (default: optimize, greedy, diversity, "
        "fair-embedding, normal-embedding; over budgets, optimize)");
    flags.Field("--repeats", request_, "repeats",
                "Runs of each, with consecutive random seeds (default: 1)");
    flags.Text("--output", "FILE", output_, "Write each run's reach as CSV");
    DeclareBasics(flags, campaign_);
    session_.Declare(flags);
    DeclareModelFlags(flags, campaign_, *campaign_.mutable_diffusion());
    DeclareAudienceFlags(flags, campaign_, &lists_);
    DeclareSelectionFlags(flags, campaign_, lists_);
  }

  absl::Status Run(const std::stop_token& stop) override {
    if (request_.k().empty() && request_.budgets().empty())
      return InvalidArgument("give -k or --budget");
    if (request_.budgets_size() == 1 && !request_.k().empty()) {  // It limits every k.
      campaign_.mutable_constraints()->set_budget(request_.budgets(0));
      request_.clear_budgets();
    }
    FS_ASSIGN_OR_RETURN(const auto lists, lists_.Read(session_.files.import, stop));
    session_.reads_adoptions = lists_.has_reached();
    return RunJob({output_}, lists, stop, [&](Session& session, const v1::JobResult& result) {
      Files files;
      if (!output_.empty()) files.emplace_back(output_, RunsCsv(result.compare_methods()));
      return Finish(session, result.compare_methods(), std::move(files));
    });
  }

 private:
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

std::unique_ptr<Command> CompareCommand() { return std::make_unique<Compare>(); }

}  // namespace fairseed
