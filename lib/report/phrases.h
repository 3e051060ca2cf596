// Small pieces of text that every kind of reply shares.
#ifndef FAIRSEED_LIB_REPORT_PHRASES_H_
#define FAIRSEED_LIB_REPORT_PHRASES_H_

#include <algorithm>
#include <cmath>
#include <string>

#include "absl/strings/str_format.h"
#include "fairseed/v1/campaign.pb.h"
#include "lib/report/document.h"

namespace fairseed {

// Who will read it.
struct Discretion {
  bool shared = false;  // The text is for passing on, and so names no one but the seeds.
  bool hide_small_groups = false;

  bool Hides(int64_t people) const { return hide_small_groups && people < 5; }
};

// As in "18.79". A value that rounds to 0 has no sign.
std::string Percent(double fraction);

// As in "18.79 ±0.15". The margin is the interval's longer side, rounded up.
template <typename Estimate>
std::string WithMargin(const Estimate& estimate) {
  const double margin = std::max(estimate.fraction() - estimate.interval().low(),
                                 estimate.interval().high() - estimate.fraction());
  return absl::StrFormat("%s ±%.2f", Percent(estimate.fraction()), std::ceil(1e4 * margin) / 100);
}

std::string NameOf(const v1::GroupReach& group);
std::string NameOf(const v1::Contender& contender);
std::string DescribeGraph(const v1::Graph& graph);

// The warnings, as far as `discretion` allows. `reach` has the groups that they may name.
void AddNotes(const google::protobuf::RepeatedPtrField<std::string>& warnings,
              const v1::Graph& graph, const v1::Reach& reach, const Discretion& discretion,
              Document& document);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_REPORT_PHRASES_H_
