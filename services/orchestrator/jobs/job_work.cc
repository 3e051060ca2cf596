#include "services/orchestrator/jobs/job_work.h"

#include <algorithm>

#include "lib/base/guarded.h"
#include "lib/base/status_macros.h"
#include "lib/campaign/requests.h"
#include "lib/report/headline.h"
#include "lib/report/warning_text.h"
#include "services/orchestrator/calls/plan.h"
#include "services/orchestrator/catalog/stored.h"

namespace fairseed {
namespace {

absl::StatusOr<v1::JobResult> RunOnce(internal::JobRecord record, const Steps& steps) {
  v1::JobResult result;
  FS_RETURN_IF_ERROR(VisitCall(*record.mutable_request(), [&](auto& call, auto place) {
    FS_ASSIGN_OR_RETURN(const auto graph, steps.workspace.GetGraph(steps.scope));
    ReportExtras extras{.people_with = [&](const std::string& attribute, const std::string& value) {
      const auto matches = Matching(*graph, {attribute, {value}}).value_or(std::vector<bool>());
      return std::count(matches.begin(), matches.end(), true);
    }};
    AddImportWarnings(record.graph(), extras.warnings);
    const auto groups = std::bind_front(&Workspace::GetGroups, &steps.workspace, steps.scope);
    FS_ASSIGN_OR_RETURN(const auto plan, PlanCall(call, {*graph, groups}));
    auto& reply = *(result.*place)();
    FS_ASSIGN_OR_RETURN(reply, plan.run({*graph, record.graph(), steps, extras}));
    for (const Warning& warning : extras.warnings) {
      reply.add_warnings(SentenceOf(warning));
      reply.add_warning_codes(CodeOf(warning.kind));
    }
    *reply.mutable_graph() = record.graph();
    *reply.mutable_request() = call;
    reply.set_fairseed_version(FAIRSEED_VERSION);
    if constexpr (requires { reply.headline(); }) reply.set_headline(Headline(reply, {}));
    FS_ASSIGN_OR_RETURN(const std::string digest,
                        steps.workspace.artifacts().Put(steps.scope, RenderReport(reply, extras)));
    reply.set_report(ArtifactName(steps.scope, digest));
    return absl::OkStatus();
  }));
  return result;
}

}  // namespace

absl::StatusOr<v1::JobResult> RunRecord(const std::string& record, const Steps& steps) {
  internal::JobRecord parsed;
  if (!parsed.ParseFromString(record)) return absl::DataLossError("the job is damaged");
  Steps own = steps;
  const auto run = [&] { return RunOnce(parsed, own); };
  absl::StatusOr<v1::JobResult> result = Guarded(run);
  // If one step's output was lost before the next could read it, a second run computes it again.
  own.after_loss = IsLost(result.status());
  return own.after_loss ? Guarded(run) : result;
}

}  // namespace fairseed
