#include "lib/campaign/scenario.h"

#include <algorithm>
#include <utility>

#include "lib/base/errors.h"
#include "lib/base/status_macros.h"
#include "lib/base/suggest.h"
#include "lib/base/text.h"
#include "lib/campaign/convert.h"
#include "lib/embedding/options.h"
#include "lib/graph/names.h"
#include "lib/influence/posterior.h"
#include "lib/influence/topics.h"

namespace fairseed {
namespace {

std::vector<Topic> Mix(const v1::DiffusionOptions& diffusion) {
  std::vector<Topic> mix;
  for (const auto& topic : diffusion.topics()) mix.push_back({topic.column(), topic.share()});
  return mix;
}

absl::StatusOr<Model> ModelOf(v1::DiffusionModel model) {
  switch (model) {
    case v1::DIFFUSION_MODEL_UNSPECIFIED:
    case v1::DIFFUSION_MODEL_INDEPENDENT_CASCADE:
      return Model::kIndependentCascade;
    case v1::DIFFUSION_MODEL_LINEAR_THRESHOLD:
      return Model::kLinearThreshold;
    default:
      return InvalidArgument("the diffusion model ", model, " is unknown");
  }
}

}  // namespace

absl::StatusOr<Probabilities> BaseProbabilities(const Graph& graph,
                                                const internal::Scenario& scenario) {
  const v1::DiffusionOptions& from = scenario.diffusion();
  DiffusionOptions options{.weighted_cascade = from.weighted_cascade(),
                           .acceptance_attribute = from.acceptance_attribute(),
                           .engaged = ToVector(scenario.engaged())};
  FS_ASSIGN_OR_RETURN(options.reached, ListFromBits(scenario.reached(), graph.num_nodes()));
  FS_ASSIGN_OR_RETURN(options.model, ModelOf(from.model()));
  if (from.has_probability()) options.probability = from.probability();
  if (from.has_viral_coefficient()) options.viral_coefficient = from.viral_coefficient();
  if (from.has_max_hops()) options.max_hops = from.max_hops();
  if (from.has_within())
    options.within = 1e6 * from.within().seconds() + from.within().nanos() / 1e3;
  for (const auto& spreader : scenario.spreaders()) {
    if (spreader.node() >= graph.num_nodes())
      return InvalidArgument("a spreader is not of the graph");
    options.spreaders.emplace_back(spreader.node(), spreader.age());
    options.engaged.push_back(spreader.node());
  }
  std::ranges::sort(options.engaged);
  if (from.has_acceptance()) options.acceptance = from.acceptance();
  FS_ASSIGN_OR_RETURN(Probabilities probabilities, ResolveProbabilities(graph, options));
  if (options.within && probabilities.source != ProbabilitySource::kLog) {
    return InvalidArgument(
        OptionName("diffusion.within"), " needs the delays that a log shows, and no log is used; ",
        OptionName("diffusion.max_hops"), " sets a deadline in steps from a seed");
  }
  if (options.within && (!(*options.within > 0) || options.max_hops)) {
    return InvalidArgument(OptionName("diffusion.within"), " must be above 0, and excludes ",
                           OptionName("diffusion.max_hops"));
  }
  if (scenario.halved()) probabilities.scale *= 0.5;
  return probabilities;
}

absl::StatusOr<bool> LacksTopics(const Graph& graph, const v1::DiffusionOptions& diffusion) {
  if (diffusion.topics().empty()) {
    if (diffusion.topic_columns().empty()) return false;
    return absl::InvalidArgumentError("topic columns are named, but no mix of topics");
  }
  FS_ASSIGN_OR_RETURN(const auto columns,
                      EdgeAttributeColumns(graph, ToVector(diffusion.topic_columns())));
  FS_RETURN_IF_ERROR(TopicDirection(columns, Mix(diffusion)).status());
  return HasBlanks(columns);
}

void AcceptIfPresent(std::vector<float> present, Probabilities& probabilities) {
  if (present.empty() || probabilities.options.acceptance == 1) return;
  for (size_t node = 0; node < probabilities.accepts.size(); ++node)
    present[node] *= probabilities.accepts[node];
  for (const NodeId node : probabilities.options.engaged) {
    if (node < present.size()) present[node] = 1;
  }
  probabilities.accepts = std::move(present);
}

absl::StatusOr<int32_t> FindCategory(const Graph& graph, std::string_view name) {
  if (name.empty()) return EventLog::kNoCategory;
  const std::vector<std::string>& known = graph.log().categories;
  const auto found = std::ranges::find_if(
      known, [&](const std::string& one) { return SameName(one, Trim(name)); });
  if (found != known.end()) return found - known.begin();
  if (known.empty()) {
    return InvalidArgument("the log has no categories, so there is no ", Quoted(name),
                           "; give them in a column ", "\"category\", or name theirs with ",
                           OptionName("category_column"));
  }
  return InvalidArgument("unknown category ", Quoted(name), ": the log has ", QuotedList(known),
                         DidYouMean(name, known));
}

absl::StatusOr<Probabilities> ProbabilitiesFor(const Graph& graph, const Graph& completed,
                                               const internal::Scenario& scenario,
                                               const std::shared_ptr<const LearnedModel>& learned) {
  FS_ASSIGN_OR_RETURN(Probabilities probabilities, BaseProbabilities(graph, scenario));
  if (probabilities.source == ProbabilitySource::kLog) {
    if (learned == nullptr)
      return absl::InvalidArgumentError("the scenario lacks the model of the graph's log");
    FS_ASSIGN_OR_RETURN(const int32_t category,
                        FindCategory(graph, scenario.diffusion().category()));
    probabilities.by_arc = learned->ArcProbabilities(graph, category);
    if (scenario.has_virality()) {
      for (float& p : probabilities.by_arc) p = std::min<float>(p * scenario.virality(), 1);
    }
    for (const auto& [person, age] : probabilities.options.spreaders) {
      const double past = learned->delays.ShareBefore(age);
      for (float& p : std::span(probabilities.by_arc)
                          .subspan(graph.out().offsets[person], graph.out().degree(person)))
        p *= (1 - past) / (1 - p * past);  // Given that it has not worked so far.
    }
    probabilities.posterior = std::make_shared<Posterior>(
        graph, learned, category, probabilities.options.acceptance != 1,
        scenario.has_virality_dispersion() ? scenario.virality_dispersion()
                                           : learned->virality_dispersion);
    AcceptIfPresent(learned->as_seeds, probabilities);
  }
  const v1::DiffusionOptions& diffusion = scenario.diffusion();
  if (diffusion.topics().empty()) return probabilities;
  if (completed.num_arcs() != graph.num_arcs())
    return absl::InvalidArgumentError("the completed graph is of another");
  FS_ASSIGN_OR_RETURN(const auto columns,
                      EdgeAttributeColumns(completed, ToVector(diffusion.topic_columns())));
  FS_ASSIGN_OR_RETURN(std::vector<float> affinities, TopicAffinities(columns, Mix(diffusion)));
  probabilities.Multiply(graph, std::move(affinities));
  return probabilities;
}

absl::StatusOr<Groups> GroupsFor(const Graph& graph, const internal::Grouping& grouping,
                                 std::span<const Guesses> guesses, const Pulls* newcomers) {
  const v1::AudienceOptions& from = grouping.audience();
  GroupOptions options{.attributes = ToVector(grouping.attributes()),
                       .intersect = from.intersect(),
                       .audit_attributes = ToVector(from.audit_attributes()),
                       .unknown_steers = from.unknown_is_group(),
                       .audience = FromProto(from.filters()),
                       .value_attribute = from.value_attribute(),
                       .infer = from.infer_groups(),
                       .guesses = guesses};
  if (from.min_group_size() < 0 || !(from.min_group_share() >= 0 && from.min_group_share() <= 1)) {
    return absl::InvalidArgumentError(
        "the least size of a group must be at least 0, and its least share in 0..1");
  }
  if (from.has_min_group_size()) options.min_people = from.min_group_size();
  if (from.has_min_group_share()) options.min_share = from.min_group_share();
  if (newcomers != nullptr && !newcomers->empty()) {
    FS_ASSIGN_OR_RETURN(const int32_t category, FindCategory(graph, grouping.category()));
    for (NodeId node = 0; node < graph.num_nodes(); ++node)
      options.values.push_back(1 + newcomers->Of(node, category).mean);
  }
  return FormGroups(graph, options);
}

}  // namespace fairseed
