#include "lib/campaign/contender.h"

#include <algorithm>

#include "lib/base/errors.h"
#include "lib/base/status_macros.h"
#include "lib/campaign/enum_names.h"
#include "lib/campaign/objective_table.h"
#include "lib/campaign/selection_options.h"

namespace fairseed {
namespace {

v1::Objective ImpliedObjective(const v1::Targets& targets) {
  if (targets.has_max_gap() || targets.has_min_ratio()) return v1::OBJECTIVE_PARITY;
  return targets.has_inequality_aversion() ? v1::OBJECTIVE_WELFARE : v1::OBJECTIVE_MAXIMIN;
}

absl::StatusOr<internal::TrainRequest> TrainingOfMethod(const Method& method, int k,
                                                        const v1::FindFairSeedsRequest& options,
                                                        const Graph& graph) {
  const std::string name = EnumName(method.id);
  const bool fair = method.embeds_fairly();
  if (fair && options.group_attributes().empty())
    return InvalidArgument(name, " needs a group attribute to be fair to");
  if (k == 0) return InvalidArgument(name, " needs k, also with a budget");
  const int clusters = options.clustering().clusters();
  if (options.clustering().has_clusters() && (clusters < 1 || clusters > 1000))
    return InvalidArgument("the number of clusters is ", clusters, "; it must be 1 to 1000");
  v1::EmbeddingOptions embedding = options.embedding();
  const bool trains = embedding.stored().empty();  // A stored one is checked once it has been read.
  if (trains) embedding.set_preset(CounterpartPreset(embedding, fair));
  FS_ASSIGN_OR_RETURN(
      internal::TrainRequest training,
      TrainingFor(graph, embedding, options.group_attributes(), options.random_seed(), fair));
  if (trains) FS_RETURN_IF_ERROR(CheckEmbeddingFits(training, method, options.group_attributes()));
  return training;
}

internal::SelectRequest SelectionFor(const Method& method, const ContenderOptions& own,
                                     const v1::FindFairSeedsRequest& options,
                                     const Campaign& campaign) {
  internal::SelectRequest select;
  select.set_method(method.id);
  select.set_k(own.k);
  *select.mutable_constraints() = options.constraints();
  select.set_reached(campaign.scenario.reached());
  if (method.random) select.set_random_seed(options.random_seed());
  if (method.embeds()) *select.mutable_clustering() = options.clustering();
  bool uses_groups = method.embeds_fairly();
  if (method.optimizes) {
    select.set_objective(own.objective);
    *select.mutable_targets() = own.targets;
    select.set_frontier(own.frontier);
    uses_groups =
        own.objective != v1::OBJECTIVE_REACH || own.frontier > 0 || !own.targets.floors().empty();
  }
  v1::AudienceOptions& audience = *select.mutable_grouping()->mutable_audience();
  if (uses_groups) {
    *select.mutable_grouping()->mutable_attributes() = options.group_attributes();
    audience = campaign.grouping.audience();
    audience.clear_audit_attributes();
    audience.clear_filters();
    audience.clear_value_attribute();
  }
  if (method.samples) {
    *select.mutable_scenario() = campaign.scenario;
    if (options.effort() != v1::EFFORT_STANDARD) select.set_effort(options.effort());
    *audience.mutable_filters() = options.audience().filters();
    audience.set_value_attribute(options.audience().value_attribute());
  }
  return select;
}

}  // namespace

absl::StatusOr<Contender> Contender::Resolve(ContenderOptions own,
                                             const v1::FindFairSeedsRequest& options,
                                             const Campaign& campaign, const Graph& graph) {
  Contender contender;
  FS_ASSIGN_OR_RETURN(contender.method, FindMethod(own.method));
  const Method& method = *contender.method;
  if (method.optimizes) {
    if (own.objective == v1::OBJECTIVE_UNSPECIFIED) own.objective = ImpliedObjective(own.targets);
    FS_ASSIGN_OR_RETURN(contender.goal, GoalFor(*campaign.groups, own.objective, own.targets));
    FS_ASSIGN_OR_RETURN(const ObjectiveRow* objective, FindObjective(own.objective));
    contender.own_floors = objective->own_floors;
    contender.has_target_reach = options.has_target_reach();
  } else if (own.objective != v1::OBJECTIVE_UNSPECIFIED || own.targets.ByteSizeLong() > 0 ||
             own.frontier != 0) {
    return InvalidArgument(EnumName(method.id),
                           " takes no objective, target or frontier; optimize does");
  }
  if (own.frontier != 0 &&
      (own.frontier < 2 || own.frontier > 20 || campaign.groups->Steering().size() < 2)) {
    return InvalidArgument("a frontier has 2 to 20 points, and needs at least two groups");
  }
  if (method.reads_log && graph.log().empty())
    return InvalidArgument(EnumName(method.id), " needs a log; give one with ",
                           OptionName("events"));
  if (!campaign.first_wave.empty() &&
      (contender.own_floors || (method.samples && method.embeds()))) {
    return InvalidArgument(method.embeds() ? EnumName(method.id) : "the objective diversity",
                           " shares the seeds out beforehand, and so cannot allow for a first wave "
                           "that still spreads; "
                           "leave out the times of those who have been reached");
  }
  if (method.embeds()) {
    if (options.constraints().has_quota())
      return InvalidArgument(EnumName(method.id),
                             " shares its seeds out among clusters, and so cannot keep to a quota");
    FS_ASSIGN_OR_RETURN(contender.training, TrainingOfMethod(method, own.k, options, graph));
  }
  contender.selection = SelectionFor(method, own, options, campaign);
  return contender;
}

absl::Status CheckEmbeddingOptionsUsed(const v1::FindFairSeedsRequest& options,
                                       std::span<const Contender> contenders) {
  const v1::EmbeddingOptions& embedding = options.embedding();
  const auto first_with = [&](Method::Embedding kind) -> const Method* {
    const auto found =
        std::ranges::find(contenders, kind, [](auto& one) { return one.method->embedding; });
    return found == contenders.end() ? nullptr : found->method;
  };
  const Method* fair = first_with(Method::Embedding::kFair);
  const Method* plain = first_with(Method::Embedding::kPlain);
  if (fair == nullptr && plain == nullptr) {
    if (embedding.ByteSizeLong() + options.clustering().ByteSizeLong() == 0)
      return absl::OkStatus();
    return InvalidArgument("there are options for an embedding, and no method that uses one");
  }
  if (options.clustering().centroids() && plain == nullptr)
    return InvalidArgument("only normal-embedding takes centroids");
  if (!embedding.betas().empty() && (fair == nullptr || !HasCounterpart(embedding.preset())))
    return InvalidArgument(kBetaWithoutCritic);
  // Then one of them trains the preset itself. A stored embedding is checked once it has been read.
  if (fair != nullptr && plain != nullptr) return absl::OkStatus();
  const v1::Preset preset = CounterpartPreset(embedding, fair != nullptr);
  if (embedding.preset() == v1::PRESET_UNSPECIFIED || embedding.preset() == preset)
    return absl::OkStatus();
  return InvalidArgument(EnumName((fair != nullptr ? fair : plain)->id), " trains ",
                         fair != nullptr ? "against critics" : "without critics",
                         ", and so cannot take the preset ", EnumName(embedding.preset()), "; use ",
                         EnumName(preset));
}

}  // namespace fairseed
