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

void AddNotes(const google::protobuf::RepeatedPtrField<std::string>& warnings, Document& document);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_REPORT_PHRASES_H_
