// How long word of mouth takes over one arc.
#ifndef FAIRSEED_LIB_INFLUENCE_DELAYS_H_
#define FAIRSEED_LIB_INFLUENCE_DELAYS_H_

#include <vector>

namespace fairseed {

// Times are in microseconds. Between two quantiles the logarithm of the delay is uniform.
struct Delays {
  // The share of delays that are shorter, and its slope.
  double ShareBefore(double time) const;
  double Density(double time) const;
  // The inverse of ShareBefore, but straight between two quantiles.
  double Quantile(double share) const;

  // Evenly spaced, from the least delay to the longest. They rise, and are above 0.
  std::vector<double> quantiles;
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_INFLUENCE_DELAYS_H_
