#include "lib/report/reach_layout.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "lib/campaign/enum_names.h"
#include "lib/report/phrases.h"

namespace fairseed {
namespace {

// For a MethodResult, and for a reply that has the same fields.
template <typename Result>
PlanColumn ColumnOf(const Result& result, std::string title, std::string meaning = "") {
  return {std::move(title), &result.reach(), std::move(meaning),
          result.has_cost() ? std::optional(result.cost()) : std::nullopt};
}

PlanColumn ColumnOfMethod(const v1::MethodResult& result) {
  switch (result.method()) {
    case v1::METHOD_GREEDY:
      return ColumnOf(result, "Ignoring groups", "the plan that only seeks the most people");
    case v1::METHOD_DEGREE:
      return ColumnOf(result, "Best connected", "the people with the most followers");
    case v1::METHOD_TOP_REFERRERS:
      return ColumnOf(result, "Top referrers",
                      "the people with the most recent adoptions after or through them");
    case v1::METHOD_RANDOM:
      return ColumnOf(result, "At random", "people drawn by lot");
    default:
      return ColumnOf(result, EnumName(result.method()), "another method of choosing seeds");
  }
}

std::string NamesOf(const v1::MethodResult::Breaches& breaches) {
  std::vector<std::string_view> names;
  if (breaches.over_budget() > 0) names.emplace_back("budget");
  if (breaches.extra_seeds() > 0) names.emplace_back("k");
  if (breaches.excluded() > 0) names.emplace_back("exclusions");
  if (breaches.missing() > 0) names.emplace_back("required seeds");
  if (breaches.quota_values() > 0) names.emplace_back("quota");
  return absl::StrJoin(names, ", ");
}

}  // namespace

std::vector<PlanColumn> ColumnsOf(const v1::FindFairSeedsResponse& reply) {
  std::vector<PlanColumn> columns = {ColumnOf(reply, "This plan")};
  if (reply.has_middle_course())
    columns.push_back(ColumnOf(reply.middle_course().result(), "Middle course"));
  if (reply.has_own_seeds()) {
    columns.push_back(ColumnOf(reply.own_seeds(), "Your seeds"));
    columns.back().breaks = NamesOf(reply.own_seeds().breaches());
  }
  for (const v1::MethodResult& other : reply.comparisons())
    columns.push_back(ColumnOfMethod(other));
  return columns;
}

std::vector<PlanColumn> ColumnsOf(const v1::EvaluateSeedsResponse& reply) {
  return {{"These seeds", &reply.reach()}};
}

std::vector<GroupRow> RowsOf(const v1::Reach& reach) {
  std::vector<GroupRow> rows;
  for (const bool counted : {true, false}) {
    const auto& groups = counted ? reach.groups() : reach.other_groups();
    for (int g = 0; g < groups.size(); ++g) rows.push_back({NameOf(groups[g]), counted, g});
  }
  std::ranges::stable_sort(rows, {}, [&](const GroupRow& row) {
    return std::pair(!row.counted, row.Of(reach).fraction());
  });
  if (reach.groups_size() > 1)
    rows[0].label += reach.other_groups().empty() ? " (worst)" : " (worst counted)";
  return rows;
}

}  // namespace fairseed
