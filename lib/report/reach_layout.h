// The plans and the groups of a reply, in the order and under the names that its table and its
// chart share.
#ifndef FAIRSEED_LIB_REPORT_REACH_LAYOUT_H_
#define FAIRSEED_LIB_REPORT_REACH_LAYOUT_H_

#include <optional>
#include <string>
#include <vector>

#include "fairseed/v1/campaign.pb.h"

namespace fairseed {

struct PlanColumn {
  std::string title;
  const v1::Reach* reach;      // Into the reply.
  std::string meaning;         // What the title stands for, after "is"; empty if it says so itself.
  std::optional<double> cost;  // If there is a budget.
  std::string breaks;          // The names of the constraints that it breaks, if any.
  bool shows_one_campaign =
      false;  // Whether a chart gives that range, and not the mean's interval.
};

// The reply's own seeds come first.
std::vector<PlanColumn> ColumnsOf(const v1::FindFairSeedsResponse& reply);
std::vector<PlanColumn> ColumnsOf(const v1::EvaluateSeedsResponse& reply);

struct GroupRow {
  std::string label;
  bool counted;  // Toward fairness.
  int index;

  const v1::GroupReach& Of(const v1::Reach& reach) const {
    return counted ? reach.groups(index) : reach.other_groups(index);
  }
};

// From the least reached, whose label says so. Those that are only reported come last.
std::vector<GroupRow> RowsOf(const v1::Reach& reach);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_REPORT_REACH_LAYOUT_H_
