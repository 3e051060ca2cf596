#include "lib/report/head_counts.h"

#include <cmath>

#include "absl/strings/str_cat.h"
#include "lib/report/phrases.h"
#include "lib/report/text.h"

namespace fairseed {
namespace {

// To three significant digits, in whole people, and below one to a tenth.
std::string Rounded(
    double people, double (*round)(double) = [](double x) { return std::round(x); }) {
  if (people < 1) return absl::StrCat(round(10 * people) / 10);
  const double unit = std::pow(10, std::max(std::floor(std::log10(people)) - 2, 0.0));
  return Thousands(std::llround(unit * round(people / unit)));
}

std::string About(double people) {
  const std::string count = Rounded(people);
  return absl::StrCat("about ", count, count == "1" ? " person" : " people");
}

}  // namespace

std::string HeadCounts::OutOf(double fraction, int size, const std::string& whose) const {
  if (by_value_) return absl::StrCat(Share(fraction), " of the value of ", whose, People(size));
  return absl::StrCat("about ", Rounded(fraction * size), " of ", whose, People(size), " (",
                      Share(fraction), ")");
}

std::string HeadCounts::Exactly(double fraction, int size) const {
  if (by_value_) return OutOf(fraction, size);
  return absl::StrCat(Thousands(std::llround(fraction * size)), " of ", People(size), " (",
                      Share(fraction), ")");
}

std::string HeadCounts::Level(double fraction, int size) const {
  return by_value_ ? Share(fraction)
                   : absl::StrCat(About(fraction * size), " (", Share(fraction), ")");
}

std::string HeadCounts::Count(double fraction, int size) const {
  return by_value_ ? Percent(fraction, 1) + " points" : About(fraction * size);
}

std::string HeadCounts::Change(double difference, int size) const {
  const std::string points = Percent(std::abs(difference), 1) + " percentage points";
  return by_value_ ? points : absl::StrCat(About(std::abs(difference) * size), " (", points, ")");
}

std::string HeadCounts::Range(double low, double high, int size) const {
  if (by_value_) return absl::StrCat("between ", Share(low), " and ", Share(high));
  return absl::StrCat("between ", Rounded(low * size, [](double x) { return std::floor(x); }),
                      " and ", Rounded(high * size, [](double x) { return std::ceil(x); }),
                      " people");
}

}  // namespace fairseed
