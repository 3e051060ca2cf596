// The tables that set plans side by side, and what their reader must be told.
#ifndef FAIRSEED_LIB_REPORT_REACH_TABLES_H_
#define FAIRSEED_LIB_REPORT_REACH_TABLES_H_

#include <string_view>
#include <vector>

#include "lib/report/document.h"
#include "lib/report/reach_layout.h"

namespace fairseed {

// What a plan with `guesses_hidden` reaches.
inline constexpr std::string_view kGuessesHidden =
    "too few unlabelled people to use their inferred groups without giving them away, so those "
    "count toward every group by the same share.";

void AddReachTables(const std::vector<PlanColumn>& columns, const v1::Assumptions& assumptions,
                    Document& document);

// If some groups are reported only.
void ExplainCountedGroups(const v1::Reach& reach, Document& document);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_REPORT_REACH_TABLES_H_
