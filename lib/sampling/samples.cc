#include "lib/sampling/samples.h"

#include <algorithm>
#include <map>

namespace fairseed {

Samples JoinByGroup(Samples samples) {
  std::map<GroupId, SampleBlock> by_group;
  for (SampleBlock& part : samples.blocks) {
    SampleBlock& whole = by_group[part.group];
    whole.group = part.group;
    whole.unlisted += part.unlisted;
    for (const uint32_t end : std::span(part.offsets).subspan(1))
      whole.offsets.push_back(whole.nodes.size() + end);
    whole.nodes.insert(whole.nodes.end(), part.nodes.begin(), part.nodes.end());
    const auto added =
        whole.singles.insert(whole.singles.end(), part.singles.begin(), part.singles.end());
    std::ranges::inplace_merge(whole.singles, added);
    part = {};
  }
  samples.blocks.clear();
  for (auto& [group, whole] : by_group) {
    for (const auto& [node, count] : std::exchange(whole.singles, {})) {
      if (whole.singles.empty() || whole.singles.back().first != node)
        whole.singles.emplace_back(node, 0);
      whole.singles.back().second += count;
    }
    samples.blocks.push_back(std::move(whole));
  }
  return samples;
}

}  // namespace fairseed
