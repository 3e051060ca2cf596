#include "lib/campaign/people_lists.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "absl/container/flat_hash_map.h"
#include "lib/base/errors.h"
#include "lib/base/numbers.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "lib/graph/names.h"

namespace fairseed {
namespace {

std::string LooseValue(std::string_view value) {
  constexpr auto kYes = std::to_array<std::string_view>({"yes", "y", "true", "t"});
  constexpr auto kNo = std::to_array<std::string_view>({"no", "n", "false", "f"});
  std::string loose = LooseId(value);
  std::erase_if(loose, [](char c) { return c == ' ' || c == '_' || c == '-'; });
  return std::ranges::count(kYes, loose) > 0  ? LooseId("1")
         : std::ranges::count(kNo, loose) > 0 ? LooseId("0")
                                              : loose;
}

}  // namespace

absl::StatusOr<Listed> FindListed(const Graph& graph, std::span<const std::string> ids,
                                  std::string_view list) {
  const std::vector<std::optional<NodeId>> found = FindIds(graph.ids(), ids);
  Listed listed;
  std::set<std::string_view> seen;
  absl::flat_hash_map<std::string, size_t> missing;  // Places in `ids`.
  for (size_t i = 0; i < ids.size(); ++i) {
    if (found[i]) {
      listed.people.push_back(*found[i]);
    } else if (seen.insert(Trim(ids[i])).second) {
      listed.unknown.push_back(ids[i]);
      missing.emplace(LooseId(ids[i]), i);
    }
  }
  std::ranges::sort(listed.people);
  listed.people.erase(std::ranges::unique(listed.people).begin(), listed.people.end());
  for (NodeId node = 0; node < graph.num_nodes() && !missing.empty(); ++node) {
    const auto match = missing.find(LooseId(graph.ids()[node]));
    if (match == missing.end() || std::ranges::binary_search(listed.people, node)) continue;
    return InvalidArgument("the list of ", list, " has the id ", Quoted(ids[match->second]),
                           ", and the graph has only ", Quoted(graph.ids()[node]),
                           "; spell it as the graph does, or take it off the list");
  }
  return listed;
}

absl::StatusOr<size_t> DropUnknownValues(const Graph& graph, PeopleFilter& filter) {
  FS_ASSIGN_OR_RETURN(const Attribute* attribute, RequireAttribute(graph, filter.attribute));
  std::set<std::string> known = {""};
  for (const std::string& value : attribute->values) known.insert(FoldCase(value));
  std::map<std::string, std::string> missing;
  const size_t dropped = std::erase_if(filter.values, [&](const std::string& value) {
    if (known.contains(FoldCase(Trim(value)))) return false;
    missing.emplace(LooseValue(value), value);
    return true;
  });
  for (const std::string& value : filter.values) missing.erase(LooseValue(value));
  for (const std::string_view blank : kBlankValues) {
    const auto match = missing.find(LooseValue(blank));
    if (match == missing.end() || std::ranges::count(attribute->codes, Attribute::kBlank) == 0 ||
        std::ranges::count(filter.values, "") > 0)
      continue;
    return InvalidArgument("an import takes ", Quoted(match->second),
                           " for a blank; to exclude those whose ", Quoted(attribute->name),
                           " is blank, give an empty value");
  }
  for (const std::string& value : attribute->values) {
    const auto match = missing.find(LooseValue(value));
    if (match == missing.end()) continue;
    return InvalidArgument("no one has ", Quoted(attribute->name), " ", Quoted(match->second),
                           ", but some have ", Quoted(value), "; spell it as the graph does");
  }
  return dropped;
}

}  // namespace fairseed
