#include "lib/campaign/selection_options.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "lib/base/errors.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "lib/campaign/convert.h"
#include "lib/campaign/objective_table.h"
#include "lib/campaign/people_lists.h"
#include "lib/campaign/quotas.h"
#include "lib/graph/names.h"

namespace fairseed {
namespace {

absl::Status CheckRange(std::string_view what, double value, double most) {
  if (value >= 0 && value <= most) return absl::OkStatus();
  return InvalidArgument(what, " is ", value, "; it must be 0 to ", most);
}

absl::Status AddExclusions(const Graph& graph, const v1::Constraints& constraints, SeedRules& rules,
                           std::vector<Warning>& warnings) {
  const auto exclude = [&](NodeId node) {
    if (rules.excluded.empty()) rules.excluded.resize(graph.num_nodes());
    rules.excluded[node] = true;
  };
  std::ranges::for_each(rules.reached, exclude);
  for (const auto& [ids, list] : {std::pair{&constraints.exclude(), "excluded people"},
                                  {&constraints.declined(), "people who have declined"}}) {
    FS_ASSIGN_OR_RETURN(const Listed listed, FindListed(graph, ToVector(*ids), list));
    std::ranges::for_each(listed.people, exclude);
    AddUnknownIds(list, listed.unknown.size(), warnings);
  }
  for (PeopleFilter& filter : FromProto(constraints.exclude_where())) {
    FS_ASSIGN_OR_RETURN(const int64_t unknown, DropUnknownValues(graph, filter));
    if (unknown > 0)
      warnings.push_back(
          {.kind = Warning::Kind::kUnknownValues, .text = filter.attribute, .count = unknown});
    if (unknown > 0 && filter.values.empty()) continue;
    FS_ASSIGN_OR_RETURN(const std::vector<bool> matches, Matching(graph, filter));
    for (NodeId node = 0; node < matches.size(); ++node) {
      if (matches[node]) exclude(node);
    }
  }
  return absl::OkStatus();
}

absl::Status AddBudget(const Graph& graph, const v1::Constraints& constraints, SeedRules& rules) {
  FS_RETURN_IF_ERROR(CheckRange("the budget", constraints.budget(), kMostBudget));
  FS_ASSIGN_OR_RETURN(const auto costs,
                      NumbersOf(graph, constraints.cost_attribute(), kMostCost, rules.excluded));
  rules.budget = std::llround(constraints.budget() * kCostUnits);
  for (const double cost : costs) rules.costs.push_back(std::llround(cost * kCostUnits));
  int64_t spent = 0;
  for (const NodeId node : rules.required) {
    spent += rules.Cost(node);
    if (spent > rules.budget) {
      return InvalidArgument(
          "the people who must be seeds or are engaged cost more than the budget of ",
          constraints.budget());
    }
  }
  return absl::OkStatus();
}

absl::Status LowerKToTheBudget(const Graph& graph, const v1::Constraints& constraints,
                               SeedRules& rules) {
  std::vector<NodeId> cheapest = FreeChoices(graph.num_nodes(), rules);
  std::ranges::sort(cheapest, {}, [&](NodeId node) { return rules.Cost(node); });
  rules.k = TakeInOrder(cheapest, rules).size();
  if (rules.k == 0)
    return InvalidArgument("the budget of ", constraints.budget(), " pays for no one");
  return absl::OkStatus();
}

absl::StatusOr<size_t> FindGroup(const Groups& groups, const v1::Targets::Floor& floor) {
  std::vector<size_t> found;
  std::vector<std::string> names;
  for (const size_t g : groups.Steering()) {
    if (groups[g].kind == Group::Kind::kEveryone)
      return InvalidArgument("a floor needs a group attribute");
    names.push_back(absl::StrCat(groups[g].attribute, "=", groups[g].value));
    if (SameName(groups[g].value, floor.value()) &&
        (floor.attribute().empty() || SameName(groups[g].attribute, floor.attribute()))) {
      found.push_back(g);
    }
  }
  if (found.size() == 1) return found[0];
  return InvalidArgument(
      "the floor for ", Quoted(absl::StrCat(floor.attribute(), "=", floor.value())), " names ",
      found.empty() ? "no group" : "several groups", "; they are ", QuotedList(names));
}

}  // namespace

absl::StatusOr<SeedRules> RulesFor(const Graph& graph, const v1::Constraints& constraints, int k,
                                   std::string_view reached, std::vector<Warning>& warnings) {
  if (k < 0 || (k == 0 && !constraints.has_budget()))
    return InvalidArgument("k is ", k, "; it must be at least 1");
  if (std::cmp_greater(k, graph.num_nodes()))
    return InvalidArgument("k is ", k, ", and the graph has only ", graph.num_nodes(), " people");
  if (k > kMaxSeeds) return InvalidArgument("k is ", k, "; the limit is ", kMaxSeeds);

  SeedRules rules{.k = static_cast<size_t>(k == 0 ? kMaxSeeds : k)};
  std::vector<std::string> required = ToVector(constraints.must_include());
  required.insert(required.end(), constraints.engaged().begin(), constraints.engaged().end());
  FS_ASSIGN_OR_RETURN(rules.required, FindPeople(graph, required, "seed"));
  FS_ASSIGN_OR_RETURN(rules.reached, ListFromBits(reached, graph.num_nodes()));
  FS_RETURN_IF_ERROR(AddExclusions(graph, constraints, rules, warnings));
  for (const NodeId node : rules.required) {
    if (!rules.Allows(node)) {
      return InvalidArgument(
          Quoted(graph.ids()[node]),
          " must be a seed, and is also excluded or has declined or been reached");
    }
  }
  if (rules.required.size() > rules.k) {
    return InvalidArgument(rules.required.size(), " people must be seeds or are engaged, and k is ",
                           rules.k);
  }
  if (constraints.has_budget() == constraints.cost_attribute().empty()) {
    return InvalidArgument("a budget (", OptionName("constraints.budget"),
                           ") and a column of costs (", OptionName("constraints.cost_attribute"),
                           ") go together");
  }
  if (constraints.has_budget()) {
    FS_RETURN_IF_ERROR(AddBudget(graph, constraints, rules));
  } else if (const size_t allowed =
                 graph.num_nodes() - std::count(rules.excluded.begin(), rules.excluded.end(), true);
             allowed < rules.k) {
    return InvalidArgument("k is ", k, ", and only ", allowed, " people are not excluded",
                           rules.reached.empty() ? "" : " or reached already");
  }
  if (constraints.has_quota()) FS_RETURN_IF_ERROR(AddQuotas(graph, constraints.quota(), rules));
  if (constraints.has_budget()) FS_RETURN_IF_ERROR(LowerKToTheBudget(graph, constraints, rules));
  return rules;
}

absl::StatusOr<Goal> GoalFor(const Groups& groups, v1::Objective objective,
                             const v1::Targets& targets) {
  FS_ASSIGN_OR_RETURN(const ObjectiveRow* row, FindObjective(objective));
  const bool parity = row->needs_band;
  if (parity != (targets.has_max_gap() || targets.has_min_ratio())) {
    return InvalidArgument(
        parity ? "the objective parity needs" : "only the objective parity takes",
        " a largest gap (", OptionName("targets.max_gap"), ") or a least ratio (",
        OptionName("targets.min_ratio"), ")");
  }
  if (targets.has_inequality_aversion() && !row->takes_aversion)
    return InvalidArgument("only the objective welfare takes an inequality aversion");
  if (row->needs_groups() && groups.Steering().size() < 2)
    return InvalidArgument("the objectives parity and diversity need at least two groups");
  Goal goal{row->make, {targets.has_inequality_aversion() ? targets.inequality_aversion() : 2}};
  FS_RETURN_IF_ERROR(CheckRange("the inequality aversion", goal.options.aversion, 100));
  FS_RETURN_IF_ERROR(CheckRange("the largest gap, as a fraction,", targets.max_gap(), 1));
  FS_RETURN_IF_ERROR(CheckRange("the least ratio", targets.min_ratio(), 1));
  if (targets.has_max_gap()) goal.bands.push_back({.gap = targets.max_gap()});
  if (targets.has_min_ratio()) goal.bands.push_back({.ratio = targets.min_ratio()});
  for (const v1::Targets::Floor& floor : targets.floors()) {
    FS_RETURN_IF_ERROR(CheckRange("a floor, as a fraction,", floor.fraction(), 1));
    FS_ASSIGN_OR_RETURN(const size_t group, FindGroup(groups, floor));
    if (floor.fraction() == 0) continue;
    goal.floors.resize(groups.size());
    goal.floors[group] = std::max(goal.floors[group], floor.fraction());
  }
  return goal;
}

}  // namespace fairseed
