// What single campaigns may come to, and when, from traced cascades.
#ifndef FAIRSEED_LIB_ESTIMATION_CAMPAIGNS_H_
#define FAIRSEED_LIB_ESTIMATION_CAMPAIGNS_H_

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "lib/influence/delays.h"
#include "lib/sampling/tally.h"

namespace fairseed {

// The next two take one of Tally::single, which is not empty.

// The 5th and the 95th percentile.
std::pair<double, double> CampaignRange(std::span<const uint32_t> values);
// The percentage that lies below `value`, with half of those that equal it once rounded.
double PercentileOf(double value, std::span<const uint32_t> values);

struct ByThen {
  double seconds;
  double share;  // Of all who are reached.
};

// From a tally `by_time`: at each of kCurveSeconds for a week, and on until all but a thousandth
// have been reached. It ends at `deadline`, in seconds, if that comes first.
std::vector<ByThen> CurveOf(const Tally& traced, double deadline);

// Of those whom the people on `curve` bring in, the share that comes before the deadline.
double ShareInTime(std::span<const ByThen> curve, const Delays& delays, double deadline);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_ESTIMATION_CAMPAIGNS_H_
