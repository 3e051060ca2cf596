// A logarithm and an exponential from the operations that IEEE 754 fixes. The C library's pick
// their code by processor, and may differ in the last bit, which could change a choice of seeds.
#ifndef FAIRSEED_LIB_BASE_PORTABLE_MATH_H_
#define FAIRSEED_LIB_BASE_PORTABLE_MATH_H_

#include <cmath>

namespace fairseed {

inline constexpr double kLn2 = 0.6931471805599453;

// For finite x > 0; to about 1e-15.
inline double PortableLog(double x) {
  int exponent = 0;
  double mantissa = std::frexp(x, &exponent);
  if (mantissa < 0.7071) {
    mantissa *= 2;
    --exponent;
  }
  const double s = (mantissa - 1) / (mantissa + 1);
  double series = 0;
#pragma GCC unroll 10
  for (int n = 19; n > 0; n -= 2) series = series * s * s + 2.0 / n;
  return exponent * kLn2 + series * s;
}

// For |x| < 1e9; to a relative error of about 1e-15 (1 + |x|).
inline double PortableExp(double x) {
  const double doublings = std::floor(x / kLn2 + 0.5);
  const double rest = x - doublings * kLn2;
  double series = 1;
#pragma GCC unroll 12
  for (int n = 12; n > 0; --n) series = 1 + series * rest * (1.0 / n);
  return std::ldexp(series, static_cast<int>(doublings));
}

}  // namespace fairseed

#endif  // FAIRSEED_LIB_BASE_PORTABLE_MATH_H_
