// How strongly each group sways each other one, as square tables.
#ifndef FAIRSEED_LIB_REPORT_SWAYS_H_
#define FAIRSEED_LIB_REPORT_SWAYS_H_

#include <string>
#include <string_view>
#include <vector>

#include "fairseed/v1/learning.pb.h"

namespace fairseed {

inline constexpr std::string_view kSwayCaption =
    "the people of each column's group whom 100 adopters of the row's group bring in directly";

struct SwayTable {
  std::string attribute;
  std::vector<std::string> names;
  std::vector<std::vector<double>> people;  // As kSwayCaption says.
};

// One for each attribute that has at least two groups.
std::vector<SwayTable> SwayTables(const v1::LearnInfluenceResponse& reply);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_REPORT_SWAYS_H_
