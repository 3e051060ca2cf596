#include "lib/report/reach_layout.h"

#include <algorithm>

#include "lib/campaign/enum_names.h"
#include "lib/report/phrases.h"

namespace fairseed {
namespace {

PlanColumn ColumnOf(const v1::MethodResult& result) {
  switch (result.method()) {
    case v1::METHOD_GREEDY:
      return {"Ignoring groups", &result.reach(), "the plan that only seeks the most people"};
    case v1::METHOD_DEGREE:
      return {"Best connected", &result.reach(), "the people with the most followers"};
    case v1::METHOD_RANDOM:
      return {"At random", &result.reach(), "people drawn by lot"};
    default:
      return {EnumName(result.method()), &result.reach(), "another method of choosing seeds"};
  }
}

}  // namespace

std::vector<PlanColumn> ColumnsOf(const v1::FindFairSeedsResponse& reply) {
  std::vector<PlanColumn> columns = {{"This plan", &reply.reach()}};
  if (reply.has_middle_course())
    columns.push_back({"Middle course", &reply.middle_course().result().reach()});
  if (reply.has_own_seeds()) columns.push_back({"Your seeds", &reply.own_seeds().reach()});
  for (const v1::MethodResult& other : reply.comparisons()) columns.push_back(ColumnOf(other));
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
