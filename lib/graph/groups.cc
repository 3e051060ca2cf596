#include "lib/graph/groups.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"

namespace fairseed {
namespace {

// In the graph's order.
absl::StatusOr<std::set<const Attribute*>> FindAll(const Graph& graph,
                                                   const std::vector<std::string>& names) {
  std::set<const Attribute*> attributes;
  for (const std::string& name : names) {
    FS_ASSIGN_OR_RETURN(const Attribute* attribute, RequireAttribute(graph, name));
    attributes.insert(attribute);
  }
  if (attributes.size() > kMaxGroupAttributes) {
    return absl::InvalidArgumentError(absl::StrCat(
        attributes.size(), " group columns are named; the limit is ", kMaxGroupAttributes));
  }
  return attributes;
}

// Also sets the weights and the totals of `groups`.
absl::StatusOr<std::vector<NodeId>> FindAudience(const Graph& graph, const GroupOptions& options,
                                                 Groups& groups) {
  FS_ASSIGN_OR_RETURN(std::vector<bool> outside, MatchingAll(graph, options.audience));
  outside.flip();
  if (!options.value_attribute.empty()) {
    FS_ASSIGN_OR_RETURN(const auto values,
                        NumbersOf(graph, options.value_attribute, 1e15, outside));
    const double sum = std::accumulate(values.begin(), values.end(), 0.0);
    groups.weights.resize(values.size());
    for (NodeId node = 0; node < values.size(); ++node) {
      outside[node] = values[node] == 0;
      if (!outside[node])
        groups.weights[node] = std::max(1.0, std::round(values[node] / sum * 0x1p31));
    }
  }
  std::vector<NodeId> audience;
  for (NodeId node = 0; node < outside.size(); ++node) {
    if (outside[node]) continue;
    audience.push_back(node);
    groups.weight += groups.weights.empty() ? 1 : groups.weights[node];
  }
  groups.people = audience.size();
  if (audience.empty()) return absl::InvalidArgumentError("no one is in the target audience");
  return audience;
}

// Blank for anyone who lacks one of the values.
Attribute Intersect(const std::set<const Attribute*>& attributes) {
  Attribute result = **attributes.begin();
  for (auto next = std::next(attributes.begin()); next != attributes.end(); ++next) {
    const Attribute& other = **next;
    std::map<std::pair<int32_t, int32_t>, int32_t> pairs;
    for (NodeId node = 0; node < other.codes.size(); ++node) {
      if (other.codes[node] == Attribute::kBlank) result.codes[node] = Attribute::kBlank;
      if (result.codes[node] != Attribute::kBlank) pairs[{result.codes[node], other.codes[node]}];
    }
    std::vector<std::string> values;
    for (auto& [pair, code] : pairs) {
      code = static_cast<int32_t>(values.size());
      values.push_back(absl::StrCat(result.values[pair.first], " & ", other.values[pair.second]));
    }
    for (NodeId node = 0; node < other.codes.size(); ++node) {
      int32_t& code = result.codes[node];
      if (code != Attribute::kBlank) code = pairs[{code, other.codes[node]}];
    }
    result.values = std::move(values);
    absl::StrAppend(&result.name, " & ", other.name);
  }
  return result;
}

// Adds a partition over groups that are already in the list.
template <typename GroupOf>
void Assign(std::span<const NodeId> audience, size_t nodes, const GroupOf& group_of,
            Groups& groups) {
  std::vector<GroupId>& partition = groups.partitions.emplace_back(nodes, Groups::kOutside);
  for (const NodeId node : audience) {
    partition[node] = static_cast<GroupId>(group_of(node));
    Group& group = groups.list[partition[node]];
    if (!groups.weights.empty()) group.cumulative.push_back(group.weight() + groups.weights[node]);
    group.members.push_back(node);
  }
}

absl::Status AddPartition(const Attribute& attribute, std::span<const NodeId> audience,
                          const GroupOptions& options, bool audit, Groups& groups) {
  const auto is_tiny = [&](size_t count) {
    return count > 0 && count < options.min_people &&
           static_cast<double>(count) / audience.size() < options.min_share;
  };
  // Slot 0 stands for blank, and slot v + 1 for value v.
  std::vector<size_t> people(attribute.values.size() + 1);
  for (const NodeId node : audience) ++people[attribute.codes[node] + 1];
  const bool pools = std::count_if(people.begin() + 1, people.end(), is_tiny) > 1;

  const size_t first = groups.size();
  std::vector<size_t> group_of_slot(people.size());
  for (size_t slot = 1; slot < people.size(); ++slot) {
    if (people[slot] == 0 || (pools && is_tiny(people[slot]))) continue;
    group_of_slot[slot] = groups.size();
    groups.list.push_back({.value = attribute.values[slot - 1]});
  }
  if (std::none_of(people.begin() + 1, people.end(),
                   [&](size_t n) { return n > 0 && !is_tiny(n); })) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the column ", Quoted(attribute.name), " forms no group: ",
        people[0] == audience.size() ? "it is blank for everyone" : "all its values are tiny"));
  }
  if (pools) {
    for (size_t slot = 1; slot < people.size(); ++slot) {
      if (is_tiny(people[slot])) group_of_slot[slot] = groups.size();
    }
    groups.list.push_back({.kind = Group::Kind::kPooled, .value = "(small groups)"});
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

  const auto group_of = [&](NodeId node) { return group_of_slot[attribute.codes[node] + 1]; };
  Assign(audience, attribute.codes.size(), group_of, groups);
  for (Group& group : std::span(groups.list).subspan(first)) {
    group.attribute = attribute.name;
    group.audit = audit;
    group.steers = !audit && !is_tiny(group.members.size()) &&
                   (group.kind != Group::Kind::kUnknown || options.unknown_steers);
  }
  return absl::OkStatus();
}

}  // namespace

