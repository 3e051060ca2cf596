// Picks people, or a number for each, by their attributes.
#ifndef FAIRSEED_LIB_GRAPH_PEOPLE_H_
#define FAIRSEED_LIB_GRAPH_PEOPLE_H_

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/graph/graph.h"

namespace fairseed {

// What an import takes for a blank by default, in lower case.
inline constexpr auto kBlankValues =
    std::to_array<std::string_view>({"null", "n/a", "#n/a", "nan", "unknown", "\\n"});

// The people who have one of `values`. "" stands for blank.
struct PeopleFilter {
  std::string attribute;
  std::vector<std::string> values;
};

// INVALID_ARGUMENT, listing the graph's attributes, if it has no such one.
absl::StatusOr<const Attribute*> RequireAttribute(const Graph& graph, std::string_view name);

// For each node. Values match as in SameName; one that no one has is INVALID_ARGUMENT.
absl::StatusOr<std::vector<bool>> Matching(const Graph& graph, const PeopleFilter& filter);
absl::StatusOr<std::vector<bool>> MatchingAll(const Graph& graph,
                                              std::span<const PeopleFilter> filters);

// For each node, the attribute as a number from 0 to `most`. INVALID_ARGUMENT for any other value,
// and for a blank unless `unused`, which may be empty, holds that node; then it gives 0.
absl::StatusOr<std::vector<double>> NumbersOf(const Graph& graph, std::string_view attribute,
                                              double most, const std::vector<bool>& unused = {});

}  // namespace fairseed

#endif  // FAIRSEED_LIB_GRAPH_PEOPLE_H_
