#include "lib/base/numbers.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "lib/base/text.h"

namespace fairseed {
namespace {

// Whether `text` is digits in threes, as in 12,345,678.
bool IsGrouped(std::string_view text, char separator) {
  absl::ConsumePrefix(&text, "-");
  const size_t first = text.find(separator);
  if (first > 3 || !IsDigits(text.substr(0, first)) || text[0] == '0') return false;
  for (text.remove_prefix(first); !text.empty(); text.remove_prefix(4)) {
    if (text.size() < 4 || text[0] != separator || !IsDigits(text.substr(1, 3))) return false;
  }
  return true;
}

std::optional<double> ParsePlain(std::string_view text) {
  double value = 0;
  if (!absl::SimpleAtod(text, &value) || !std::isfinite(value)) return std::nullopt;
  return value;
}

}  // namespace

bool IsDigits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, absl::ascii_isdigit);
}

std::string_view WithoutZeroDecimals(std::string_view text) {
  const size_t mark = text.find_last_not_of('0');
  if (mark == std::string_view::npos || (text[mark] != '.' && text[mark] != ',')) return text;
  const std::string_view whole = text.substr(0, mark);
  const size_t zeros = text.size() - mark - 1;
  return zeros != 0 && zeros != 3 && IsDigits(absl::StripPrefix(whole, "-")) ? whole : text;
}

std::optional<double> ParseNumber(std::string_view text) {
  if (const auto plain = ParsePlain(text)) return plain;
  const double divisor = absl::ConsumeSuffix(&text, "%") ? 100 : 1;
  std::string number = absl::StrReplaceAll(
      Trim(text), {{"\u2212", "-"}, {"\u00a0", " "}, {"\u202f", " "}, {"\u2019", "'"}});

  // The decimal mark is the last point or comma, unless the same sign also comes before it.
  size_t mark = number.find_last_of(".,");
  if (mark != std::string::npos && number.find(number[mark]) != mark) mark = std::string::npos;
  if (mark != std::string::npos) number[mark] = '.';
  std::string whole = number.substr(0, mark);
  const size_t length = whole.size();
  for (const char separator : {',', '.', ' ', '\''}) {
    if (IsGrouped(whole, separator)) std::erase(whole, separator);
  }
  const auto value = ParsePlain(number.replace(0, length, whole));
  return value ? std::optional(*value / divisor) : std::nullopt;
}

bool IsAmbiguousNumber(std::string_view text, bool decimal_comma) {
  const auto once = [&](char sign) {
    return IsGrouped(text, sign) && text.find(sign) == text.rfind(sign);
  };
  return once(',') || (decimal_comma && once('.'));
}

bool IsRoundedId(std::string_view id) {
  if (id.size() < 5 || id[id.size() - 3] != '+') return false;
  return absl::ascii_tolower(id[id.size() - 4]) == 'e' && ParseNumber(id).has_value();
}

}  // namespace fairseed
