// The demographic groups that a job is fair to.
#ifndef FAIRSEED_LIB_GRAPH_GROUPS_H_
#define FAIRSEED_LIB_GRAPH_GROUPS_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/graph/graph.h"

namespace fairseed {

using GroupId = uint16_t;

inline constexpr size_t kMaxGroups = 256;
inline constexpr size_t kMaxGroupAttributes = 16;

struct Group {
  enum class Kind {
    kValue,     // The people with one value.
    kPooled,    // The people of all the attribute's tiny values.
    kUnknown,   // The people whose attribute is blank.
    kEveryone,  // The only group when no attribute is named.
  };

  Kind kind = Kind::kValue;
  std::string attribute;
  std::string value;
  int pooled_values = 0;  // How many values a kPooled group stands for.
  // Whether the objective and the gap count this group. They leave out people of unknown value,
  // and a group that is tiny even after pooling, which would capture the objective.
  bool steers = true;
  std::vector<NodeId> members;  // Ascending; never empty.
};

// Each named attribute divides all the people into groups, so everyone is in exactly one group of
// each partition. With no attribute there is one partition, with one group.
struct Groups {
  std::vector<Group> list;                       // Partition by partition.
  std::vector<std::vector<GroupId>> partitions;  // [partition][node] is an index into `list`.

  size_t size() const { return list.size(); }
  size_t num_nodes() const { return partitions.front().size(); }
  const Group& operator[](size_t group) const { return list[group]; }
  size_t MemoryBytes() const {
    return partitions.size() * num_nodes() * (sizeof(GroupId) + sizeof(NodeId));
  }
};

// Makes each value of each attribute a group. A value with fewer than 10 people and under 1% of
// all is tiny; an attribute's tiny values are pooled. The order and repeats of `attributes` do not
// matter. INVALID_ARGUMENT for an unknown attribute, one that yields no group, or too many groups.
absl::StatusOr<Groups> MakeGroups(const Graph& graph, std::span<const std::string> attributes);

// The one group of all `num_nodes` people.
Groups Everyone(size_t num_nodes);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_GRAPH_GROUPS_H_
