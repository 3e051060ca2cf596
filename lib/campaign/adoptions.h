// From the rows of what happened in a campaign to its adopters.
#ifndef FAIRSEED_LIB_CAMPAIGN_ADOPTIONS_H_
#define FAIRSEED_LIB_CAMPAIGN_ADOPTIONS_H_

#include <span>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "fairseed/v1/reach.pb.h"
#include "lib/learning/attribution.h"

namespace fairseed {

using AdoptionList = google::protobuf::RepeatedPtrField<v1::Adoption>;

inline constexpr int kMaxAdoptions = 1'000'000;

// One for each person, from their earliest row. A referrer counts if they are among them, and did
// not come later. Of `seeds`, which are ascending, those are added, without a time, who are only
// named as a referrer, or all if none has a row. An id that nearly matches one of the graph's is
// refused; `list` is for that message.
absl::StatusOr<std::vector<Adopter>> AdoptersOf(const Graph& graph, const AdoptionList& rows,
                                                std::span<const NodeId> seeds,
                                                std::string_view list);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_CAMPAIGN_ADOPTIONS_H_
