#include "lib/report/sways.h"

#include <algorithm>

namespace fairseed {

std::vector<SwayTable> SwayTables(const v1::LearnInfluenceResponse& reply) {
  std::vector<SwayTable> tables;
  const auto& groups = reply.groups();
  for (int first = 0, end = 0; first < groups.size(); first = end) {
    while (end < groups.size() && groups[end].attribute() == groups[first].attribute()) ++end;
    const auto sways = [](const v1::GroupInfluence& group) { return !group.sways().empty(); };
    if (end - first < 2 || std::none_of(groups.begin() + first, groups.begin() + end, sways))
      continue;
    SwayTable& table = tables.emplace_back(SwayTable{groups[first].attribute()});
    for (int g = first; g < end; ++g) {
      table.names.push_back(groups[g].value());
      std::vector<double>& row = table.people.emplace_back(end - first);
      for (const auto& sway : groups[g].sways()) {
        if (sway.group() >= first && sway.group() < end)
          row[sway.group() - first] = 100 * sway.people_per_adopter();
      }
    }
  }
  return tables;
}

}  // namespace fairseed
