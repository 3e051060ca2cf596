// Takes out of a reply what a report that is passed on must not show: people who are no seeds and,
// unless the request asks for them, groups of fewer than five. A warning says what is missing.
#ifndef FAIRSEED_LIB_REPORT_CONCEAL_H_
#define FAIRSEED_LIB_REPORT_CONCEAL_H_

#include <cstdint>
#include <functional>
#include <string>

#include "fairseed/v1/campaign.pb.h"

namespace fairseed {

// How many people of the graph have this value.
using PeopleWith = std::function<int64_t(const std::string& attribute, const std::string& value)>;

struct Discretion {
  bool shows_small_groups = false;
  PeopleWith people_with;

  bool Hides(int64_t people) const { return !shows_small_groups && people < 5; }
};

// The worst group, the gap and the ratio become those of the groups that stay.
void Conceal(v1::FindFairSeedsResponse& reply, const Discretion& discretion);
void Conceal(v1::EvaluateSeedsResponse& reply, const Discretion& discretion);
void Conceal(v1::CompareMethodsResponse& reply, const Discretion& discretion);

// The part that every kind of reply needs; the above include it.
void ConcealImport(v1::Graph& graph, google::protobuf::RepeatedPtrField<std::string>& warnings,
                   const Discretion& discretion);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_REPORT_CONCEAL_H_
