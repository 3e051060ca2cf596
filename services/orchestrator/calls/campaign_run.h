// The steps that the calls about seeds share: selecting for a contender, and scoring seeds.
#ifndef FAIRSEED_SERVICES_ORCHESTRATOR_CALLS_CAMPAIGN_RUN_H_
#define FAIRSEED_SERVICES_ORCHESTRATOR_CALLS_CAMPAIGN_RUN_H_

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "lib/base/status_macros.h"
#include "lib/campaign/contender.h"
#include "lib/campaign/convert.h"
#include "services/orchestrator/calls/plan.h"

namespace fairseed {

// For a campaign in which these contenders run.
StepList StepsOf(const Campaign& campaign, std::span<const Contender> contenders);

class CampaignRun {
 public:
  // First learns from the log if that is used, infers groups if that is asked for, and trains
  // ELAINE if some edges' topics are blank. `call` must outlive the run.
  static absl::StatusOr<CampaignRun> Begin(const Campaign& campaign, const CallContext& call);

  // With its goal for the groups as they are now, which inference may have changed.
  absl::StatusOr<Contender> Aimed(Contender contender) const;

  // One contender's seeds, and once they are scored, how they do.
  struct Outcome {
    const Method* method = nullptr;
    SelectionResult selection;
    v1::MethodResult result;
    bool ignores_options = false;  // Whether it is scored under options that it did not respect.
    bool no_critics = false;       // Whether a fair method had an embedding without critics.

    std::vector<NodeId> seeds() const { return ToVector(selection.seeds().nodes()); }
  };
  // Called only if they are needed.
  using GreedySeeds = std::function<absl::StatusOr<std::vector<NodeId>>()>;

  // `greedy` must outlive the result.
  GreedySeeds SeedsOf(const Contender& greedy);

  // Trains if need be and selects, in this `share` of the time that is left. The selection's
  // seconds include the training's. If the selector could not rule out that greedy's seeds meet the
  // goal better, a trial decides.
  absl::StatusOr<Outcome> Choose(const Contender& contender, const GreedySeeds& greedy,
                                 double share);
  // Chooses and scores.
  absl::StatusOr<Outcome> Run(const Contender& contender, const GreedySeeds& greedy,
                              double share = 1);

  // Chooses for `main`, while another thread runs greedy, as the optimizer's search leaves cores
  // idle. If `main` is greedy, neither is scored.
  struct Pair {
    Outcome main;
    Outcome greedy;
  };
  absl::StatusOr<Pair> ChooseBesideGreedy(const Contender& main, const Contender& greedy,
                                          double share);

  // With all but its method.
  absl::StatusOr<v1::MethodResult> Score(const std::vector<NodeId>& seeds, double share,
                                         std::string_view subject);
  // For a reply's own seeds, also with their contributions and who is left out. `people_reach` gets
  // the name of that file, if it is asked for. Refuses seeds that would give away inferred groups.
  absl::StatusOr<v1::MethodResult> ScoreOwn(const std::vector<NodeId>& seeds, double share,
                                            std::string& people_reach);

  // All that is known beforehand of a reply's own seeds.
  absl::StatusOr<internal::Forecast> Foresee(const std::vector<NodeId>& seeds, double share);
  // From now on.
  void SetDeadline(const google::protobuf::Duration& within) {
    *scenario_.mutable_diffusion()->mutable_within() = within;
  }
  // As Attributor::Attribute.
  absl::StatusOr<Attribution> Attribute(std::span<const Adopter> adopters, int64_t end) const;

  // The groups by which the contender chose, and the reach by those of seeds whose own is `plain`.
  const Groups& GroupsAsChosen(const Contender& contender) const;
  absl::StatusOr<v1::Reach> ReachAsChosen(const Contender& contender,
                                          const std::vector<NodeId>& seeds, const v1::Reach& plain,
                                          double share);
  // The same on samples that are never shown, for choosing among plans. So the figures that are
  // shown owe nothing to that choice.
  absl::StatusOr<v1::Reach> Trial(const Contender& contender, const std::vector<NodeId>& seeds,
                                  double share);

