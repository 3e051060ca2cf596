// Estimates as the contract has them.
#ifndef FAIRSEED_SERVICES_ORCHESTRATOR_STEPS_REACH_MESSAGES_H_
#define FAIRSEED_SERVICES_ORCHESTRATOR_STEPS_REACH_MESSAGES_H_

#include "fairseed/v1/reach.pb.h"
#include "lib/estimation/reach.h"

namespace fairseed {

v1::Estimate ToProto(const Estimate& estimate);
// If set, `credible` has the same figures with their credible intervals.
v1::Reach ToProto(const Reach& reach, const Groups& groups, const Reach* credible = nullptr);

// `reach` is of these groups, and `chances` are by node.
void AddLeftOut(std::span<const float> chances, const Groups& groups, v1::Reach& reach);

// `present` is as in a LearnedModel.
void AddDeparted(std::span<const float> present, const Groups& groups, v1::Reach& reach);

void SetNewcomers(const Estimate& people, v1::Reach& reach);

// From Reach::campaigns, which may be empty.
void AddCampaignRanges(const Tally& campaigns, const Groups& groups, v1::Reach& reach);

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_ORCHESTRATOR_STEPS_REACH_MESSAGES_H_
