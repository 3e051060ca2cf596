// The flags of the commands about seeds.
#ifndef FAIRSEED_CLI_CAMPAIGN_FLAGS_H_
#define FAIRSEED_CLI_CAMPAIGN_FLAGS_H_

#include <functional>

#include "cli/flags.h"
#include "cli/id_files.h"
#include "cli/shared_flags.h"
#include "fairseed/v1/campaign.pb.h"

namespace fairseed {

// `options` is called only if a flag is given.
void DeclareLearningFlags(Flags& flags, const std::function<v1::LearningOptions*()>& options);

// For the fields `diffusion`, which is given, and `simulation` of `request`.
void DeclareModelFlags(Flags& flags, google::protobuf::Message& request,
                       v1::DiffusionOptions& diffusion);

// For the fields `audience` and `report`. Without `lists` there is no second wave.
template <typename Request>
void DeclareAudienceFlags(Flags& flags, Request& request, IdFiles* lists) {
  flags.Heading("Audience");
  DeclareFilter(
      flags, "--audience", [&request] { return request.mutable_audience()->mutable_filters(); },
      "Count only these people");
  if (lists != nullptr)
    lists->DeclareReached(flags, [&request] { return request.mutable_audience(); });
  flags.Field("--value-column", request, "audience.value_attribute",
              "What reaching each person is worth");
  flags.Field("--audit", request, "audience.audit_attributes",
              "Columns to report on, which never steer the choice");
  flags.Switch(
      "--intersect", [&request] { request.mutable_audience()->set_intersect(true); },
      "Make each combination of the group columns' values a group");
  flags.Switch(
      "--unknown-is-group", [&request] { request.mutable_audience()->set_unknown_is_group(true); },
      "Make people with a blank value a group like any other");
  flags.Switch(
      "--infer-groups", [&request] { request.mutable_audience()->set_infer_groups(true); },
      "Count people with a blank value toward the groups, by probabilities inferred from the "
      "graph");
  flags.Field("--min-group-size", request, "audience.min_group_size",
              "Smaller groups are pooled if also under --min-group-share (default: 10)");
  flags.Field("--min-group-share", request, "audience.min_group_share",
              "A fraction of the audience (default: 0.01)");
  flags.Heading("Report");
  flags.Field("--report-title", request, "report.title", "The report's title");
  flags.Switch(
      "--report-seeds", [&request] { request.mutable_report()->set_seeds(true); },
      "List the seeds in the report, which otherwise names no one");
  flags.Switch(
      "--report-seed-groups", [&request] { request.mutable_report()->set_seed_attributes(true); },
      "List the seeds in the report, with each one's groups");
  flags.Switch(
      "--report-small-groups", [&request] { request.mutable_report()->set_small_groups(true); },
      "Show groups of fewer than five people in the report");
}

// The targets, the constraints, and the embedding methods' options. The command declares its own
// --budget.
void DeclareSelectionFlags(Flags& flags, v1::FindFairSeedsRequest& request, IdFiles& lists);

// As in 2.5 or 2.5%.
bool ParsePercent(std::string_view text, double& fraction);

}  // namespace fairseed

#endif  // FAIRSEED_CLI_CAMPAIGN_FLAGS_H_
