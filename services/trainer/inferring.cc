#include "services/trainer/inferring.h"

#include <utility>
#include <vector>

#include "lib/base/status_macros.h"
#include "lib/campaign/inference.h"
#include "lib/embedding/embedder.h"
#include "lib/inference/infer.h"
#include "services/common/resources.h"

namespace fairseed {
namespace {

v1::GroupInference QualityMessage(const InferenceQuality& quality, const Attribute& attribute) {
  v1::GroupInference message;
  message.set_attribute(attribute.name);
  message.set_labelled(quality.labelled);
  message.set_inferred(attribute.codes.size() - quality.labelled);
  message.set_accuracy(quality.accuracy);
  message.set_baseline_accuracy(quality.baseline_accuracy);
  message.set_explained(quality.explained);
  for (size_t i = 0; i < attribute.values.size(); ++i) {
    const auto& [labelled, auc, precision, recall] = quality.values[i];
    v1::GroupInference::Value& value = *message.add_values();
    value.set_value(attribute.values[i]);
    value.set_labelled(labelled);
    if (auc) value.set_auc(*auc);
    if (precision) value.set_precision(*precision);
    if (recall) value.set_recall(*recall);
  }
  return message;
}

}  // namespace

absl::StatusOr<internal::InferResponse::Result> InferAndStore(WorkerCall& call,
                                                              const internal::InferRequest& request,
                                                              const Control& control) {
  const Graph& graph = *call.graph;
  FS_RETURN_IF_ERROR(call.Reserve(InferenceStepBytes(graph, request)));
  const auto report = [&](const TrainProgress& now) {
    control.Report("embedding, to infer groups", now.step, now.steps);
  };
  FS_ASSIGN_OR_RETURN(const TrainedEmbedding trained,
                      TrainEmbedding(graph, InferenceTraining(), {control.stop, report}));
  internal::InferResponse::Result result;
  std::vector<Guesses> guesses;
  for (const std::string& name : request.attributes()) {
    FS_ASSIGN_OR_RETURN(const Attribute* attribute, RequireAttribute(graph, name));
    FS_ASSIGN_OR_RETURN(Inference inference,
                        Infer(graph, trained.model.vectors, *attribute, control));
    *result.add_quality() = QualityMessage(inference.quality, *attribute);
    guesses.push_back(std::move(inference.guesses));
  }
  FS_ASSIGN_OR_RETURN(*result.mutable_guesses(),
                      call.workspace.artifacts().Put(call.scope, EncodeGuesses(guesses)));
  return result;
}

}  // namespace fairseed
