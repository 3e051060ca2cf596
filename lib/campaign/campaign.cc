#include "lib/campaign/campaign.h"

#include <algorithm>
#include <set>
#include <utility>

#include "lib/base/errors.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "lib/campaign/adoptions.h"
#include "lib/campaign/convert.h"
#include "lib/campaign/inference.h"
#include "lib/campaign/learning.h"
#include "lib/campaign/objective_table.h"
#include "lib/campaign/own_seeds.h"
#include "lib/campaign/selection_options.h"
#include "lib/graph/names.h"

namespace fairseed {
namespace {

absl::Status CheckAudit(const v1::FindFairSeedsRequest& request) {
  std::vector<std::string> steering = ToVector(request.group_attributes());
  steering.insert(
      steering.end(),
      {request.audience().value_attribute(), request.constraints().cost_attribute(),
       request.diffusion().acceptance_attribute(), request.constraints().quota().attribute()});
  for (const auto& filter : request.audience().filters()) steering.push_back(filter.attribute());
  for (const auto& filter : request.constraints().exclude_where())
    steering.push_back(filter.attribute());
  for (const std::string& audited : request.audience().audit_attributes()) {
    if (std::ranges::any_of(steering,
                            [&](auto& name) { return SameName(Trim(name), Trim(audited)); })) {
      return InvalidArgument(Quoted(audited),
                             " is for audit only, and the request also steers by it");
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Groups>> CallGraph::GroupsOf(
    const internal::Grouping& grouping) const {
  if (groups) return groups(grouping);
  FS_ASSIGN_OR_RETURN(Groups formed, GroupsFor(graph, grouping));
  return std::make_shared<Groups>(std::move(formed));
}

absl::Status Respell(AttributeList& attributes, const Graph& graph) {
  std::set<const Attribute*> found;
  for (const std::string& name : attributes) {
    FS_ASSIGN_OR_RETURN(const Attribute* attribute, RequireAttribute(graph, name));
    found.insert(attribute);
  }
  attributes.Clear();
  for (const Attribute* attribute : found) *attributes.Add() = attribute->name;
  return absl::OkStatus();
}

template <typename Request>
absl::Status Campaign::ResolveShared(Request& request, const std::vector<std::string>& engaged,
                                     const CallGraph& on) {
  FS_RETURN_IF_ERROR(Respell(*request.mutable_group_attributes(), on.graph));
  v1::DiffusionOptions& diffusion = *request.mutable_diffusion();
  if (diffusion.model() == v1::DIFFUSION_MODEL_UNSPECIFIED)
    diffusion.set_model(v1::DIFFUSION_MODEL_INDEPENDENT_CASCADE);
  if (UsesLog(on.graph, diffusion)) {
    FS_ASSIGN_OR_RETURN(learning, LearningFor(on.graph, diffusion, request.group_attributes()));
    // An attribute may have too many values among everyone, and few enough in the audience.
    if (!on.GroupsOf(learning->grouping()).ok()) learning->mutable_grouping()->clear_attributes();
  } else if (diffusion.has_learning()) {
    return InvalidArgument("there are options for learning, and no log is used");
  } else if (!diffusion.category().empty()) {
    return InvalidArgument(OptionName("diffusion.category"),
                           " picks among a log's items, and no log is used");
  }
  *scenario.mutable_diffusion() = diffusion;
  FS_ASSIGN_OR_RETURN(const auto nodes, FindPeople(on.graph, engaged, "seed"));
  scenario.mutable_engaged()->Add(nodes.begin(), nodes.end());
  constexpr char kList[] = "people who have been reached";
  std::vector<std::string> ids = ToVector(request.audience().reached());
  const AdoptionList& rows = request.audience().adoptions();
  for (const v1::Adoption& row : rows) ids.push_back(row.id());
  FS_ASSIGN_OR_RETURN(Listed heard, FindListed(on.graph, ids, kList));
  if (learning && std::ranges::any_of(rows, &v1::Adoption::has_time)) {
    FS_ASSIGN_OR_RETURN(first_wave, AdoptersOf(on.graph, rows, {}, kList));
  }
  AddUnknownIds(kList, heard.unknown.size(), warnings);
  reached = std::move(heard.people);
  scenario.set_reached(ListToBits(reached, on.graph.num_nodes()));
  FS_ASSIGN_OR_RETURN(const Probabilities probabilities, BaseProbabilities(on.graph, scenario));
  probability_source = probabilities.source;
  FS_ASSIGN_OR_RETURN(const bool lacks_topics, LacksTopics(on.graph, diffusion));
  if (lacks_topics) {
    FS_ASSIGN_OR_RETURN(topic_training, TopicTraining(on.graph, diffusion));
  }

  simulation = request.simulation();
  random_seed = request.random_seed();
  FS_RETURN_IF_ERROR(Validate(FromProto(simulation, random_seed)));
  group_contributions = request.group_contributions();
  reports_seed_groups = request.report().seed_attributes();
  people_reach = request.people_reach();
  if (request.report().title().size() > 200)
    return InvalidArgument("the report's title is over 200 bytes");

  *grouping.mutable_attributes() = request.group_attributes();
  *grouping.mutable_audience() = request.audience();
  grouping.mutable_audience()->clear_reached();
  grouping.mutable_audience()->clear_adoptions();
  if (grouping.audience().ByteSizeLong() == 0) grouping.clear_audience();
  FS_ASSIGN_OR_RETURN(groups, on.GroupsOf(grouping));
  FS_ASSIGN_OR_RETURN(inference, InferenceFor(on.graph, grouping, *groups));
  if (!inference && grouping.audience().infer_groups()) {
    grouping.mutable_audience()->clear_infer_groups();
    FS_ASSIGN_OR_RETURN(groups, on.GroupsOf(grouping));
  }
  if (inference && group_contributions) {
    return InvalidArgument("with ", OptionName("audience.infer_groups"),
                           ", contributions by group would show each seed's inferred group");
  }
  return absl::OkStatus();
}

absl::Status Campaign::GiveSeeds(const Graph& graph, const std::vector<std::string>& ids) {
  if (std::cmp_greater(ids.size(), kMaxSeeds))
    return InvalidArgument("there are ", ids.size(), " seeds; the limit is ", kMaxSeeds);
  FS_ASSIGN_OR_RETURN(given_seeds, FindPeople(graph, ids, "seed"));
  const int64_t heard = std::erase_if(
      given_seeds, [&](NodeId seed) { return std::ranges::binary_search(reached, seed); });
  if (heard > 0) warnings.push_back({.kind = Warning::Kind::kSeedsReachedBefore, .count = heard});
  return absl::OkStatus();
}

absl::Status Campaign::CheckContributions(size_t seeds) const {
  constexpr size_t kMost = 1'000'000;  // 8 MB of the reply.
  if (!group_contributions || seeds * groups->size() <= kMost) return absl::OkStatus();
  return InvalidArgument("contributions by group take at most ", kMost,
                         " pairs of a seed and a group");
}

absl::StatusOr<Campaign> Campaign::Resolve(v1::FindFairSeedsRequest& request,
                                           std::span<const int> seed_counts, const CallGraph& on) {
  Campaign campaign;
  FS_RETURN_IF_ERROR(
      campaign.ResolveShared(request, ToVector(request.constraints().engaged()), on));
  FS_RETURN_IF_ERROR(CheckAudit(request));
  FS_ASSIGN_OR_RETURN(campaign.accuracy, AccuracyOf(request.effort()));
  // Whether a target is met, and how near plans are to each other, turn on small differences.
  const v1::Targets& targets = request.targets();
  FS_ASSIGN_OR_RETURN(const ObjectiveRow* objective, FindObjective(request.objective()));
  if (targets.has_max_gap() || targets.has_min_ratio() || !targets.floors().empty() ||
      objective->own_floors || request.has_previous() || request.frontier() > 0 ||
      request.has_target_reach())
    campaign.accuracy = campaign.accuracy.Finer();
  FS_RETURN_IF_ERROR(campaign.GiveSeeds(on.graph, ToVector(request.compare_seeds())));
  if (request.previous().seeds_size() > kMaxSeeds)
    return InvalidArgument("there are ", request.previous().seeds_size(),
                           " previous seeds; the limit is ", kMaxSeeds);
  FS_ASSIGN_OR_RETURN(campaign.previous,
                      FindListed(on.graph, ToVector(request.previous().seeds()), "previous seeds"));
  // The rules hold for every k if they hold for the least and the most.
  SeedRules rules;
  std::vector<Warning> about_lists;
  for (const int k : std::set{std::ranges::min(seed_counts), std::ranges::max(seed_counts)}) {
    about_lists.clear();
    FS_ASSIGN_OR_RETURN(rules, RulesFor(on.graph, request.constraints(), k,
                                        campaign.scenario.reached(), about_lists));
    FS_RETURN_IF_ERROR(campaign.CheckContributions(rules.k));
  }
  campaign.warnings.insert(campaign.warnings.end(), about_lists.begin(), about_lists.end());
  std::ranges::copy_if(campaign.previous.people, std::back_inserter(campaign.previous_allowed),
                       [&](NodeId node) { return rules.Allows(node); });
  if (!campaign.given_seeds.empty())
    campaign.given_breaches = JudgeOwnSeeds(on.graph, request, campaign.given_seeds, rules);
  campaign.costs = std::move(rules.costs);
  return campaign;
}

absl::StatusOr<Campaign> Campaign::Resolve(v1::EvaluateSeedsRequest& request, const CallGraph& on) {
  if (request.seeds().empty()) return InvalidArgument("there are no seeds to evaluate");
  std::vector<std::string> ids;
  std::vector<std::string> engaged;
  for (const v1::Seed& seed : request.seeds()) {
    ids.push_back(seed.id());
    if (seed.engaged()) engaged.push_back(seed.id());
  }
  Campaign campaign;
  FS_RETURN_IF_ERROR(campaign.ResolveShared(request, engaged, on));
  FS_RETURN_IF_ERROR(campaign.GiveSeeds(on.graph, ids));
  if (campaign.given_seeds.empty())
    return InvalidArgument("all the seeds have been reached already");
  FS_RETURN_IF_ERROR(campaign.CheckContributions(ids.size()));
  return campaign;
}

absl::StatusOr<double> Campaign::ReachOfSeedsAlone(const Graph& graph,
                                                   std::span<const NodeId> seeds,
                                                   std::vector<float> present) const {
  FS_ASSIGN_OR_RETURN(Probabilities probabilities, BaseProbabilities(graph, scenario));
  AcceptIfPresent(std::move(present), probabilities);
  double weight = 0;
  for (const NodeId seed : seeds) {
    if (groups->partitions[0][seed] == Groups::kOutside) continue;
    weight += groups->WeightOf(seed) *
              (probabilities.accepts.empty() ? 1.0 : probabilities.accepts[seed]);
  }
  return weight / groups->weight + ReachedBefore();
}

double Campaign::ReachedBefore() const {
  return Judge(*groups, {}).Total(groups->SharesOf(reached));
}

bool Campaign::NeedsSamples() const {
  const v1::AudienceOptions& audience = grouping.audience();
  return !audience.filters().empty() || !audience.value_attribute().empty() ||
         scenario.diffusion().has_max_hops() || scenario.diffusion().has_within() ||
         !reached.empty() ||
         scenario.diffusion().accepts_case() != v1::DiffusionOptions::ACCEPTS_NOT_SET;
}

}  // namespace fairseed
