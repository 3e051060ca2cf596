// FindFairSeeds.

#include <algorithm>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "lib/base/errors.h"
#include "lib/base/status_macros.h"
#include "lib/campaign/enum_names.h"
#include "services/orchestrator/calls/campaign_run.h"
#include "services/orchestrator/calls/middle_course.h"
#include "services/orchestrator/calls/replanning.h"
#include "services/orchestrator/calls/target_reach.h"
#include "services/orchestrator/calls/verdicts.h"

namespace fairseed {
namespace {

// Shares out a time limit. The main method and greedy together get one part, each further method
// half a part, and the plan's figures, each point of a frontier and the side figures a fifth.
class TimeParts {
 public:
  static constexpr double kMain = 1;
  static constexpr double kComparison = 0.5;
  static constexpr double kFigure = 0.2;

  TimeParts(size_t comparisons, int points)
      : left_(kMain + kComparison * comparisons + kFigure * (points + 2)) {}

  // As a share of the time that is left.
  double Take(double parts) { return parts / std::exchange(left_, left_ - parts); }

 private:
  double left_;
};

// Where the selector could not rule out that a baseline beats its points, a trial sorts them out.
absl::StatusOr<std::vector<FrontierPoint>> PointsToShow(const Contender& contender,
                                                        const CampaignRun::Pair& pair,
                                                        CampaignRun& run) {
  const SelectionResult& selection = pair.main.selection;
  std::vector<FrontierPoint> points;
  const auto add = [&](std::vector<NodeId> seeds, v1::Method method) {
    std::ranges::sort(seeds);
    if (std::ranges::count(points, seeds, &FrontierPoint::seeds) == 0)
      points.push_back({std::move(seeds), method});
  };
  for (const auto& point : selection.frontier()) add(ToVector(point.nodes()), contender.method->id);
  if (points.empty() || !selection.unconfirmed()) return points;
  add(pair.main.seeds(), contender.method->id);
  if (selection.floors().empty()) add(pair.greedy.seeds(), v1::METHOD_GREEDY);
  for (FrontierPoint& point : points) {
    FS_ASSIGN_OR_RETURN(const v1::Reach reach,
                        run.Trial(contender, point.seeds, TimeParts::kFigure / points.size()));
    point.tried = {reach.total().fraction(), reach.worst_group().fraction()};
  }
  return Undominated(std::move(points), selection.frontier_size());
}

absl::Status AddFrontier(const Contender& contender, const CampaignRun::Pair& pair,
                         CampaignRun& run, TimeParts& time, v1::FindFairSeedsResponse& response) {
  FS_ASSIGN_OR_RETURN(const auto points, PointsToShow(contender, pair, run));
  for (const FrontierPoint& point : points) {
    v1::MethodResult& result = *response.add_frontier();
    FS_ASSIGN_OR_RETURN(result,
                        run.Score(point.seeds, time.Take(TimeParts::kFigure), "the frontier"));
    result.set_method(point.method);
  }
  MergeAlike(*response.mutable_frontier());
  return absl::OkStatus();
}

void AddFindWarnings(const v1::FindFairSeedsRequest& request,
                     const v1::FindFairSeedsResponse& response, std::vector<Warning>& warnings) {
  using enum Warning::Kind;
  const v1::Reach& reach = response.reach();
  AddReachWarnings(reach, warnings);
  if (response.frontier_size() < request.frontier())
    warnings.push_back(
        {.kind = kShortFrontier, .count = response.frontier_size(), .total = request.frontier()});
  if (request.objective() != v1::OBJECTIVE_MAXIMIN) return;
  if (reach.groups_size() > response.seeds_size())
    warnings.push_back({.kind = kMoreGroupsThanSeeds,
                        .count = reach.groups_size(),
                        .total = response.seeds_size()});
  if (reach.groups_size() > 1 && reach.worst_group().fraction() == 0)
    warnings.push_back({kNotEveryGroupReached});
}

// `contenders` are the main one, greedy, and the others to compare with.
absl::StatusOr<v1::FindFairSeedsResponse> FindSeeds(const v1::FindFairSeedsRequest& request,
                                                    const Campaign& planned,
                                                    std::vector<Contender> contenders,
                                                    const CallContext& given) {
  Steps steps = given.steps;
  const CallContext call{given.graph, given.description, steps, given.extras};
  FS_ASSIGN_OR_RETURN(CampaignRun run, CampaignRun::Begin(planned, call));
  const Campaign& campaign = run.campaign();
  for (Contender& contender : contenders) {
    FS_ASSIGN_OR_RETURN(contender, run.Aimed(contender));
  }
  if (request.has_target_reach()) {
    steps.time_limit =
        Steps::Clock::time_point::max();  // Plans with unequal time would not compare.
    FS_RETURN_IF_ERROR(SizeForTarget(request.target_reach(), contenders, call.graph, run));
  }
  // Learning and inference have no best so far, so the limit runs from their end.
  if (request.has_time_limit()) {
    steps.time_limit =
        std::min(steps.time_limit, Steps::Clock::now() +
                                       std::chrono::seconds(request.time_limit().seconds()) +
                                       std::chrono::nanoseconds(request.time_limit().nanos()));
  }
  const auto others = std::span(contenders).subspan(2);
  TimeParts time(others.size() + request.has_previous(),
                 request.frontier() + !campaign.given_seeds.empty());
  FS_ASSIGN_OR_RETURN(CampaignRun::Pair pair, run.ChooseBesideGreedy(contenders[0], contenders[1],
                                                                     time.Take(TimeParts::kMain)));
  const std::vector<NodeId> fresh = pair.main.seeds();
  const double tolerance = request.previous().tolerance();
  if (request.has_previous())
    FS_RETURN_IF_ERROR(
        StayClose(contenders[0], tolerance, run, time.Take(TimeParts::kComparison), pair.main));
  v1::FindFairSeedsResponse response;
  FS_ASSIGN_OR_RETURN(pair.main.result,
                      run.ScoreOwn(pair.main.seeds(), time.Take(TimeParts::kFigure),
                                   *response.mutable_people_reach()));
  pair.main.result.set_method(request.method());
  if (request.method() == v1::METHOD_GREEDY) pair.greedy = pair.main;
  if (request.has_previous()) {
    FS_ASSIGN_OR_RETURN(
        *response.mutable_changes(),
        DescribeChanges(call.graph, contenders[0], fresh, pair.main, run, TimeParts::kFigure));
    response.mutable_changes()->set_tolerance(tolerance);
  }
  const SelectionResult& selection = pair.main.selection;
  const v1::MethodResult& main = pair.main.result;
  *response.mutable_assumptions() = run.assumptions();
  *response.mutable_seeds() = main.seeds();
  *response.mutable_reach() = main.reach();
  if (main.has_cost()) response.set_cost(main.cost());
  *response.mutable_targets() = JudgeTargets(request.targets(), selection, main.reach());
  if (selection.has_certificate()) {
    FS_ASSIGN_OR_RETURN(
        const v1::Reach achieved,
        run.ReachAsChosen(contenders[0], pair.main.seeds(), main.reach(), TimeParts::kFigure));
    *response.mutable_certificate() = CompleteCertificate(
        contenders[0].goal, run.GroupsAsChosen(contenders[0]), selection, achieved);
  }
  if (contenders[0].method != contenders[1].method) {
    *response.add_comparisons() = pair.greedy.result;
    response.set_cost_of_fairness(pair.greedy.result.reach().total().fraction() -
                                  main.reach().total().fraction());
  }
  for (const Contender& other : others) {
    FS_ASSIGN_OR_RETURN(
        const auto outcome,
        run.Run(other, [&] { return pair.greedy.seeds(); }, time.Take(TimeParts::kComparison)));
    *response.add_comparisons() = outcome.result;
  }
  if (!campaign.given_seeds.empty()) {
    FS_ASSIGN_OR_RETURN(
        *response.mutable_own_seeds(),
        run.Score(campaign.given_seeds, time.Take(TimeParts::kFigure), "your seeds"));
    if (campaign.given_breaches)
      *response.mutable_own_seeds()->mutable_breaches() = *campaign.given_breaches;
  }
  FS_RETURN_IF_ERROR(AddFrontier(contenders[0], pair, run, time, response));
  FS_ASSIGN_OR_RETURN(const auto middle,
                      FindMiddleCourse(request, campaign, call.graph, pair, run, 0.5));
  if (middle) *response.mutable_middle_course() = *middle;
  FS_RETURN_IF_ERROR(run.AddSideFigures(pair.main.seeds(), response));
  response.set_time_limited(run.time_limited());
  AddFindWarnings(request, response, call.extras.warnings);
  return response;
}

absl::Status CheckTimeLimit(const google::protobuf::Duration& limit, const Campaign& campaign,
                            const StepList& steps) {
  if (limit.seconds() < 0 || limit.nanos() < 0 || limit.ByteSizeLong() == 0 ||
      limit.seconds() > 1'000'000) {
    return InvalidArgument("the time limit must be above 0, and at most 1,000,000 seconds");
  }
  if (steps.trainings.empty()) return absl::OkStatus();
  return InvalidArgument(
      campaign.topic_training
          ? "blank topics take training, which cannot keep to a time limit"
          : "an embedding method has no best so far, and so cannot keep to a time limit");
}

absl::Status AddPrevious(v1::PreviousPlan& previous, const Campaign& campaign, Contender& main) {
  if (!main.method->optimizes)
    return InvalidArgument(EnumName(main.method->id),
                           " cannot stay close to previous seeds; optimize can");
  if (!previous.has_tolerance()) previous.set_tolerance(0.01);
  if (!(previous.tolerance() >= 0 && previous.tolerance() <= 1))
    return InvalidArgument("the tolerance, as a fraction, is ", previous.tolerance(),
                           "; it must be 0 to 1");
  main.selection.mutable_previous()->mutable_nodes()->Add(campaign.previous_allowed.begin(),
                                                          campaign.previous_allowed.end());
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Plan<v1::FindFairSeedsResponse>> PlanCall(v1::FindFairSeedsRequest& request,
                                                         const CallGraph& on) {
  // The request stays as it was given, and only the contenders get the limits of a target.
  const absl::Cleanup restore = [&request, k = request.k(),
                                 open = !request.constraints().has_budget()] {
    request.set_k(k);
    if (open && request.has_constraints()) request.mutable_constraints()->clear_budget();
  };
  if (request.has_target_reach()) FS_RETURN_IF_ERROR(OpenLimits(request, on.graph));
  const int k = request.k();
  FS_ASSIGN_OR_RETURN(Campaign campaign, Campaign::Resolve(request, {&k, 1}, on));
  if (request.method() == v1::METHOD_UNSPECIFIED) request.set_method(v1::METHOD_OPTIMIZE);
  std::vector<ContenderOptions> entered = {
      {request.method(), k, request.objective(), request.targets(), request.frontier()},
      {v1::METHOD_GREEDY, k}};
  for (const int number : request.compare_with()) {
    const auto method = static_cast<v1::Method>(number);
    if (std::ranges::count(entered, method, &ContenderOptions::method) == 0)
      entered.push_back({method, k});
  }
  const bool adds_baseline =
      campaign.learning &&
      std::ranges::count(entered, v1::METHOD_TOP_REFERRERS, &ContenderOptions::method) == 0;
  if (adds_baseline) entered.push_back({v1::METHOD_TOP_REFERRERS, k});
  std::vector<Contender> contenders(entered.size());
  for (size_t i = 0; i < entered.size(); ++i) {
    FS_ASSIGN_OR_RETURN(contenders[i], Contender::Resolve(entered[i], request, campaign, on.graph));
  }
  contenders.back().is_default = adds_baseline;
  Contender& main = contenders[0];
  request.set_objective(main.selection.objective());
  main.selection.set_certify(main.method->optimizes);
  if (!main.method->samples && campaign.NeedsSamples()) {
    return InvalidArgument(
        EnumName(request.method()),
        " cannot respect a target audience, values, a deadline or acceptance, nor a second wave; "
        "use optimize, greedy or fair-embedding-greedy, and compare with it");
  }
  if (request.has_previous())
    FS_RETURN_IF_ERROR(AddPrevious(*request.mutable_previous(), campaign, main));
  FS_RETURN_IF_ERROR(CheckEmbeddingOptionsUsed(request, contenders));
  StepList steps = StepsOf(campaign, contenders);
  if (request.has_time_limit())
    FS_RETURN_IF_ERROR(CheckTimeLimit(request.time_limit(), campaign, steps));
  return Plan<v1::FindFairSeedsResponse>{
      std::move(steps),
      std::bind_front(FindSeeds, std::cref(request), std::move(campaign), std::move(contenders))};
}

}  // namespace fairseed
