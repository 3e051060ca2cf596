// The parts of a CampaignRun that score seeds.

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "google/protobuf/util/time_util.h"
#include "lib/campaign/inference.h"
#include "lib/campaign/selection_options.h"
#include "lib/io/export.h"
#include "lib/learning/track_record.h"
#include "services/common/sample_messages.h"
#include "services/orchestrator/calls/campaign_run.h"
#include "services/orchestrator/catalog/stored.h"

namespace fairseed {
namespace {

// `shares` are for the `ascending` nodes, and if `by_group`, have a value for each group.
void AddContributions(const std::vector<NodeId>& nodes, std::span<const NodeId> ascending,
                      std::span<const double> shares, const Groups& groups, bool by_group,
                      v1::MethodResult& result) {
  const size_t width = by_group ? groups.size() : 1;
  for (size_t i = 0; i < nodes.size(); ++i) {
    const size_t row = std::ranges::lower_bound(ascending, nodes[i]) - ascending.begin();
    v1::Seed& seed = *result.mutable_seeds(i);
    double total = 0;
    for (size_t g = 0; g < width; ++g) {
      const double share = shares[row * width + g];
      total += by_group ? groups.share(g) * share : share;
      if (by_group && groups[g].steers) seed.add_group_contributions(share);
    }
    seed.set_contribution(total);
  }
}

bool ContributesByGroup(const Campaign& campaign) {
  return campaign.group_contributions && (*campaign.groups)[0].kind != Group::Kind::kEveryone;
}

void AddHistories(std::span<const TrackRecord> records, v1::MethodResult& result) {
  for (int i = 0; i < result.seeds_size(); ++i) {
    v1::Seed::History& history = *result.mutable_seeds(i)->mutable_history();
    history.set_adoptions(records[i].adoptions);
    history.set_brought_in(records[i].brought_in);
    if (records[i].adoptions > 0)
      *history.mutable_last_seen() =
          google::protobuf::util::TimeUtil::MicrosecondsToTimestamp(records[i].last_seen);
  }
}

std::vector<PointGroup> KnownGroupsOf(NodeId node, const Groups& groups) {
  std::vector<PointGroup> labels;
  for (const std::vector<GroupId>& partition : groups.partitions) {
    if (partition[node] >= Groups::kOutside ||
        groups[partition[node]].kind == Group::Kind::kEveryone)
      continue;
    const Group& group = groups[partition[node]];
    labels.push_back({absl::StrCat(group.attribute, ": ", group.value), group.size()});
  }
  return labels;
}

}  // namespace

internal::SimulateRequest CampaignRun::Simulation(std::vector<NodeId> seeds) const {
  for (const auto& spreader : scenario_.spreaders()) seeds.push_back(spreader.node());
  std::ranges::sort(seeds);
  internal::SimulateRequest simulate;
  simulate.mutable_seeds()->Add(seeds.begin(), seeds.end());
  *simulate.mutable_grouping() = campaign_.grouping;
  *simulate.mutable_scenario() = scenario_;
  return simulate;
}

absl::Status CampaignRun::CheckHidesGuessesOf(const std::vector<NodeId>& seeds,
                                              const v1::Reach& reach) const {
  if (!campaign_.groups->inferred()) return absl::OkStatus();
  FS_ASSIGN_OR_RETURN(const double alone,
                      campaign_.ReachOfSeedsAlone(call_.graph, seeds,
                                                  model_ ? model_->present : std::vector<float>()));
  return CheckHidesGuesses(*campaign_.groups, seeds, reach.total().fraction() - alone);
}

v1::MethodResult CampaignRun::ResultOf(const std::vector<NodeId>& seeds, v1::Reach reach) const {
  v1::MethodResult result;
  *result.mutable_reach() = std::move(reach);
  double cost = 0;
  for (const NodeId node : seeds) {
    v1::Seed& seed = *result.add_seeds();
    seed.set_id(call_.graph.ids()[node]);
    seed.set_engaged(std::ranges::binary_search(scenario_.engaged(), node));
    seed.set_followers(call_.graph.out().degree(node));
    if (campaign_.costs.empty()) continue;
    seed.set_cost(campaign_.costs[node] / kCostUnits);
    cost += campaign_.costs[node];
  }
  if (!campaign_.costs.empty()) result.set_cost(cost / kCostUnits);
  return result;
}

absl::StatusOr<v1::MethodResult> CampaignRun::Measure(const std::vector<NodeId>& seeds,
                                                      const Steps& steps,
                                                      std::string_view subject) const {
  Scoring how = scoring();
  FS_ASSIGN_OR_RETURN(internal::Forecast forecast, steps.Simulate(Simulation(seeds), how, subject));
  how.hides_guesses = !CheckHidesGuessesOf(seeds, forecast.reach()).ok();
  if (how.hides_guesses) {
    FS_ASSIGN_OR_RETURN(forecast, steps.Simulate(Simulation(seeds), how, subject));
    forecast.mutable_reach()->set_guesses_hidden(true);
  }
  return ResultOf(seeds, forecast.reach());
}

absl::StatusOr<v1::MethodResult> CampaignRun::Score(const std::vector<NodeId>& seeds, double share,
                                                    std::string_view subject) {
  FS_ASSIGN_OR_RETURN(v1::MethodResult result, Measure(seeds, call_.steps.Within(share), subject));
  NoteTimeLimit(result.reach().time_limited());
  return result;
}

absl::StatusOr<internal::Forecast> CampaignRun::Foresee(const std::vector<NodeId>& seeds,
                                                        double share) {
  Scoring how = scoring();
  how.own = true;
  how.group_contributions = ContributesByGroup(campaign_);
  how.people_reach = campaign_.people_reach;
  FS_ASSIGN_OR_RETURN(internal::Forecast forecast,
                      call_.steps.Within(share).Simulate(Simulation(seeds), how, ""));
  NoteTimeLimit(forecast.time_limited());
  FS_RETURN_IF_ERROR(CheckHidesGuessesOf(seeds, forecast.reach()));
  return forecast;
}

absl::StatusOr<v1::MethodResult> CampaignRun::ScoreOwn(const std::vector<NodeId>& seeds,
                                                       double share, std::string& people_reach) {
  const Groups& groups = *campaign_.groups;
  const Steps& steps = call_.steps;
  FS_ASSIGN_OR_RETURN(const internal::Forecast forecast, Foresee(seeds, share));
  v1::MethodResult result = ResultOf(seeds, forecast.reach());
  AddContributions(seeds, Simulation(seeds).seeds(), forecast.contributions(), groups,
                   ContributesByGroup(campaign_), result);
  if (model_) AddHistories(TrackRecordsOf(seeds, call_.graph, *model_), result);
  for (const NodeId seed : campaign_.reports_seed_groups ? seeds : std::vector<NodeId>())
    call_.extras.seed_groups.push_back(KnownGroupsOf(seed, groups));
  if (!campaign_.people_reach) return result;
  const std::vector<float> chances =
      ChancesOf(TallyOf(forecast.chances()), call_.graph.num_nodes(), campaign_.reached);
  std::string csv = "id,reach\n";
  for (NodeId node = 0; node < chances.size(); ++node)
    absl::StrAppend(&csv, CsvField(call_.graph.ids()[node]), ",", chances[node], "\n");
  FS_ASSIGN_OR_RETURN(const std::string digest, steps.workspace.artifacts().Put(steps.scope, csv));
  people_reach = ArtifactName(steps.scope, digest);
  return result;
}

absl::StatusOr<v1::Reach> CampaignRun::ReachAtHalf(const std::vector<NodeId>& seeds) {
  internal::SimulateRequest simulate = Simulation(seeds);
  simulate.mutable_scenario()->set_halved(true);
  Scoring how = scoring();
  how.accuracy = how.accuracy.Coarser();
  FS_ASSIGN_OR_RETURN(const auto forecast,
                      call_.steps.Within(0.8).Simulate(simulate, how, "half the probabilities"));
  NoteTimeLimit(forecast.time_limited());
  return forecast.reach();
}

}  // namespace fairseed
