#include "lib/campaign/findings.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "google/protobuf/util/time_util.h"
#include "lib/base/distributions.h"
#include "lib/influence/probabilities.h"
#include "lib/learning/flops.h"

namespace fairseed {
namespace {

// As the comments of v1::Finding say.
v1::Finding FindingOf(const LearnedInfluence& learned, const EventLog& log) {
  const LearnedInfluence::Share& share = learned.influenced;
  if (learned.coarse_times ||
      std::ssize(log) - learned.burst_events < 100 + static_cast<int64_t>(log.num_items()))
    return v1::FINDING_TOO_THIN;
  if (share.high < 0.05) return v1::FINDING_LITTLE_OR_NO_INFLUENCE;
  return share.low < 0.02 || share.high - share.low > share.mean ? v1::FINDING_TOO_THIN
                                                                 : v1::FINDING_INFLUENCE;
}

v1::Backtest BacktestMessage(const BacktestScores& scores) {
  v1::Backtest message;
  message.set_cases(scores.cases);
  message.set_adoptions(scores.adoptions);
  const auto fill = [&](v1::Backtest::Score* to, Predictor predictor) {
    const BacktestScores::Score& score = scores.scores[predictor];
    if (score.auc) to->set_auc(*score.auc);
    if (scores.adoptions > 0) to->set_predicted_over_actual(score.predicted / scores.adoptions);
  };
  fill(message.mutable_learned(), kLearned);
  fill(message.mutable_influence(), kInfluenceAlone);
  fill(message.mutable_counts(), kCounts);
  fill(message.mutable_uniform(), kUniform);
  fill(message.mutable_weighted_cascade(), kWeightedCascade);
  return message;
}

v1::GroupInfluence DescribeGroup(const LearnedInfluence& learned, const Groups& groups, size_t g) {
  const Group& group = groups[g];
  v1::GroupInfluence message;
  message.set_attribute(group.attribute);
  message.set_value(group.value);
  if (learned.backtest.total.cases > 0 && learned.backtest.groups[g].cases > 0)
    *message.mutable_backtest() = BacktestMessage(learned.backtest.groups[g]);
  return message;
}

v1::LogTrends TrendsOf(const LearnedInfluence& learned) {
  const LearnedModel& model = learned.model;
  v1::LogTrends trends;
  trends.set_yearly_departures(
      ChanceOfAny(model.leaving * absl::ToDoubleMicroseconds(absl::Hours(24 * 365))));
  const Pulls& pulls =
      model.referrers.Caused() > model.senders.Caused() ? model.referrers : model.senders;
  if (pulls.dispersions.passing > 0)
    trends.set_half_life_seconds(pulls.dispersions.half_life / 1e6);
  trends.set_level_today(pulls.level);
  trends.set_burst_events(learned.burst_events);
  const ForwardTest& test = learned.forward_test;
  if (test.seeds == 0) return trends;
  v1::ForwardTest& message = *trends.mutable_forward_test();
  *message.mutable_cutoff() =
      google::protobuf::util::TimeUtil::MicrosecondsToTimestamp(test.cutoff);
  message.set_seeds(test.seeds);
  message.set_forecast_active(test.active.forecast);
  message.set_active(std::llround(test.active.actual));
  message.set_forecast_people(test.people.forecast);
  message.set_people(test.people.actual);
  message.set_failed(test.failed());
  return trends;
}

}  // namespace

internal::LearnResponse::Result FindingsOf(const LearnedInfluence& learned, const Graph& graph,
                                           const Groups& groups) {
  internal::LearnResponse::Result result;
  result.set_along_direction(learned.along_direction);
  result.set_against_direction(learned.against_direction);
  result.set_coarse_times(learned.coarse_times);
  v1::LearnInfluenceResponse& reply = *result.mutable_findings();
  reply.set_finding(FindingOf(learned, graph.log()));
  *reply.mutable_trends() = TrendsOf(learned);
  reply.set_virality_spread(std::sqrt(learned.model.virality_dispersion));
  reply.set_influenced_share(learned.influenced.mean);
  reply.mutable_influenced_interval()->set_low(learned.influenced.low);
  reply.mutable_influenced_interval()->set_high(learned.influenced.high);
  reply.set_shared_taste_share(learned.model.by_taste);
  reply.set_unprompted_share(std::max(1 - learned.influenced.mean - learned.model.by_taste, 0.0));
  reply.mutable_delay()->set_low_seconds(learned.delay_seconds[0]);
  reply.mutable_delay()->set_median_seconds(learned.delay_seconds[1]);
  reply.mutable_delay()->set_high_seconds(learned.delay_seconds[2]);
  reply.mutable_edge_columns()->Add(learned.edge_columns.begin(), learned.edge_columns.end());
  if (learned.backtest.total.cases > 0) {
    v1::Backtest& backtest = *reply.mutable_backtest() = BacktestMessage(learned.backtest.total);
    backtest.set_items(learned.backtest.items);
    for (const auto& [cases, adoptions, predicted] : learned.backtest.calibration) {
      v1::Backtest::Bin& bin = *backtest.add_calibration();
      bin.set_cases(cases);
      bin.set_predicted(predicted / cases);
      bin.set_actual(1.0 * adoptions / cases);
    }
  }
  result.set_fitted_events(std::ssize(graph.log()));
  result.set_fitted_until(std::ranges::max(graph.log().times));
  for (size_t g = 0; g < groups.size() && groups[0].kind != Group::Kind::kEveryone; ++g)
    *reply.add_groups() = DescribeGroup(learned, groups, g);
  CountPeople(learned.model, graph, groups, reply);
  for (int g = 0; g < reply.groups_size(); ++g) {
    double influenced = 0;
    for (const NodeId person : groups[g].members)
      influenced += learned.influenced_by_person[person];
    reply.mutable_groups(g)->set_influenced_share(influenced /
                                                  std::max(reply.groups(g).adoptions(), 1));
  }
  return result;
}

void CountPeople(const LearnedModel& model, const Graph& graph, const Groups& groups,
                 v1::LearnInfluenceResponse& findings) {
  double gone = 0;
  for (const float present : model.present) gone += 1.0 - present;
  findings.mutable_trends()->set_departed(gone / graph.num_nodes());
  std::vector<uint32_t> adoptions(graph.num_nodes());
  for (const NodeId person : graph.log().people) ++adoptions[person];
  for (int g = 0; g < findings.groups_size(); ++g) {
    uint32_t adopted = 0;
    double departed = 0;
    for (const NodeId person : groups[g].members) {
      adopted += adoptions[person];
      if (!model.present.empty()) departed += 1 - model.present[person];
    }
    v1::GroupInfluence& group = *findings.mutable_groups(g);
    group.set_size(groups[g].members.size());
    group.set_adoptions(adopted);
    group.set_departed(departed / groups[g].members.size());
  }
}

void NoteFlops(const LearnedModel& model, const Graph& graph, v1::LogTrends& trends) {
  trends.clear_flops();
  const std::optional<Flops> flops = FindFlops(graph, model);
  if (!flops) return;
  trends.mutable_flops()->set_campaigns(flops->campaigns);
  trends.mutable_flops()->set_forecast_people(flops->spread.expected);
  trends.mutable_flops()->set_people(flops->spread.count);
}

std::vector<float> ProbabilitiesToExport(const LearnedModel& model, const Graph& graph,
                                         int32_t category) {
  std::vector<float> probabilities = model.ArcProbabilities(graph, category);
  for (NodeId person = 0; person < model.present.size(); ++person) {
    for (ArcId arc = graph.out().offsets[person]; arc < graph.out().offsets[person + 1]; ++arc)
      probabilities[arc] *= model.present[person];
  }
  return probabilities;
}

double NewcomersPerAdopter(const LearnedModel& model, const Graph& graph, int32_t category) {
  if (model.newcomers.empty()) return 0;
  double sum = 0;
  for (const NodeId person : graph.log().people) sum += model.newcomers.Of(person, category).mean;
  return sum / graph.log().size();
}

void AddSways(const LearnedModel& model, const Graph& graph, const Groups& groups, int32_t category,
              std::span<const float> probabilities, v1::LearnInfluenceResponse& reply) {
  // Only those who are still there adopt.
  const double all = std::accumulate(probabilities.begin(), probabilities.end(), 0.0);
  reply.set_viral_coefficient(ViralCoefficient(graph, all) /
                              std::max(1 - reply.trends().departed(), 1e-9));
  if (!model.newcomers.empty())
    reply.set_newcomers_per_adopter(NewcomersPerAdopter(model, graph, category));
  for (int g = 0; g < reply.groups_size(); ++g) {
    const std::vector<GroupId>& group_of = groups.partitions[groups[g].partition];
    std::vector<std::pair<int, double>> arcs_and_sums(groups.size());
    for (const NodeId person : groups[g].members) {
      for (ArcId arc = graph.out().offsets[person]; arc < graph.out().offsets[person + 1]; ++arc) {
        auto& [arcs, sum] = arcs_and_sums[group_of[graph.out().neighbors[arc]]];
        ++arcs;
        sum += probabilities[arc];
      }
    }
    v1::GroupInfluence& group = *reply.mutable_groups(g);
    for (size_t other = 0; other < groups.size(); ++other) {
      const auto [arcs, sum] = arcs_and_sums[other];
      if (arcs == 0) continue;
      v1::GroupInfluence::Sway& sway = *group.add_sways();
      sway.set_group(other);
      sway.set_arcs(arcs);
      sway.set_probability(sum / arcs);
      sway.set_people_per_adopter(sum / std::max(group.size() * (1 - group.departed()), 1e-9));
    }
  }
}

v1::LogTrends TrendsAt(absl::Time now, const v1::Log& log, v1::LogTrends trends) {
  const absl::Time end = absl::FromUnixSeconds(log.end_time().seconds());
  absl::Duration lasts = (end - absl::FromUnixSeconds(log.start_time().seconds())) / 4;
  if (trends.has_half_life_seconds())
    lasts = std::min(lasts, absl::Seconds(trends.half_life_seconds()));
  trends.set_old(now - end > std::max(lasts, absl::Hours(30 * 24)));
  return trends;
}

void AddLearningWarnings(const internal::LearnResponse::Result& learned,
                         std::vector<Warning>& warnings) {
  if (learned.coarse_times()) warnings.push_back({Warning::Kind::kCoarseTimes});
  // Below this many, chance alone can make a count twice another.
  constexpr int kEnoughToJudge = 50;
  if (learned.against_direction() >
      std::max<int64_t>(2 * learned.along_direction(), kEnoughToJudge)) {
    warnings.push_back({.kind = Warning::Kind::kLogAgainstDirection,
                        .count = learned.against_direction(),
                        .total = learned.along_direction()});
  }
  const v1::Backtest& backtest = learned.findings().backtest();
  const double ratio = backtest.learned().predicted_over_actual();
  if (backtest.adoptions() >= kEnoughToJudge && (ratio < 0.5 || ratio > 2)) {
    warnings.push_back({.kind = Warning::Kind::kBacktestMissed,
                        .count = std::llround(ratio * backtest.adoptions()),
                        .total = backtest.adoptions()});
  }
}

}  // namespace fairseed
