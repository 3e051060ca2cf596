#include "lib/report/conceal.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/text.h"

namespace fairseed {
namespace {

using Warnings = google::protobuf::RepeatedPtrField<std::string>;

// Says whether it erased any.
template <typename Field, typename Test>
bool EraseIf(Field& field, const Test& test) {
  const int before = field.size();
  field.erase(std::remove_if(field.begin(), field.end(), test), field.end());
  return field.size() < before;
}

bool ConcealFilters(google::protobuf::RepeatedPtrField<v1::PeopleFilter>& filters,
                    const Discretion& discretion) {
  bool changed = false;
  for (v1::PeopleFilter& filter : filters) {
    changed |= EraseIf(*filter.mutable_values(), [&](const std::string& value) {
      return discretion.Hides(discretion.people_with(filter.attribute(), value));
    });
  }
  return changed;
}

// Says whether there were any to hide.
bool ConcealGroups(v1::Reach& reach, const Discretion& discretion) {
  const auto is_small = [&](const v1::GroupReach& group) { return discretion.Hides(group.size()); };
  const bool others = EraseIf(*reach.mutable_other_groups(), is_small);
  if (!EraseIf(*reach.mutable_groups(), is_small)) return others;
  reach.clear_cascade_gap();
  reach.clear_worst_group();
  if (reach.groups().empty()) return true;
  const auto& groups = reach.groups();
  const auto [worst, best] = std::ranges::minmax(groups, {}, &v1::GroupReach::fraction);
  const auto [least_low, most_low] =
      std::ranges::minmax(groups, {}, [](auto& g) { return g.interval().low(); });
  const auto [least_high, most_high] =
      std::ranges::minmax(groups, {}, [](auto& g) { return g.interval().high(); });
  *reach.mutable_worst_group() = worst;
  reach.mutable_worst_group()->mutable_interval()->set_low(least_low.interval().low());
  reach.mutable_worst_group()->mutable_interval()->set_high(least_high.interval().high());
  reach.mutable_gap()->set_fraction(best.fraction() - worst.fraction());
  reach.mutable_gap()->mutable_interval()->set_low(
      std::max(most_low.interval().low() - least_high.interval().high(), 0.0));
  reach.mutable_gap()->mutable_interval()->set_high(most_high.interval().high() -
                                                    least_low.interval().low());
  reach.mutable_worst_to_best()->set_fraction(
      best.fraction() > 0 ? worst.fraction() / best.fraction() : 1);
  return true;
}

// The request and the warnings. `reach` still has all its groups.
template <typename Reply, typename Request>
void ConcealShared(Reply& reply, Request& request, const v1::Reach& reach,
                   const Discretion& discretion) {
  Warnings& warnings = *reply.mutable_warnings();
  bool abridged = request.has_audience() &&
                  ConcealFilters(*request.mutable_audience()->mutable_filters(), discretion);
  int hidden = 0;
  for (const auto* groups : {&reach.groups(), &reach.other_groups()}) {
    for (const v1::GroupReach& group : *groups) {
      if (!discretion.Hides(group.size())) continue;
      ++hidden;
      const std::string name =
          Quoted(group.kind() == v1::GroupReach::KIND_VALUE ? group.value() : group.attribute());
      EraseIf(warnings,
              [&](const std::string& warning) { return absl::StrContains(warning, name); });
      if constexpr (requires { request.targets(); }) {
        abridged |= request.has_targets() &&
                    EraseIf(*request.mutable_targets()->mutable_floors(), [&](const auto& floor) {
                      return absl::EqualsIgnoreCase(floor.value(), group.value());
                    });
      }
    }
  }
  if constexpr (requires { request.constraints(); }) {
    if (request.has_constraints()) {
      v1::Constraints& constraints = *request.mutable_constraints();
      abridged |= !constraints.exclude().empty() || !constraints.declined().empty();
      abridged |= ConcealFilters(*constraints.mutable_exclude_where(), discretion);
      constraints.clear_exclude();
      constraints.clear_declined();
    }
  }
  ConcealImport(*reply.mutable_graph(), warnings, discretion);
  if (hidden > 0) {
    warnings.Add(absl::StrCat("Groups of fewer than five people (", hidden,
                              " here) are not shown, and are left out of the worst "
                              "group and the gap; those may be worse with them."));
  }
  if (abridged)
    warnings.Add(
        "The request below leaves out people who are no seeds, and values that fewer than five "
        "people have.");
}

}  // namespace

void ConcealImport(v1::Graph& graph, Warnings& warnings, const Discretion& discretion) {
  // Notes on the files quote their ids and labels.
  const auto& notes = graph.import_summary().notes();
  EraseIf(warnings,
          [&](const std::string& warning) { return std::ranges::count(notes, warning) > 0; });
  for (std::string& warning : warnings) {
    if (const size_t examples = warning.find(", such as \""); examples != std::string::npos)
      warning.replace(examples, warning.size(), ".");
  }
  if (!notes.empty())
    warnings.Add(
        "The import left notes on the input files. They may name people, so only the full reply "
        "has them.");
  if (!graph.import_options().keep().empty() &&
      ConcealFilters(*graph.mutable_import_options()->mutable_keep(), discretion)) {
    warnings.Add("Values that fewer than five people have are left out of the filters below.");
  }
}

void Conceal(v1::FindFairSeedsResponse& reply, const Discretion& discretion) {
  const v1::Reach all = reply.reach();
  ConcealShared(reply, *reply.mutable_request(), all, discretion);
  if (!ConcealGroups(*reply.mutable_reach(), discretion)) return;
  if (reply.has_reach_at_half()) ConcealGroups(*reply.mutable_reach_at_half(), discretion);
  for (v1::MethodResult& other : *reply.mutable_comparisons())
    ConcealGroups(*other.mutable_reach(), discretion);
  for (v1::MethodResult& point : *reply.mutable_frontier())
    ConcealGroups(*point.mutable_reach(), discretion);
  if (reply.reach().groups_size() == all.groups_size()) return;
  // These are about all the groups together, and so may be a small one's own figure.
  reply.clear_certificate();
  EraseIf(*reply.mutable_targets(), [&](const v1::TargetResult& target) {
    return std::ranges::none_of(reply.reach().groups(), [&](const v1::GroupReach& group) {
      return group.attribute() == target.attribute() && group.value() == target.value();
    });
  });
}

void Conceal(v1::EvaluateSeedsResponse& reply, const Discretion& discretion) {
  ConcealShared(reply, *reply.mutable_request(), reply.reach(), discretion);
  ConcealGroups(*reply.mutable_reach(), discretion);
  if (reply.has_reach_at_half()) ConcealGroups(*reply.mutable_reach_at_half(), discretion);
}

void Conceal(v1::CompareMethodsResponse& reply, const Discretion& discretion) {
  ConcealShared(reply, *reply.mutable_request()->mutable_campaign(),
                reply.curves(0).points(0).reach(), discretion);
  for (auto& curve : *reply.mutable_curves()) {
    for (v1::MethodResult& point : *curve.mutable_points())
      ConcealGroups(*point.mutable_reach(), discretion);
  }
}

}  // namespace fairseed
