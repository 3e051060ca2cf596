// The parts of a reply about its own seeds that are no means: one campaign, time, and their past.
#ifndef FAIRSEED_LIB_REPORT_DESCRIBE_SEEDS_H_
#define FAIRSEED_LIB_REPORT_DESCRIBE_SEEDS_H_

#include <string>

#include "fairseed/v1/campaign.pb.h"
#include "lib/report/document.h"
#include "lib/report/number_format.h"

namespace fairseed {

// As in "8.1 to 14.0", in percent; empty if it has no range.
template <typename Estimate>
std::string RangeOfOne(const Estimate& estimate) {
  if (!estimate.has_campaign_range()) return "";
  return Percent(estimate.campaign_range().low(), 1) + " to " +
         Percent(estimate.campaign_range().high(), 1);
}

// Each adds nothing unless a log was used.
void AddReachByTime(const v1::Reach& reach, Document& document);
// Says whether it added any. Concealed seeds have none.
bool AddHistories(std::string heading, const google::protobuf::RepeatedPtrField<v1::Seed>& seeds,
                  Document& document);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_REPORT_DESCRIBE_SEEDS_H_
