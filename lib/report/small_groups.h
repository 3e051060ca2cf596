// Keeps the figures of groups of fewer than five people out of a report, by the two usual means of
// statistical disclosure control: leaving cells out, and merging them.
#ifndef FAIRSEED_LIB_REPORT_SMALL_GROUPS_H_
#define FAIRSEED_LIB_REPORT_SMALL_GROUPS_H_

#include <vector>

#include "fairseed/v1/learning.pb.h"
#include "fairseed/v1/objective.pb.h"
#include "fairseed/v1/reach.pb.h"

namespace fairseed {

// A report shows no figure of fewer people than this, unless its request asks.
inline constexpr int kFewestShown = 5;

// The groups whose own figures a Reach no longer holds.
struct WithheldGroups {
  std::vector<v1::GroupReach> small;
  std::vector<v1::GroupReach> merged;  // Larger ones, which took in small ones.
  bool any_counted = false;            // Whether one of either kind counts toward fairness.
};

// Takes the small groups out of `reach`. An attribute's groups add up to the total, so subtraction
// gives the reach of all its small groups together. Where those are fewer than five people too,
// they are merged into the attribute's largest group, whose reach they change least. The worst
// group, the gap and the ratio become those of the groups that stay.
WithheldGroups WithholdSmallGroups(v1::Reach& reach);

// Takes the small groups out, and the next smallest too where subtraction would reveal fewer than
// five people. Sways on those then name the group -1. Says whether it took any.
bool WithholdSmallGroups(v1::LearnInfluenceResponse& reply);

// Whether this result would show a withheld figure, or a bound on one.
bool Discloses(const v1::TargetResult& target, const WithheldGroups& withheld);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_REPORT_SMALL_GROUPS_H_
