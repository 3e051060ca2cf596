// Takes out of a reply what a report that is passed on must not show: everyone's id and the figures
// of groups of fewer than five, unless the request asks for the seeds or for those groups. A
// warning says what is missing.
#ifndef FAIRSEED_LIB_REPORT_CONCEAL_H_
#define FAIRSEED_LIB_REPORT_CONCEAL_H_

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "fairseed/v1/campaign.pb.h"
#include "fairseed/v1/review.pb.h"
#include "lib/campaign/warning.h"
#include "lib/report/small_groups.h"

namespace fairseed {

// How many people of the graph have this value.
using PeopleWith = std::function<int64_t(const std::string& attribute, const std::string& value)>;

struct Discretion {
  Discretion(const v1::ReportOptions& options, PeopleWith count)
      : names_seeds(options.seeds() || options.seed_attributes()),
        shows_small_groups(options.small_groups()),
        title(options.title()),
        people_with(std::move(count)) {}

  bool Hides(int64_t people) const { return !shows_small_groups && people < kFewestShown; }

  bool names_seeds;
  bool shows_small_groups;
  std::string title;
  PeopleWith people_with;
};

// What a headline must allow for.
struct Omissions {
  bool groups = false;
  bool targets = false;
};

// Seeds that are not to be named stay as empty messages, so that they can still be counted. The
// reply's sentences give way to those of `warnings` that may be shown.
Omissions Conceal(v1::FindFairSeedsResponse& reply, const std::vector<Warning>& warnings,
                  const Discretion& discretion);
Omissions Conceal(v1::EvaluateSeedsResponse& reply, const std::vector<Warning>& warnings,
                  const Discretion& discretion);
Omissions Conceal(v1::ReviewCampaignResponse& reply, const std::vector<Warning>& warnings,
                  const Discretion& discretion);
Omissions Conceal(v1::CompareMethodsResponse& reply, const std::vector<Warning>& warnings,
                  const Discretion& discretion);

// The part that every kind of reply needs; the above include it.
void ConcealImport(v1::Graph& graph, std::vector<Warning> all,
                   google::protobuf::RepeatedPtrField<std::string>& warnings,
                   const Discretion& discretion);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_REPORT_CONCEAL_H_
