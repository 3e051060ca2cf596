// Keeps a query token to the columns on its list. Whoever may name a column can learn its value for
// every person, so to that token a stored graph has no others: no reply and no error depends on
// whether they exist, or on what they hold. None of this restricts an admin.
#ifndef FAIRSEED_SERVICES_ORCHESTRATOR_JOBS_COLUMN_ACCESS_H_
#define FAIRSEED_SERVICES_ORCHESTRATOR_JOBS_COLUMN_ACCESS_H_

#include <string_view>

#include "absl/status/status.h"
#include "fairseed/internal/step.pb.h"
#include "lib/access/access.h"
#include "lib/graph/graph.h"

namespace fairseed {

// Takes out of a stored graph's description all that tells of the other columns.
void ConcealColumns(const Caller& caller, v1::Graph& description);
// The same for the result of `request`, if it is of a job that read none of them.
void ConcealColumns(const Caller& caller, v1::JobRequest request, v1::JobResult& result);

// Comes before the request's other checks, whose errors can list the graph's columns.
// kAttributeNotAllowed if it names a column that is not on the list. Where it would read all edge
// columns by default, it is changed to name those on the list.
absl::Status RestrictToAllowedColumns(const Caller& caller, v1::JobRequest& request,
                                      v1::Graph description, const Graph& graph);

// kAttributeNotAllowed unless all are on the list. The error says that `reader`, such as "the job",
// reads a column that is not, and does not say which.
absl::Status CheckColumnsAllowed(const Caller& caller, const internal::JobRecord::Columns& columns,
                                 std::string_view reader);

// A query token cannot read the log, and so is not told what it has of the seeds.
void ConcealHistories(v1::JobResult& result);

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_ORCHESTRATOR_JOBS_COLUMN_ACCESS_H_
