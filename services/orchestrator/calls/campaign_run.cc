#include "services/orchestrator/calls/campaign_run.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <map>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/time/clock.h"
#include "lib/base/errors.h"
#include "lib/base/guarded.h"
#include "lib/base/periodic.h"
#include "lib/campaign/assumptions.h"
#include "lib/campaign/enum_names.h"
#include "lib/campaign/findings.h"
#include "lib/campaign/selection_options.h"
#include "lib/campaign/timeline.h"
#include "lib/learning/regression.h"
#include "services/orchestrator/calls/embedding_run.h"
#include "services/orchestrator/calls/verdicts.h"

namespace fairseed {
namespace {

// Of a contender's time, under a limit. Scoring gets its part even if the selection overruns.
constexpr double kShareToSelect = 0.65;

// The share of the time that is left, once the selection's part of `share` has gone.
double AfterSelecting(double share) {
  return share * (1 - kShareToSelect) / (1 - share * kShareToSelect);
}

}  // namespace

StepList StepsOf(const Campaign& campaign, std::span<const Contender> contenders) {
  StepList steps{
      .samples = true, .learns = campaign.learning.has_value(), .inference = campaign.inference};
  if (campaign.topic_training) steps.trainings.push_back(*campaign.topic_training);
  for (const Contender& contender : contenders) {
    if (contender.training) steps.trainings.push_back(*contender.training);
  }
  return steps;
}

absl::StatusOr<CampaignRun> CampaignRun::Begin(const Campaign& campaign, const CallContext& call) {
  CampaignRun run(campaign, call);
  std::ranges::copy(campaign.warnings, std::back_inserter(call.extras.warnings));
  if (campaign.topic_training) {
    FS_ASSIGN_OR_RETURN(const Trained trained,
                        call.steps.Train(*campaign.topic_training, "blank topics"));
    run.scenario_.set_completed_graph(trained.stored.completed_graph());
  }
  run.assumptions_ = DescribeAssumptions(call.description, campaign);
  if (!campaign.learning && !campaign.inference) return run;
  const auto preparing = call.steps.Preparing();
  if (campaign.learning) FS_RETURN_IF_ERROR(run.LearnFromLog());
  if (!campaign.first_wave.empty()) FS_RETURN_IF_ERROR(run.FollowFirstWave());
  if (campaign.inference) FS_RETURN_IF_ERROR(run.InferGroups());
  if (campaign.learning) FS_RETURN_IF_ERROR(run.WeighNewcomers());
  return run;
}

absl::Status CampaignRun::LearnFromLog() {
  const Steps& steps = call_.steps;
  FS_ASSIGN_OR_RETURN(const auto learned, steps.Learn(*campaign_.learning));
  FS_ASSIGN_OR_RETURN(model_, steps.workspace.GetModel(steps.scope, learned.model()));
  scenario_.set_learned(learned.model());
  assumptions_.set_finding(learned.findings().finding());
  *assumptions_.mutable_trends() =
      TrendsAt(absl::Now(), call_.description.log(), learned.findings().trends());
  if (!model_->present.empty() && scenario_.diffusion().acceptance() != 1)
    assumptions_.mutable_summary()->append(
        " A seed takes part only with their chance of not having left.");
  if (const v1::Flops& flops = assumptions_.trends().flops(); flops.campaigns() > 0) {
    scenario_.set_virality(
        Tallied(flops.people(), flops.forecast_people()).Factor(kTypicalDispersion));
    assumptions_.set_virality(scenario_.virality());
  }
  AddLearningWarnings(learned, call_.extras.warnings);
  return absl::OkStatus();
}

absl::StatusOr<Attribution> CampaignRun::Attribute(std::span<const Adopter> adopters,
                                                   int64_t end) const {
  FS_ASSIGN_OR_RETURN(const Probabilities probabilities,
                      call_.steps.workspace.GetProbabilities(call_.steps.scope, scenario_));
  return Attributor(call_.graph, probabilities, model()).Attribute(adopters, end);
}

absl::Status CampaignRun::FollowFirstWave() {
  constexpr double kSpent = 0.99;  // Of a person's delays. Then they pass nothing more on.
  std::vector<Adopter> wave = campaign_.first_wave;
  const int64_t now = SettleTimes(wave, std::nullopt);
  // They are in order of time, and those who have none are most often the first wave's seeds.
  for (Adopter& one : wave) {
    if (!one.has_time()) one.time = wave[0].time;
  }
  FS_ASSIGN_OR_RETURN(const Attribution seen, Attribute(wave, now));
  // An error in the level of influence looks the same as the item's own virality.
  const double dispersion = model_->virality_dispersion + model_->level_doubt;
  scenario_.set_virality((scenario_.has_virality() ? scenario_.virality() : 1) *
                         seen.spread.Factor(dispersion));
  scenario_.set_virality_dispersion(seen.spread.Doubt(dispersion));
  assumptions_.set_virality(scenario_.virality());

  std::map<NodeId, double> ages;
  for (const Adopter& one : wave) {
    if (one.person != Adopter::kNone && model_->delays.ShareBefore(now - one.time) < kSpent)
      ages[one.person] = now - one.time;
  }
  if (std::ssize(ages) > kMaxSeeds)
    return InvalidArgument(
        ages.size(), " of those who have been reached still pass it on; the limit is ", kMaxSeeds);
  for (const auto& [person, age] : ages) {
    internal::Scenario::Spreader& spreader = *scenario_.add_spreaders();
    spreader.set_node(person);
    spreader.set_age(age);
  }
  std::vector<NodeId> spent = campaign_.reached;
  std::erase_if(spent, [&](NodeId person) { return ages.contains(person); });
  scenario_.set_reached(ListToBits(spent, call_.graph.num_nodes()));
  return absl::OkStatus();
}

// Nothing says whether a newcomer is in a target audience, or what they are worth.
absl::Status CampaignRun::WeighNewcomers() {
  constexpr double kNegligible = 0.01;  // For each adopter; the selection itself is no finer.
  const v1::AudienceOptions& audience = campaign_.grouping.audience();
  FS_ASSIGN_OR_RETURN(const int32_t category,
                      FindCategory(call_.graph, scenario_.diffusion().category()));
  if (!audience.filters().empty() || !audience.value_attribute().empty() ||
      NewcomersPerAdopter(*model_, call_.graph, category) < kNegligible)
    return absl::OkStatus();
  internal::Grouping grouping = campaign_.grouping;
  AddNewcomers(grouping);
  FS_ASSIGN_OR_RETURN(with_newcomers_,
                      call_.steps.workspace.GetGroups(call_.steps.scope, grouping));
  assumptions_.mutable_summary()->append(
      " Methods that simulate count newcomers toward the groups of those who bring them in, unless "
      "there are targets, a frontier or the objective diversity.");
  return absl::OkStatus();
}

void CampaignRun::AddNewcomers(internal::Grouping& grouping) const {
  grouping.set_newcomers(scenario_.learned());
  grouping.set_category(scenario_.diffusion().category());
}

bool CampaignRun::CountsNewcomers(const Contender& contender) const {
  return with_newcomers_ != nullptr && contender.method->samples && !contender.goal.has_targets() &&
         !contender.own_floors && !contender.has_target_reach &&
         contender.selection.frontier() == 0;
}

const Groups& CampaignRun::GroupsAsChosen(const Contender& contender) const {
  return CountsNewcomers(contender) ? *with_newcomers_ : *campaign_.groups;
}

absl::StatusOr<v1::Reach> CampaignRun::ReachAsChosen(const Contender& contender,
                                                     const std::vector<NodeId>& seeds,
                                                     const v1::Reach& plain, double share) {
  if (!CountsNewcomers(contender) || plain.guesses_hidden()) return plain;
  internal::SimulateRequest simulate = Simulation(seeds);
  AddNewcomers(*simulate.mutable_grouping());
  FS_ASSIGN_OR_RETURN(const auto forecast,
                      call_.steps.Within(share).Simulate(simulate, scoring(), "newcomers"));
  NoteTimeLimit(forecast.time_limited());
  return forecast.reach();
}

absl::StatusOr<v1::Reach> CampaignRun::Trial(const Contender& contender,
                                             const std::vector<NodeId>& seeds, double share) {
  internal::SimulateRequest simulate = Simulation(seeds);
  if (CountsNewcomers(contender)) AddNewcomers(*simulate.mutable_grouping());
  const Scoring trial{.random_seed = StreamKey(campaign_.random_seed, Purpose::kTrials),
                      .accuracy = campaign_.accuracy};
  FS_ASSIGN_OR_RETURN(const auto forecast,
                      call_.steps.Within(share).Simulate(simulate, trial, "a trial"));
  NoteTimeLimit(forecast.time_limited());
  return forecast.reach();
}

absl::Status CampaignRun::InferGroups() {
  const Steps& steps = call_.steps;
  FS_ASSIGN_OR_RETURN(const auto inferred, steps.Infer(*campaign_.inference));
  campaign_.grouping.set_guesses(inferred.guesses());
  FS_ASSIGN_OR_RETURN(campaign_.groups, steps.workspace.GetGroups(steps.scope, campaign_.grouping));
  *assumptions_.mutable_inferred_groups() = inferred.quality();
  assumptions_.mutable_summary()->append(
      " Blank groups are inferred from the graph, which assumes that the labelled people are "
      "typical.");
  return absl::OkStatus();
}

absl::StatusOr<Contender> CampaignRun::Aimed(Contender contender) const {
  if (!contender.method->optimizes) return contender;
  const internal::SelectRequest& select = contender.selection;
  FS_ASSIGN_OR_RETURN(contender.goal,
                      GoalFor(*campaign_.groups, select.objective(), select.targets()));
  return contender;
}

void CampaignRun::NoteTimeLimit(bool cut_short) {
  std::vector<Warning>& warnings = call_.extras.warnings;
  if (cut_short && !std::exchange(time_limited_, true))
    warnings.insert(warnings.begin(), {Warning::Kind::kTimeLimited});
}

void CampaignRun::AddWarnings(const Outcome& outcome) {
  const auto add_once = [&warnings = call_.extras.warnings,
                         method = EnumName(outcome.method->id)](Warning::Kind kind) {
    const auto is_it = [&](const Warning& other) {
      return other.kind == kind && other.text == method;
    };
    if (std::ranges::none_of(warnings, is_it)) warnings.push_back({kind, method});
  };
  const SelectionResult& selection = outcome.selection;
  if (outcome.no_critics) add_once(Warning::Kind::kNoCritics);
  if (outcome.ignores_options) add_once(Warning::Kind::kOptionsIgnored);
  if (selection.unconfirmed() && !selection.time_limited())
    add_once(Warning::Kind::kSelectionCapped);
  NoteTimeLimit(selection.time_limited() || outcome.result.reach().time_limited());
}

absl::StatusOr<CampaignRun::Outcome> CampaignRun::Select(const Contender& contender,
                                                         const Steps& steps) const {
  const Method& method = *contender.method;
  const std::string name = EnumName(method.id);
  internal::SelectRequest select = contender.selection;
  if (method.samples) *select.mutable_scenario() = scenario_;
  if (!select.grouping().attributes().empty())
    select.mutable_grouping()->set_guesses(campaign_.grouping.guesses());
  if (CountsNewcomers(contender)) AddNewcomers(*select.mutable_grouping());
  Outcome outcome{
      .method = &method,
      .ignores_options = !method.samples && !contender.is_default && campaign_.NeedsSamples()};
  double training_seconds = 0;
  if (contender.training) {
    FS_ASSIGN_OR_RETURN(const Trained trained, steps.Train(*contender.training, name));
    FS_RETURN_IF_ERROR(
        CheckEmbeddingFits(trained.stored.training(), method, campaign_.grouping.attributes()));
    select.set_vectors(trained.stored.vectors());
    training_seconds = trained.run.seconds();
    outcome.no_critics =
        method.embeds_fairly() && trained.stored.training().sensitive_attributes().empty();
    if (select.random_seed() == campaign_.random_seed)  // Not for the further runs of a comparison.
      NoteTraining(trained, name, *campaign_.groups, call_.extras);
  }
  FS_ASSIGN_OR_RETURN(outcome.selection, steps.Select(select, name));
  outcome.selection.set_seconds(outcome.selection.seconds() + training_seconds);
  return outcome;
}

absl::StatusOr<CampaignRun::Outcome> CampaignRun::Choose(const Contender& contender,
                                                         const GreedySeeds& greedy, double share) {
  FS_ASSIGN_OR_RETURN(Outcome outcome,
                      Select(contender, call_.steps.Within(share * kShareToSelect)));
  AddWarnings(outcome);
  if (!outcome.selection.may_trail_greedy()) return outcome;
  FS_ASSIGN_OR_RETURN(const std::vector<NodeId> rivals, greedy());
  const double each = AfterSelecting(share) / 3;
  FS_ASSIGN_OR_RETURN(const v1::Reach own, Trial(contender, outcome.seeds(), each));
  FS_ASSIGN_OR_RETURN(const v1::Reach rival, Trial(contender, rivals, each));
  if (ClearlyBetter(contender.goal, GroupsAsChosen(contender), outcome.selection, rival, own))
    outcome.selection.mutable_seeds()->mutable_nodes()->Assign(rivals.begin(), rivals.end());
  return outcome;
}

CampaignRun::GreedySeeds CampaignRun::SeedsOf(const Contender& greedy) {
  return [this, &greedy]() -> absl::StatusOr<std::vector<NodeId>> {
    FS_ASSIGN_OR_RETURN(const Outcome outcome, Choose(greedy, {}, 1));
    return outcome.seeds();
  };
}

absl::StatusOr<CampaignRun::Outcome> CampaignRun::Run(const Contender& contender,
                                                      const GreedySeeds& greedy, double share) {
  FS_ASSIGN_OR_RETURN(Outcome outcome, Choose(contender, greedy, share));
  FS_ASSIGN_OR_RETURN(outcome.result, Score(outcome.seeds(), AfterSelecting(share),
                                            EnumName(contender.method->id)));
  outcome.result.set_method(contender.method->id);
  return outcome;
}

absl::StatusOr<CampaignRun::Pair> CampaignRun::ChooseBesideGreedy(const Contender& main,
                                                                  const Contender& greedy,
                                                                  double share) {
  Pair pair;
  if (main.method == greedy.method) {
    FS_ASSIGN_OR_RETURN(pair.main, Choose(main, {}, share));
    pair.greedy = pair.main;
    return pair;
  }
  EitherStop stop(call_.steps.stop);
  Steps quiet = call_.steps.Within(share);
  quiet.stop = stop.token();
  std::atomic<bool> main_has_chosen = false;  // Until then, the progress shown is main's.
  quiet.on_progress = [&](const v1::Progress& progress) {
    if (main_has_chosen) call_.steps.on_progress(progress);
  };
  const auto run_greedy = [&]() -> absl::StatusOr<Outcome> {
    FS_ASSIGN_OR_RETURN(Outcome outcome, Select(greedy, quiet.Within(kShareToSelect)));
    FS_ASSIGN_OR_RETURN(outcome.result, Measure(outcome.seeds(), quiet, ""));
    outcome.result.set_method(greedy.method->id);
    return outcome;
  };
  const auto beside = std::async(std::launch::async, [&] { return Guarded(run_greedy); }).share();
  const absl::Cleanup end_greedy = [&] { stop.Stop(); };
  const auto greedy_seeds = [&]() -> absl::StatusOr<std::vector<NodeId>> {
    FS_RETURN_IF_ERROR(beside.get().status());
    return beside.get()->seeds();
  };
  FS_ASSIGN_OR_RETURN(pair.main, Choose(main, greedy_seeds, share));
  main_has_chosen = true;
  FS_ASSIGN_OR_RETURN(pair.greedy, beside.get());
  AddWarnings(pair.greedy);
  return pair;
}

}  // namespace fairseed
