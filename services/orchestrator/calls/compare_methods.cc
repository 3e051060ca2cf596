// CompareMethods.

#include <set>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "lib/base/errors.h"
#include "lib/base/status_macros.h"
#include "lib/campaign/enum_names.h"
#include "lib/campaign/objective_table.h"
#include "lib/campaign/selection_options.h"
#include "lib/report/repeats.h"
#include "lib/report/sweep.h"
#include "services/orchestrator/calls/campaign_run.h"
#include "services/orchestrator/calls/verdicts.h"

namespace fairseed {
namespace {

void AddDefaultContenders(v1::CompareMethodsRequest& request, const Campaign& campaign) {
  const auto add = [&](v1::Method method) { request.add_contenders()->set_method(method); };
  add(v1::METHOD_OPTIMIZE);
  if (!request.budgets().empty()) return;
  add(v1::METHOD_GREEDY);
  // The others would refuse a first wave that still spreads, or a quota.
  const bool fair = campaign.groups->Steering().size() > 1;
  if (fair && campaign.first_wave.empty())
    request.add_contenders()->set_objective(v1::OBJECTIVE_DIVERSITY);
  if (fair && !request.campaign().constraints().has_quota()) {
    add(v1::METHOD_FAIR_EMBEDDING);
    add(v1::METHOD_NORMAL_EMBEDDING);
  }
  if (campaign.learning) add(v1::METHOD_TOP_REFERRERS);
}

// Of the campaign's targets, those that this contender can use.
absl::StatusOr<v1::Targets> TargetsOf(const v1::Contender& contender, v1::Targets targets) {
  FS_ASSIGN_OR_RETURN(const Method* method, FindMethod(contender.method()));
  if (!method->optimizes) targets.clear_floors();
  FS_ASSIGN_OR_RETURN(const ObjectiveRow* objective, FindObjective(contender.objective()));
  if (!objective->takes_aversion) targets.clear_inequality_aversion();
  if (!objective->needs_band) {
    targets.clear_max_gap();
    targets.clear_min_ratio();
  }
  return targets;
}

using Points = google::protobuf::RepeatedPtrField<v1::MethodResult>;

// One for each budget, or else for each k.
absl::Status AddPoints(const v1::CompareMethodsRequest& request, Contender contender,
                       Contender greedy, CampaignRun& run, Points& points) {
  FS_ASSIGN_OR_RETURN(contender, run.Aimed(contender));
  const auto& budgets = request.budgets();
  const auto add = [&](const CampaignRun::Outcome& outcome, const std::vector<NodeId>& seeds) {
    v1::MethodResult& point = *points.Add();
    FS_ASSIGN_OR_RETURN(point, run.Score(seeds, 1, EnumName(contender.method->id)));
    point.set_method(contender.method->id);
    point.set_seconds(outcome.selection.seconds());
    *point.mutable_targets() =
        JudgeTargets(contender.selection.targets(), outcome.selection, point.reach());
    return absl::OkStatus();
  };
  // Targets need margins, and so samples, of their own for each budget.
  if (!budgets.empty() && contender.method->optimizes && !contender.own_floors &&
      !contender.goal.has_targets()) {
    contender.selection.mutable_lower_budgets()->Add(budgets.begin(), budgets.end() - 1);
    FS_ASSIGN_OR_RETURN(const CampaignRun::Outcome outcome,
                        run.Choose(contender, run.SeedsOf(greedy), 1));
    for (const auto& seeds : outcome.selection.cheaper())
      FS_RETURN_IF_ERROR(add(outcome, ToVector(seeds.nodes())));
    return add(outcome, outcome.seeds());
  }
  for (int i = 0; i < (budgets.empty() ? request.k_size() : budgets.size()); ++i) {
    for (internal::SelectRequest* selection : {&contender.selection, &greedy.selection})
      budgets.empty() ? selection->set_k(request.k(i))
                      : selection->mutable_constraints()->set_budget(budgets[i]);
    FS_ASSIGN_OR_RETURN(const CampaignRun::Outcome outcome,
                        run.Choose(contender, run.SeedsOf(greedy), 1));
    FS_RETURN_IF_ERROR(add(outcome, outcome.seeds()));
  }
  return absl::OkStatus();
}

// Sorts them, and gives the campaign the highest.
absl::Status TakeBudgets(v1::CompareMethodsRequest& request) {
  v1::Constraints& constraints = *request.mutable_campaign()->mutable_constraints();
  if (request.budgets_size() > 64 || request.k_size() > 1 || constraints.has_budget() ||
      !std::ranges::all_of(request.budgets(), [](double budget) { return budget >= 0; })) {
    return InvalidArgument(
        "a comparison takes 1 to 64 budgets of at least 0, and then at most one k and no "
        "budget in its campaign");
  }
  const std::set<double> budgets(request.budgets().begin(), request.budgets().end());
  request.mutable_budgets()->Assign(budgets.begin(), budgets.end());
  constraints.set_budget(*budgets.rbegin());
  return absl::OkStatus();
}

// The contender with each of the request's random seeds.
absl::StatusOr<std::vector<Contender>> RunsOf(const ContenderOptions& own,
                                              const v1::CompareMethodsRequest& request,
                                              const Campaign& campaign, const Graph& graph) {
  v1::FindFairSeedsRequest options = request.campaign();
  std::vector<Contender> runs(request.repeats());
  for (Contender& run : runs) {
    FS_ASSIGN_OR_RETURN(run, Contender::Resolve(own, options, campaign, graph));
    options.set_random_seed(options.random_seed() + 1);
  }
  return runs;
}

// Each of `contenders`, and `greedy`, has one for each run.
absl::StatusOr<v1::CompareMethodsResponse> Compare(
    const v1::CompareMethodsRequest& request, const Campaign& campaign,
    const std::vector<std::vector<Contender>>& contenders, const std::vector<Contender>& greedy,
    const CallContext& timed) {
  Steps patient = timed.steps;  // Methods that were given unequal time would not compare.
  patient.time_limit = Steps::Clock::time_point::max();
  const CallContext call{timed.graph, timed.description, patient, timed.extras};
  FS_ASSIGN_OR_RETURN(CampaignRun run, CampaignRun::Begin(campaign, call));
  v1::CompareMethodsResponse response;
  *response.mutable_assumptions() = run.assumptions();
  for (const std::vector<Contender>& runs : contenders) {
    v1::CompareMethodsResponse::Curve& curve = *response.add_curves();
    *curve.mutable_contender() = request.contenders(response.curves_size() - 1);
    for (size_t r = 0; r < runs.size(); ++r) {
      auto& points = r == 0 ? *curve.mutable_points() : *curve.add_further_runs()->mutable_points();
      FS_RETURN_IF_ERROR(AddPoints(request, runs[r], greedy[r], run, points));
      for (int i = 0; r > 0 && i < points.size(); ++i) points[i].clear_seeds();
    }
    SetSpreads(curve);
  }
  FS_RETURN_IF_ERROR(run.AddFirstWave(response));
  SetReturns(request, response);
  AddGroupWarnings(response.curves(0).points(0).reach(), call.extras.warnings);
  return response;
}

}  // namespace

absl::StatusOr<Plan<v1::CompareMethodsResponse>> PlanCall(v1::CompareMethodsRequest& request,
                                                          const CallGraph& on) {
  v1::FindFairSeedsRequest& options = *request.mutable_campaign();
  if (options.k() != 0 || options.method() != 0 || options.objective() != 0 ||
      !options.compare_with().empty() || options.frontier() != 0 || options.has_time_limit() ||
      options.group_contributions() || options.has_previous() || !options.compare_seeds().empty() ||
      options.people_reach() || options.has_target_reach()) {
    return InvalidArgument(
        "a comparison takes no k, method, objective, compare_with, frontier, time_limit, "
        "group_contributions, previous, compare_seeds, people_reach or target_reach in its "
        "campaign");
  }
  const bool by_budget = !request.budgets().empty();
  if (by_budget) FS_RETURN_IF_ERROR(TakeBudgets(request));
  const absl::Cleanup restore = [&] {
    if (by_budget) options.mutable_constraints()->clear_budget();
  };
  const std::set<int> given_ks(request.k().begin(), request.k().end());
  if ((given_ks.empty() ? !by_budget : *given_ks.begin() < 1) || given_ks.size() > 64 ||
      request.contenders_size() > 16) {
    return InvalidArgument(
        "a comparison takes 1 to 64 values of k, each at least 1, and at most 16 methods");
  }
  request.mutable_k()->Assign(given_ks.begin(), given_ks.end());
  const std::vector<int> ks = given_ks.empty() ? std::vector{0} : ToVector(request.k());
  FS_ASSIGN_OR_RETURN(Campaign campaign, Campaign::Resolve(options, ks, on));
  if (by_budget) {
    v1::Constraints least = options.constraints();
    least.set_budget(request.budgets(0));
    std::vector<Warning> known;
    FS_RETURN_IF_ERROR(
        RulesFor(on.graph, least, ks[0], campaign.scenario.reached(), known).status());
  }
  if (request.contenders().empty()) AddDefaultContenders(request, campaign);
  if (!request.has_repeats()) request.set_repeats(1);
  if (request.repeats() < 1 || request.repeats() > 100 ||
      request.repeats() * std::max(request.k_size(), request.budgets_size()) *
              request.contenders_size() >
          4096) {
    return InvalidArgument(
        "a comparison takes 1 to 100 repeats, and at most 4,096 runs over all its methods and "
        "values of k");
  }

  const int k = ks[0];
  v1::Targets used;
  std::vector<std::vector<Contender>> all_runs;
  std::vector<Contender> contenders;  // The first run of each.
  for (v1::Contender& named : *request.mutable_contenders()) {
    if (named.method() == v1::METHOD_UNSPECIFIED) named.set_method(v1::METHOD_OPTIMIZE);
    FS_ASSIGN_OR_RETURN(const v1::Targets targets, TargetsOf(named, options.targets()));
    FS_ASSIGN_OR_RETURN(
        all_runs.emplace_back(),
        RunsOf({named.method(), k, named.objective(), targets}, request, campaign, on.graph));
    contenders.push_back(all_runs.back().front());
    named.set_objective(contenders.back().selection.objective());
    used.MergeFrom(targets);
  }
  const v1::Targets& given = options.targets();
  if (used.has_max_gap() != given.has_max_gap() || used.has_min_ratio() != given.has_min_ratio() ||
      used.has_inequality_aversion() != given.has_inequality_aversion() ||
      used.floors().empty() != given.floors().empty()) {
    return InvalidArgument(
        "a target or an aversion is given that none of the methods compared can use");
  }
  FS_RETURN_IF_ERROR(CheckEmbeddingOptionsUsed(options, contenders));
  FS_ASSIGN_OR_RETURN(auto greedy, RunsOf({v1::METHOD_GREEDY, k}, request, campaign, on.graph));
  return Plan<v1::CompareMethodsResponse>{
      StepsOf(campaign, contenders),
      std::bind_front(Compare, std::cref(request), std::move(campaign), std::move(all_runs),
                      std::move(greedy))};
}

}  // namespace fairseed
