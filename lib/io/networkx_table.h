// NetworkX's edge lists, whose lines end in a Python dictionary: ann bo {'weight': 2}.
#ifndef FAIRSEED_LIB_IO_NETWORKX_TABLE_H_
#define FAIRSEED_LIB_IO_NETWORKX_TABLE_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "lib/io/table.h"

namespace fairseed {

// Whether the first line that is no comment has that form.
bool IsNetworkxList(std::string_view text);

// The columns are "source", "target" and each key of the dictionaries.
absl::StatusOr<Table> OpenNetworkx(std::string name, std::string text);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_IO_NETWORKX_TABLE_H_
