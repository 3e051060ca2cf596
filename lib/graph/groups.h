// The audience of a campaign, and the demographic groups that it is fair to.
#ifndef FAIRSEED_LIB_GRAPH_GROUPS_H_
#define FAIRSEED_LIB_GRAPH_GROUPS_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/graph/graph.h"
#include "lib/graph/people.h"

namespace fairseed {

using GroupId = uint16_t;

inline constexpr size_t kMaxGroups = 256;
inline constexpr size_t kMaxGroupAttributes = 16;

struct Group {
  enum class Kind {
    kValue,     // The people with one value.
    kPooled,    // The people of all the attribute's tiny values.
    kUnknown,   // The people whose attribute is blank.
    kEveryone,  // The whole audience, when no attribute steers.
  };

  Kind kind = Kind::kValue;
  std::string attribute;
  std::string value;
  // Whether the objective and the gap count this group. They leave out audit attributes, people of
  // unknown value, and a group that is tiny even after pooling, which would capture the objective.
  bool steers = true;
  bool audit = false;
  std::vector<NodeId> members;  // Ascending; never empty.
  // The members' weights, added up one by one; empty if everyone weighs 1.
  std::vector<uint64_t> cumulative;

  bool measured() const { return steers || audit; }  // Whether its interval must be narrow.
  uint64_t weight() const { return cumulative.empty() ? members.size() : cumulative.back(); }
  // Each member takes up as many of the positions below weight() as they weigh.
  NodeId MemberAt(uint64_t position) const;
};

// Each attribute divides the audience into groups, so each of its people is in exactly one group of
// each partition. Reach is a share of weight.
struct Groups {
  static constexpr GroupId kOutside = kMaxGroups;  // For people who are not in the audience.

  std::vector<Group> list;                       // Partition by partition.
  std::vector<std::vector<GroupId>> partitions;  // [partition][node] is an index into `list`.
  // People's values, scaled to integers that add up to about 2^31; empty if everyone weighs 1.
  std::vector<uint32_t> weights;
  size_t people = 0;    // In the audience.
  uint64_t weight = 0;  // Of the audience.

  size_t size() const { return list.size(); }
  size_t num_nodes() const { return partitions.front().size(); }
  const Group& operator[](size_t group) const { return list[group]; }
  // The total reach is the sum over all groups of their reach times this.
  double share(size_t group) const {
    return static_cast<double>(list[group].weight()) / weight / partitions.size();
  }
  std::vector<size_t> Steering() const;
  // The share of each group that these distinct people are.
  std::vector<double> SharesOf(std::span<const NodeId> nodes) const;
  size_t MemoryBytes() const {
    return partitions.size() * num_nodes() * (weights.empty() ? 6 : 18);
  }
};

struct GroupOptions {
  // Each value of each is a group. Their order and repeats do not matter.
  std::vector<std::string> attributes;
  bool intersect = false;  // Each combination of their values is a group instead.
  std::vector<std::string> audit_attributes;  // Reported on, and never steering.
  // A value below both is tiny; an attribute's tiny values are pooled.
  size_t min_people = 10;
  double min_share = 0.01;
  bool unknown_steers = false;
  std::vector<PeopleFilter> audience;  // The people who match all of these.
  std::string value_attribute;         // People worth 0 are outside the audience.
};

// INVALID_ARGUMENT for an unknown attribute, one that yields no group, too many groups, or an
// empty audience.
absl::StatusOr<Groups> FormGroups(const Graph& graph, const GroupOptions& options);

// With every other option at its default.
absl::StatusOr<Groups> MakeGroups(const Graph& graph, std::span<const std::string> attributes);

// The one group of all `num_nodes` people.
Groups Everyone(size_t num_nodes);

// An audience of just this group of `groups`.
Groups Only(const Groups& groups, size_t group);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_GRAPH_GROUPS_H_
