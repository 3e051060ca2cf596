// Confidence intervals for a mean in [0, 1]. Their ends are rounded outward to six places, or to
// five significant digits of the mean if that is finer.
#ifndef FAIRSEED_LIB_ESTIMATION_INTERVALS_H_
#define FAIRSEED_LIB_ESTIMATION_INTERVALS_H_

#include <algorithm>
#include <cstdint>

namespace fairseed {

struct Estimate {
  double value = 0;
  double low = 0;
  double high = 1;

  double half_width() const { return (high - low) / 2; }
  // The longer side, which is printed after a plus-minus sign.
  double margin() const { return std::max(value - low, high - value); }
  bool operator==(const Estimate&) const = default;
};

// For independent samples in [0, 1] with this mean and (uncorrected) variance. With probability
// 1 - `error` the intervals for all sample sizes hold at once, so sampling may stop by any rule.
//
// A mean m is ruled out if a gambler who bets on (X - m) / m, or on its mirror image, would have
// multiplied their stake by 2 / `error`; by Ville's inequality that is rare for the true mean
// (Waudby-Smith and Ramdas 2024). The stake is spread over a fixed set of bets f, and
// ln(1 + f y) >= f y + (ln(1 - f) + f) y^2 bounds each one's winnings from the two moments.
// With a `ceiling` above the mean, the upper end is for the samples cut off there.
Estimate BettingInterval(int64_t samples, double mean, double variance, double error,
                         double ceiling = 1);

// A normal error passes this many standard errors with a probability below `error`.
double NormalBound(double error);

// About how many samples of this variance it takes for such an interval to have this margin.
double SamplesForMargin(double variance, double margin, double error, double ceiling = 1);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_ESTIMATION_INTERVALS_H_
