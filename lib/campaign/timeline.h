// When a campaign began and how long it has been watched, from its adopters' times.
#ifndef FAIRSEED_LIB_CAMPAIGN_TIMELINE_H_
#define FAIRSEED_LIB_CAMPAIGN_TIMELINE_H_

#include <cstdint>
#include <optional>
#include <span>

#include "lib/learning/attribution.h"

namespace fairseed {

inline constexpr int64_t kOneDay = 86'400'000'000;

// Until when the adopters were watched: `as_of`, or else their latest time. Where the times are
// dates, it moves them to noon, and the last day is watched to its end. Some must have a time.
int64_t SettleTimes(std::span<Adopter> adopters, std::optional<int64_t> as_of);

// The time of the middle seed. If no seed has one, it is the start after which the seeds' followers
// most likely adopted as they did, by `delays`, which may be null. Some adopter must have a time.
int64_t StartOf(std::span<const Adopter> adopters, const Graph& graph, const Delays* delays);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_CAMPAIGN_TIMELINE_H_
