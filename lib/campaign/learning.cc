#include "lib/campaign/learning.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "lib/base/errors.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "lib/influence/probabilities.h"

namespace fairseed {
namespace {

// As the comments of v1::Finding say.
v1::Finding FindingOf(const LearnedInfluence::Share& share, const EventLog& log) {
  if (log.size() - log.num_items() < 100) return v1::FINDING_TOO_THIN;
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
  fill(message.mutable_counts(), kCounts);
  fill(message.mutable_uniform(), kUniform);
  fill(message.mutable_weighted_cascade(), kWeightedCascade);
  return message;
}

v1::GroupInfluence DescribeGroup(const LearnedInfluence& learned, const Graph& graph,
                                 const Groups& groups, size_t g,
                                 const std::vector<uint32_t>& adoptions) {
  const Group& group = groups[g];
  const std::vector<GroupId>& group_of = groups.partitions[group.partition];
  v1::GroupInfluence message;
  message.set_attribute(group.attribute);
  message.set_value(group.value);
  message.set_size(group.members.size());
  double influenced = 0;
  std::vector<std::pair<int, double>> arcs_and_sums(groups.size());
  for (const NodeId person : group.members) {
    message.set_adoptions(message.adoptions() + adoptions[person]);
    influenced += learned.influenced_by_person[person];
    for (ArcId arc = graph.out().offsets[person]; arc < graph.out().offsets[person + 1]; ++arc) {
      auto& [arcs, sum] = arcs_and_sums[group_of[graph.out().neighbors[arc]]];
      ++arcs;
      sum += learned.probabilities[arc];
    }
  }
  message.set_influenced_share(influenced / std::max(message.adoptions(), 1));
  for (size_t other = 0; other < groups.size(); ++other) {
    const auto [arcs, sum] = arcs_and_sums[other];
    if (arcs == 0) continue;
    v1::GroupInfluence::Sway& sway = *message.add_sways();
    sway.set_group(other);
    sway.set_arcs(arcs);
    sway.set_probability(sum / arcs);
    sway.set_people_per_adopter(sum / group.members.size());
  }
  if (learned.backtest.groups[g].cases > 0)
    *message.mutable_backtest() = BacktestMessage(learned.backtest.groups[g]);
  return message;
}

}  // namespace

// The three that give probabilities were often counted from the log itself, and would leak the
// held-out items into the backtest.
std::vector<std::string> DefaultLearningColumns(const Graph& graph) {
  std::vector<std::string> names;
  for (const auto& [name, values] : graph.edge_columns()) {
    if (name != kProbabilityColumn && name != kSharesColumn && name != kExposuresColumn)
      names.push_back(name);
  }
  return names;
}

bool UsesLog(const Graph& graph, const v1::DiffusionOptions& diffusion) {
  return !graph.log().empty() && !diffusion.has_probability() && !diffusion.weighted_cascade() &&
         !diffusion.has_viral_coefficient();
}

template <typename Holder>
absl::StatusOr<internal::LearnRequest> LearningFor(const Graph& graph, Holder& holder,
                                                   const AttributeList& attributes,
                                                   uint64_t random_seed) {
  internal::LearnRequest request;
  *request.mutable_grouping()->mutable_attributes() = attributes;
  request.set_random_seed(random_seed);
  if (!holder.has_learning()) {
    for (const std::string& name : DefaultLearningColumns(graph))
      holder.mutable_learning()->add_edge_columns(name);
  }
  *request.mutable_options() = holder.learning();
  FS_ASSIGN_OR_RETURN(const LearnOptions options, LearnOptionsFor(graph, request));
  request.mutable_options()->Clear();
  for (const EdgeColumn* column : options.edge_columns)
    request.mutable_options()->add_edge_columns(column->name);
  *holder.mutable_learning() = request.options();
  return request;
}

template absl::StatusOr<internal::LearnRequest> LearningFor(const Graph&, v1::DiffusionOptions&,
                                                            const AttributeList&, uint64_t);
template absl::StatusOr<internal::LearnRequest> LearningFor(const Graph&,
                                                            v1::LearnInfluenceRequest&,
                                                            const AttributeList&, uint64_t);

absl::StatusOr<LearnOptions> LearnOptionsFor(const Graph& graph,
                                             const internal::LearnRequest& request) {
  if (graph.log().empty())
    return InvalidArgument("the graph has no log to learn from; give it one with ",
                           OptionName("events"));
  std::set<const EdgeColumn*> columns;
  for (const std::string& name : request.options().edge_columns()) {
    const EdgeColumn* column = graph.FindEdgeColumn(name);
    if (column == nullptr) return InvalidArgument("unknown edge column ", Quoted(name));
    columns.insert(column);
  }
  return LearnOptions{request.random_seed(), {columns.begin(), columns.end()}};
}

internal::LearnResponse::Result FindingsOf(const LearnedInfluence& learned, const Graph& graph,
                                           const Groups& groups) {
  internal::LearnResponse::Result result;
  result.set_along_direction(learned.along_direction);
  result.set_against_direction(learned.against_direction);
  v1::LearnInfluenceResponse& reply = *result.mutable_findings();
  result.set_coarse_times(learned.coarse_times);
  reply.set_finding(learned.coarse_times ? v1::FINDING_TOO_THIN
                                         : FindingOf(learned.influenced, graph.log()));
  reply.set_virality_spread(learned.virality_spread);
  reply.set_influenced_share(learned.influenced.mean);
  reply.mutable_influenced_interval()->set_low(learned.influenced.low);
  reply.mutable_influenced_interval()->set_high(learned.influenced.high);
  reply.set_shared_taste_share(learned.by_taste);
  reply.set_unprompted_share(1 - learned.influenced.mean - learned.by_taste);
  reply.set_viral_coefficient(ViralCoefficient(
      graph, std::accumulate(learned.probabilities.begin(), learned.probabilities.end(), 0.0)));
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
  if (groups[0].kind == Group::Kind::kEveryone) return result;
  std::vector<uint32_t> adoptions(graph.num_nodes());
  for (const NodeId person : graph.log().people) ++adoptions[person];
  for (size_t g = 0; g < groups.size(); ++g)
    *reply.add_groups() = DescribeGroup(learned, graph, groups, g, adoptions);
  return result;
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
