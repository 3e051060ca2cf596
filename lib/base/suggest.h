// The nearest real name to a mistyped one.
#ifndef FAIRSEED_LIB_BASE_SUGGEST_H_
#define FAIRSEED_LIB_BASE_SUGGEST_H_

#include <algorithm>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "lib/base/text.h"

namespace fairseed {

// The fewest insertions, deletions, replacements and swaps of neighbors that turn `a` into `b`.
inline size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> before(b.size() + 1);
  std::vector<size_t> above(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    before.swap(above);
    above.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], before[j - 2] + 1);
      }
    }
  }
  return row.back();
}

// The end of a message, as in `; did you mean "age"?`, or "" if no name is near. A name is near if
// a third of its letters or fewer differ, or if one of the two begins with the other.
inline std::string DidYouMean(std::string_view typed, std::span<const std::string> names) {
  constexpr size_t kMaxCompared = 64;
  const std::string a = absl::AsciiStrToLower(Trim(typed).substr(0, kMaxCompared));
  const std::string* nearest = nullptr;
  size_t least = kMaxCompared;
  for (const std::string& name : names) {
    const std::string b = absl::AsciiStrToLower(std::string_view(name).substr(0, kMaxCompared));
    const size_t distance = EditDistance(a, b);
    const auto [shorter, longer] = std::minmax({a.size(), b.size()});
    const bool begins = shorter >= 3 && (a.starts_with(b) || b.starts_with(a));
    if (shorter > 0 && distance < least && (begins || 3 * distance <= longer)) {
      nearest = &name;
      least = distance;
    }
  }
  return nearest == nullptr ? "" : absl::StrCat("; did you mean ", Quoted(*nearest), "?");
}

}  // namespace fairseed

#endif  // FAIRSEED_LIB_BASE_SUGGEST_H_
