// Lists that are kept apart from the graph, such as those of people who have opted out. They name
// people who are not in it, and are spelled by other programs.
#ifndef FAIRSEED_LIB_CAMPAIGN_PEOPLE_LISTS_H_
#define FAIRSEED_LIB_CAMPAIGN_PEOPLE_LISTS_H_

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/graph/names.h"
#include "lib/graph/people.h"

namespace fairseed {

struct Listed {
  std::vector<NodeId> people;        // Ascending and distinct.
  std::vector<std::string> unknown;  // The distinct ids that the graph lacks.
};

// INVALID_ARGUMENT, naming the `list`, for an unknown id that differs from a person's only by
// letter case, leading zeros or a decimal point and zeros. That person is almost surely meant.
absl::StatusOr<Listed> FindListed(const Graph& graph, std::span<const std::string> ids,
                                  std::string_view list);

// Takes the values that no one has out of `filter`, and returns their number. INVALID_ARGUMENT for
// one that nearly matches as above, or but for spaces and dashes, or is another word for yes, for
// no or for blank.
absl::StatusOr<size_t> DropUnknownValues(const Graph& graph, PeopleFilter& filter);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_CAMPAIGN_PEOPLE_LISTS_H_
