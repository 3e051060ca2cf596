#include "lib/graph/groups.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "absl/strings/str_cat.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"

namespace fairseed {
namespace {

bool IsTiny(size_t people, size_t audience) { return people < 10 && people * 100 < audience; }

absl::Status UnknownAttribute(const Graph& graph, std::string_view name) {
  std::vector<std::string> names;
  names.reserve(graph.attributes().size());
  for (const Attribute& attribute : graph.attributes()) names.push_back(attribute.name);
  return absl::InvalidArgumentError(absl::StrCat(
      "unknown group column ", Quoted(name), ": ",
      names.empty() ? "the graph has no node attributes, which come from a node table"
                    : absl::StrCat("the graph's node attributes are ", QuotedList(names))));
}

absl::Status AddPartition(const Attribute& attribute, Groups& groups) {
  const size_t audience = attribute.codes.size();
  // Slot 0 stands for blank, and slot v + 1 for value v.
  std::vector<size_t> people(attribute.values.size() + 1);
  for (const int32_t code : attribute.codes) ++people[code + 1];
  const auto num_tiny = static_cast<int>(std::count_if(
      people.begin() + 1, people.end(), [&](size_t count) { return IsTiny(count, audience); }));
  const auto is_pooled = [&](size_t slot) {
    return num_tiny > 1 && IsTiny(people[slot], audience);
  };

  const size_t first = groups.size();
  std::vector<size_t> group_of_slot(people.size());
  for (size_t slot = 1; slot < people.size(); ++slot) {
    if (is_pooled(slot)) continue;
    group_of_slot[slot] = groups.size();
    groups.list.push_back({.value = attribute.values[slot - 1]});
  }
  if (groups.size() == first) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the column ", Quoted(attribute.name), " forms no group: ",
        attribute.values.empty() ? "it is blank for everyone"
                                 : "each of its values has under 10 people and under 1% of all"));
  }
  if (num_tiny > 1) {
    for (size_t slot = 1; slot < people.size(); ++slot) {
      if (is_pooled(slot)) group_of_slot[slot] = groups.size();
    }
    groups.list.push_back(
        {.kind = Group::Kind::kPooled, .value = "(small groups)", .pooled_values = num_tiny});
  }
  if (people[0] > 0) {
    group_of_slot[0] = groups.size();
    groups.list.push_back({.kind = Group::Kind::kUnknown, .value = "(unknown)"});
  }
  if (groups.size() > kMaxGroups) {
    return absl::InvalidArgumentError(absl::StrCat("with the column ", Quoted(attribute.name),
                                                   " there are ", groups.size(),
                                                   " groups; the limit is ", kMaxGroups));
  }

  std::vector<GroupId>& partition = groups.partitions.emplace_back(audience);
  for (NodeId node = 0; node < audience; ++node) {
    partition[node] = static_cast<GroupId>(group_of_slot[attribute.codes[node] + 1]);
    groups.list[partition[node]].members.push_back(node);
  }
  for (Group& group : std::span(groups.list).subspan(first)) {
    group.attribute = attribute.name;
    group.steers = group.kind != Group::Kind::kUnknown && !IsTiny(group.members.size(), audience);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Groups> MakeGroups(const Graph& graph, std::span<const std::string> attributes) {
  if (attributes.empty()) return Everyone(graph.num_nodes());
  std::set<ptrdiff_t> named;
  for (const std::string& name : attributes) {
    const Attribute* attribute = graph.FindAttribute(name);
    if (attribute == nullptr) return UnknownAttribute(graph, name);
    named.insert(attribute - graph.attributes().data());
  }
  if (named.size() > kMaxGroupAttributes) {
    return absl::InvalidArgumentError(
        absl::StrCat(named.size(), " group columns are named; the limit is ", kMaxGroupAttributes));
  }
  Groups groups;
  for (const ptrdiff_t index : named) {
    FS_RETURN_IF_ERROR(AddPartition(graph.attributes()[index], groups));
  }
  return groups;
}

Groups Everyone(size_t num_nodes) {
  Groups groups;
  groups.list.push_back({.kind = Group::Kind::kEveryone});
  std::vector<NodeId>& members = groups.list.back().members;
  members.resize(num_nodes);
  std::iota(members.begin(), members.end(), 0);
  groups.partitions.emplace_back(num_nodes, GroupId{0});
  return groups;
}

}  // namespace fairseed
