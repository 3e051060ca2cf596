// A logarithm and an exponential from the operations that IEEE 754 fixes. The C library's pick
// their code by processor, and may differ in the last bit, which could change a choice of seeds.
#ifndef FAIRSEED_LIB_BASE_PORTABLE_MATH_H_
#define FAIRSEED_LIB_BASE_PORTABLE_MATH_H_

#include <bit>
#include <cmath>
#include <cstdint>

namespace fairseed {

inline constexpr double kLn2 = 0.6931471805599453;

// For finite x > 1e-307; to about 1e-15.
inline double PortableLog(double x) {
  // The mantissa lies between the root of a half and that of two.
  const auto bits = std::bit_cast<int64_t>(x);
  const int64_t exponent = (bits - std::bit_cast<int64_t>(0.7071)) >> 52;
  const auto mantissa = std::bit_cast<double>(bits - (exponent << 52));
  const double s = (mantissa - 1) / (mantissa + 1);
  double series = 0;
#pragma GCC unroll 10
  for (int n = 19; n > 0; n -= 2) series = series * s * s + 2.0 / n;
  return exponent * kLn2 + series * s;
}

// To a relative error of about 1e-15 (1 + |x|).
inline double PortableExp(double x) {
  if (x < -708) return 0;
  if (x > 709) return INFINITY;
  const int64_t doublings = static_cast<int64_t>(x / kLn2 + 1024.5) - 1024;
  const double rest = x - doublings * kLn2;
  double series = 1;
#pragma GCC unroll 12
  for (int n = 12; n > 0; --n) series = 1 + series * rest * (1.0 / n);
  return series * std::bit_cast<double>((doublings + 1023) << 52);
}

}  // namespace fairseed

#endif  // FAIRSEED_LIB_BASE_PORTABLE_MATH_H_
