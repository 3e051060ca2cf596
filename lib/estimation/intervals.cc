#include "lib/estimation/intervals.h"

#include <algorithm>
#include <cmath>

#include "lib/base/portable_math.h"

namespace fairseed {
namespace {

// The best bet is about a margin's share of the mean over the relative variance. The bets halve
// from the largest on, as far as outcomes of one in a million need, and share the stake equally.
constexpr double kLargestBet = 0.9;
constexpr int kBets = 22;

// A value below `mean` that is ruled out, within `tolerance` of the largest such, or 0 if there is
// none. It searches outward, because a bound may fail to rule out a value further away than one it
// does.
template <typename Test>
double LowerEnd(double mean, double tolerance, const Test& rules_out) {
  double inside = mean;
  double outside = 0;
  for (double distance = tolerance; inside > tolerance; distance *= 2) {
    const double probe = std::max(mean - distance, inside / 2);
    if (rules_out(probe)) {
      outside = probe;
      break;
    }
    inside = probe;
  }
  while (inside - outside > tolerance) {
    const double middle = (inside + outside) / 2;
    (rules_out(middle) ? outside : inside) = middle;
  }
  return outside;
}

}  // namespace

Estimate BettingInterval(int64_t samples, double mean, double variance, double error,
                         double ceiling) {
  // Rounding outward hides the last bits of the C library's functions, which vary by processor.
  double scale = 1e6;
  while (scale * std::max(mean, 1.0 / samples) < 1e4) scale *= 10;
  const auto lower_end = [&](double seen) {
    return LowerEnd(seen, 0.1 / scale, [&](double m) {
      const double first = (seen - m) / m;
      const double second = variance / (m * m) + first * first;
      double wealth = 0;
      for (int bet = 0; bet < kBets; ++bet) {
        const double f = std::ldexp(kLargestBet, -bet);
        wealth += std::exp(samples * (f * first + (std::log1p(-f) + f) * second)) / kBets;
      }
      return wealth >= 2 / error;
    });
  };
  // The upper end is the mirror image's lower one.
  return {mean, std::floor(lower_end(mean) * scale) / scale,
          std::ceil((ceiling - lower_end(ceiling - mean)) * scale) / scale};
}

// The normal tail beyond z is below exp(-z^2 / 2) / 2.
double NormalBound(double error) { return std::sqrt(-2 * PortableLog(2 * error)); }

// As by Bernstein's inequality. Only one or two of the bets win, and must make up for the rest.
double SamplesForMargin(double variance, double margin, double error, double ceiling) {
  return PortableLog(2 * kBets / error) * (2 * variance / margin + ceiling / kLargestBet) / margin;
}

}  // namespace fairseed
