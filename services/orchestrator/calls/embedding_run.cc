#include "services/orchestrator/calls/embedding_run.h"

#include "lib/base/errors.h"
#include "lib/base/status_macros.h"
#include "lib/campaign/convert.h"
#include "lib/campaign/enum_names.h"

namespace fairseed {

absl::StatusOr<internal::TrainRequest> ResolveTraining(const v1::EmbeddingOptions& options,
                                                       AttributeList& attributes,
                                                       uint64_t random_seed, const Graph& graph) {
  FS_RETURN_IF_ERROR(Respell(attributes, graph));
  FS_RETURN_IF_ERROR(MakeGroups(graph, ToVector(attributes)).status());
  FS_ASSIGN_OR_RETURN(internal::TrainRequest training,
                      TrainingFor(graph, options, attributes, random_seed, !attributes.empty()));
  if (!options.betas().empty() && training.sensitive_attributes().empty())
    return InvalidArgument(kBetaWithoutCritic);
  return training;
}

absl::StatusOr<Trained> TrainAndNote(const internal::TrainRequest& training,
                                     const AttributeList& attributes, const CallContext& call) {
  FS_ASSIGN_OR_RETURN(Trained trained, call.steps.Train(training, ""));
  internal::Grouping grouping;
  *grouping.mutable_attributes() = attributes;
  FS_ASSIGN_OR_RETURN(const auto groups,
                      call.steps.workspace.GetGroups(call.steps.scope, grouping));
  NoteTraining(trained, EnumName(training.options().preset()), *groups, call.extras);
  return trained;
}

void NoteTraining(const Trained& trained, std::string_view title, const Groups& groups,
                  ReportExtras& extras) {
  if (!trained.run.has_after()) return;
  for (const TrainingRecord& known : extras.trainings) {
    if (known.run.embedding() == trained.run.embedding()) return;
  }
  TrainingRecord& record =
      extras.trainings.emplace_back(TrainingRecord{std::string(title), trained.run});
  for (const NodeId node : trained.run.after().nodes()) {
    const GroupId group = groups.partitions[0][node];
    record.groups.push_back(group >= Groups::kOutside
                                ? PointGroup{}
                                : PointGroup{groups[group].value, groups[group].size()});
  }
}

}  // namespace fairseed
