#include "lib/sampling/samples.h"

#include <map>
#include <utility>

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
    AddCounts(part.singles, whole.singles);
    part = {};
  }
  samples.blocks.clear();
  for (auto& [group, whole] : by_group) samples.blocks.push_back(std::move(whole));
  return samples;
}

}  // namespace fairseed
