#include "lib/graph/names.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "lib/base/numbers.h"
#include "lib/base/text.h"

namespace fairseed {

bool IsAscii(std::string_view text) {
  unsigned char bits = 0;  // With no early exit, the loop is vectorized.
  for (const char c : text) bits |= c;
  return bits < 0x80;
}

bool SameName(std::string_view a, std::string_view b) { return FoldCase(a) == FoldCase(b); }

std::vector<std::optional<NodeId>> FindIds(const IdTable& table, std::span<const std::string> ids) {
  std::vector<std::optional<NodeId>> found(ids.size());
  absl::flat_hash_map<std::string, std::vector<size_t>> missing;  // Places in `ids`, by NFC.
  for (size_t i = 0; i < ids.size(); ++i) {
    const std::string_view id = Trim(ids[i]);
    found[i] = table.Find(id);
    if (found[i] || IsAscii(id)) continue;
    const std::string composed = ToNfc(id);
    found[i] = table.Find(composed);
    if (!found[i]) missing[composed].push_back(i);
  }
  // A graph that release 0.1.0 stored has its ids as the file spelled them, in any form.
  for (NodeId node = 0; node < table.size() && !missing.empty(); ++node) {
    if (IsNfc(table[node])) continue;
    const auto match = missing.extract(ToNfc(table[node]));
    if (match.empty()) continue;
    for (const size_t i : match.mapped()) found[i] = node;
  }
  return found;
}

std::string LooseId(std::string_view id) {
  id = WithoutZeroDecimals(Trim(id));
  id.remove_prefix(std::min(id.find_first_not_of('0'), id.size()));
  return FoldCase(id);
}

}  // namespace fairseed