NodeId Group::MemberAt(uint64_t position) const {
  if (cumulative.empty()) return members[position];
  return members[std::ranges::upper_bound(cumulative, position) - cumulative.begin()];
}

std::vector<size_t> Groups::Steering() const {
  std::vector<size_t> steering;
  for (size_t group = 0; group < size(); ++group) {
    if (list[group].steers) steering.push_back(group);
  }
  return steering;
}

std::vector<double> Groups::SharesOf(std::span<const NodeId> nodes) const {
  std::vector<double> shares(size());
  for (const std::vector<GroupId>& group_of : partitions) {
    for (const NodeId node : nodes) {
      if (group_of[node] != kOutside) shares[group_of[node]] += weights.empty() ? 1 : weights[node];
    }
  }
  for (size_t group = 0; group < size(); ++group) shares[group] /= list[group].weight();
  return shares;
}

absl::StatusOr<Groups> FormGroups(const Graph& graph, const GroupOptions& options) {
  FS_ASSIGN_OR_RETURN(const auto steering, FindAll(graph, options.attributes));
  FS_ASSIGN_OR_RETURN(const auto audited, FindAll(graph, options.audit_attributes));
  Groups groups;
  FS_ASSIGN_OR_RETURN(const std::vector<NodeId> audience, FindAudience(graph, options, groups));
  if (steering.empty()) {
    groups.list.push_back({.kind = Group::Kind::kEveryone});
    Assign(audience, graph.num_nodes(), [](NodeId) { return 0; }, groups);
  } else if (options.intersect) {
    FS_RETURN_IF_ERROR(AddPartition(Intersect(steering), audience, options, false, groups));
  } else {
    for (const Attribute* attribute : steering) {
      FS_RETURN_IF_ERROR(AddPartition(*attribute, audience, options, false, groups));
    }
  }
  for (const Attribute* attribute : audited) {
    FS_RETURN_IF_ERROR(AddPartition(*attribute, audience, options, true, groups));
  }
  return groups;
}

absl::StatusOr<Groups> MakeGroups(const Graph& graph, std::span<const std::string> attributes) {
  return FormGroups(graph, {.attributes = {attributes.begin(), attributes.end()}});
}

Groups Everyone(size_t num_nodes) {
  Groups groups{.people = num_nodes, .weight = num_nodes};
  groups.list.push_back(
      {.kind = Group::Kind::kEveryone, .members = std::vector<NodeId>(num_nodes)});
  std::iota(groups.list[0].members.begin(), groups.list[0].members.end(), 0);
  groups.partitions.emplace_back(num_nodes, GroupId{0});
  return groups;
}

Groups Only(const Groups& groups, size_t group) {
  Groups only{.weights = groups.weights,
              .people = groups[group].members.size(),
              .weight = groups[group].weight()};
  only.list.push_back({.kind = Group::Kind::kEveryone});
  Assign(groups[group].members, groups.num_nodes(), [](NodeId) { return 0; }, only);
  return only;
}

}  // namespace fairseed
