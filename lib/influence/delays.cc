#include "lib/influence/delays.h"

#include <algorithm>

#include "lib/base/portable_math.h"

namespace fairseed {

double Delays::ShareBefore(double time) const {
  const auto above = std::ranges::upper_bound(quantiles, time);
  if (above == quantiles.begin() || above == quantiles.end()) return above == quantiles.end();
  const double within = PortableLog(time / above[-1]) / PortableLog(*above / above[-1]);
  return (above - quantiles.begin() - 1 + within) / (quantiles.size() - 1);
}

double Delays::Density(double time) const {
  time = std::max(time, quantiles[0]);
  const auto above = std::ranges::upper_bound(quantiles, time);
  if (above == quantiles.end()) return 0;
  return 1 / (time * PortableLog(*above / above[-1]) * (quantiles.size() - 1));
}

double Delays::Quantile(double share) const {
  const double position = share * (quantiles.size() - 1);
  const auto below = std::min<size_t>(position, quantiles.size() - 2);
  return quantiles[below] + (position - below) * (quantiles[below + 1] - quantiles[below]);
}

}  // namespace fairseed