  template <typename Response>
  absl::Status AddFirstWave(Response& response) {
    if (!campaign_.reached.empty()) response.set_reached_before(campaign_.ReachedBefore());
    if (scenario_.spreaders().empty()) return absl::OkStatus();
    FS_ASSIGN_OR_RETURN(const v1::MethodResult alone, Score({}, 0.5, "the first wave"));
    *response.mutable_first_wave_alone() = alone.reach().total();
    return absl::OkStatus();
  }

  // For a reply's own seeds: what shows the range of probabilities that were assumed.
  template <typename Response>
  absl::Status AddSideFigures(const std::vector<NodeId>& seeds, Response& response) {
    FS_RETURN_IF_ERROR(AddFirstWave(response));
    FS_ASSIGN_OR_RETURN(const double alone,
                        campaign_.ReachOfSeedsAlone(
                            call_.graph, seeds, model_ ? model_->as_seeds : std::vector<float>()));
    response.set_reach_of_seeds_alone(alone);
    if (assumptions_.probabilities_measured()) return absl::OkStatus();
    FS_ASSIGN_OR_RETURN(v1::Reach half, ReachAtHalf(seeds));
    if (!half.time_limited()) *response.mutable_reach_at_half() = std::move(half);
    return absl::OkStatus();
  }

  const Campaign& campaign() const { return campaign_; }  // With any inferred groups.
  const v1::Assumptions& assumptions() const { return assumptions_; }
  const LearnedModel* model() const { return model_.get(); }  // If the log is used.
  bool counts_newcomers() const { return with_newcomers_ != nullptr; }
  bool time_limited() const { return time_limited_; }

 private:
  CampaignRun(const Campaign& campaign, const CallContext& call)
      : campaign_(campaign), call_(call), scenario_(campaign.scenario) {}

  // These two change nothing of the run, so another thread may call them for a method that trains
  // nothing.
  absl::StatusOr<Outcome> Select(const Contender& contender, const Steps& steps) const;
  absl::StatusOr<v1::MethodResult> Measure(const std::vector<NodeId>& seeds, const Steps& steps,
                                           std::string_view subject) const;

  Scoring scoring() const {
    return {campaign_.simulation, campaign_.random_seed, campaign_.accuracy};
  }
  v1::MethodResult ResultOf(const std::vector<NodeId>& seeds, v1::Reach reach) const;

  absl::Status CheckHidesGuessesOf(const std::vector<NodeId>& seeds, const v1::Reach& reach) const;

  // Whether its seeds are chosen on `with_newcomers_`. Targets are about the graph's own people.
  bool CountsNewcomers(const Contender& contender) const;
  void AddNewcomers(internal::Grouping& grouping) const;

  absl::Status LearnFromLog();
  absl::Status FollowFirstWave();
  absl::Status WeighNewcomers();
  absl::Status InferGroups();
  void AddWarnings(const Outcome& outcome);
  void NoteTimeLimit(bool cut_short);
  internal::SimulateRequest Simulation(std::vector<NodeId> seeds) const;
  absl::StatusOr<v1::Reach> ReachAtHalf(const std::vector<NodeId>& seeds);

  Campaign campaign_;
  const CallContext& call_;
  internal::Scenario scenario_;  // With its topics complete, and its probabilities learned.
  std::shared_ptr<const LearnedModel> model_;  // If the log is used.
  // Where newcomers count in the choice: the groups in which each person also stands for theirs.
  std::shared_ptr<const Groups> with_newcomers_;
  v1::Assumptions assumptions_;
  bool time_limited_ = false;
};

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_ORCHESTRATOR_CALLS_CAMPAIGN_RUN_H_
