#include "lib/fairness/intervals.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "unsupported/Eigen/SpecialFunctions"

namespace fairseed {
namespace {

constexpr std::array kBets = {0.97,   0.8,    0.5,    0x1p-2, 0x1p-3,  0x1p-4, 0x1p-5,
                              0x1p-6, 0x1p-7, 0x1p-8, 0x1p-9, 0x1p-10, 0x1p-12};

// A value below `mean` that is ruled out, close to the largest such, or 0 if there is none. It
// searches outward, because a bound may fail to rule out a value further away than one it does.
template <typename Test>
double LowerEnd(double mean, const Test& rules_out) {
  double inside = mean;
  double outside = 0;
  for (double distance = 1e-7; inside > 1e-7; distance *= 1.5) {
    const double probe = std::max(mean - distance, inside / 2);
    if (rules_out(probe)) {
      outside = probe;
      break;
    }
    inside = probe;
  }
  while (inside - outside > 1e-7) {
    const double middle = (inside + outside) / 2;
    (rules_out(middle) ? outside : inside) = middle;
  }
  return outside;
}

Estimate Rounded(double value, double low, double high) {
  return {value, std::floor(low * 1e6) / 1e6, std::ceil(high * 1e6) / 1e6};
}

}  // namespace

Estimate BettingInterval(int64_t samples, double mean, double variance, double error) {
  const auto lower_end = [&](double seen) {
    return LowerEnd(seen, [&](double m) {
      const double first = (seen - m) / m;
      const double second = variance / (m * m) + first * first;
      double wealth = 0;
      for (const double f : kBets) {
        wealth += std::exp(samples * (f * first + (std::log1p(-f) + f) * second));
      }
      return wealth / kBets.size() >= 2 / error;
    });
  };
  return Rounded(mean, lower_end(mean), 1 - lower_end(1 - mean));
}

Estimate BinomialInterval(int64_t trials, int64_t successes, double error) {
  const auto lower_end = [&](double seen) {
    // P(at least `seen` successes) is the incomplete beta function I_p(seen, trials - seen + 1).
    return LowerEnd(seen / trials, [&](double p) {
      return Eigen::numext::betainc(seen, trials - seen + 1, p) <= error / 2;
    });
  };
  return Rounded(static_cast<double>(successes) / trials, lower_end(successes),
                 1 - lower_end(trials - successes));
}

}  // namespace fairseed
