#include "lib/report/number_format.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "lib/report/text.h"

namespace fairseed {
namespace {

// Anything smaller is rounding error: one person in a billion is 1e-7 percent.
constexpr double kNegligible = 1e-12;

// The decimal places that show `digits` significant digits of `value`, and at least `least`.
int DecimalsFor(double value, int digits, int least) {
  const double size = std::abs(value);
  if (!std::isfinite(size) || size < kNegligible) return least;
  return std::max(least, digits - 1 - static_cast<int>(std::floor(std::log10(size))));
}

double RoundUp(double value, int decimals) {
  const double scale = std::pow(10, decimals);
  return std::ceil(value * scale - 1e-6) / scale;  // 0.07 * 100 is a little above 7.
}

std::string WithDecimals(double value, int decimals) {
  const bool rounds_to_zero = std::abs(value) * std::pow(10, decimals) < 0.5;
  return absl::StrFormat("%.*f", decimals, rounds_to_zero ? 0.0 : value);
}

// Drops the zeros that end the places beyond `least`.
std::string WithDigits(double value, int digits, int least) {
  int decimals = DecimalsFor(value, digits, least);
  std::string text = WithDecimals(value, decimals);
  for (; decimals > least && text.back() == '0'; --decimals) text.pop_back();
  if (text.back() == '.') text.pop_back();
  return text;
}

}  // namespace

std::string Decimal(double value, int decimals) { return WithDigits(value, 2, decimals); }

std::string Percent(double fraction, int decimals) { return Decimal(100 * fraction, decimals); }

std::string PrecisePercent(double fraction) { return WithDigits(100 * fraction, 3, 2); }

std::string PercentRoundedUp(double fraction) {
  const double percent = 100 * fraction;
  return WithDigits(RoundUp(percent, DecimalsFor(percent, 3, 2)), 3, 2);
}

std::string Amount(double sum) {
  std::string text = absl::StrFormat("%.13g", sum);
  if (sum < 1000 || absl::StrContains(text, 'e')) return text;
  const size_t point = std::min(text.find('.'), text.size());
  return text.replace(0, point, Thousands(std::stoll(text)));
}

std::string Duration(double seconds) {
  constexpr std::pair<double, const char*> kUnits[] = {
      {86'400, "days"}, {3600, "hours"}, {60, "minutes"}};
  for (const auto& [length, name] : kUnits) {
    if (seconds >= 2 * length) return Decimal(seconds / length, 0) + " " + name;
  }
  const std::string count = Decimal(seconds, 0);
  return count + (count == "1" ? " second" : " seconds");
}

std::string SignedPercent(double fraction) {
  return (100 * fraction >= kNegligible ? "+" : "") + Percent(fraction);
}

std::string WithMargin(double fraction, double low, double high) {
  const double value = 100 * fraction;
  const double margin = 100 * std::max(fraction - low, high - fraction);
  // The value gets two digits, and a third if the margin begins only there. Beside a margin that
  // two decimals show well, as for a gap of "0.04 ±0.26", more of its digits would only be noise.
  const double scale = margin >= 0.1 || value < kNegligible ? std::max(value, margin) : value;
  const int decimals =
      std::clamp(DecimalsFor(margin, 1, 2), DecimalsFor(scale, 2, 2), DecimalsFor(scale, 3, 2));
  return WithDecimals(value, decimals) + " ±" + WithDecimals(RoundUp(margin, decimals), decimals);
}

}  // namespace fairseed
