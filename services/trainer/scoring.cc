#include "services/trainer/scoring.h"

#include "lib/base/status_macros.h"
#include "lib/campaign/convert.h"
#include "lib/embedding/score.h"
#include "lib/evaluation/classification.h"
#include "lib/evaluation/leakage.h"

namespace fairseed {
namespace {

using Scores = v1::EmbeddingScores;

void Fill(Scores::Ranking* to, const LinkMetrics& from) {
  to->set_mean_average_precision(from.mean_average_precision);
  to->mutable_precision_at_k()->Add(from.precision_at_k.begin(), from.precision_at_k.end());
}

void Fill(Scores::F1* to, const F1& from) {
  to->set_micro(from.micro);
  to->set_macro(from.macro);
}

void Fill(Scores::Probes* to, const ProbeAucs& from) {
  to->set_linear(from.linear);
  to->set_network(from.mlp);
  to->set_neighbors(from.neighbors);
}

absl::StatusOr<Scores> Links(const TrainerCall& call, const internal::ScoreRequest& request) {
  const LinkPredictionOptions options{.random_seed = request.random_seed()};
  const auto as_they_are = [&](const Graph&) -> absl::StatusOr<LinkScorer> {
    FS_ASSIGN_OR_RETURN(const NodeVectors vectors,
                        call.workspace.GetVectors(call.scope, request.vectors()));
    return CosineScorer(vectors);
  };
  FS_ASSIGN_OR_RETURN(
      const auto report,
      request.has_training()
          ? ScoreLinkPrediction(call.graph, call.options, options, {call.stop, call.on_progress})
          : EvaluateLinkPrediction(call.graph, as_they_are, options, {call.stop}));
  Scores scores;
  Scores::Links& links = *scores.mutable_links();
  links.set_hidden_edges(report.hidden_ties);
  links.set_queries(report.queries);
  for (const size_t k : options.ks) links.add_k(k);
  Fill(links.mutable_embedding(), report.method);
  Fill(links.mutable_adamic_adar(), report.adamic_adar);
  Fill(links.mutable_random_vectors(), report.random_vectors);
  return scores;
}

absl::StatusOr<Scores> Classification(const TrainerCall& call,
                                      const internal::ScoreRequest& request,
                                      const Control& control) {
  FS_ASSIGN_OR_RETURN(const NodeVectors vectors,
                      call.workspace.GetVectors(call.scope, request.vectors()));
  FS_ASSIGN_OR_RETURN(
      const NodeLabels labels,
      MakeLabels(call.graph, ToVector(request.attributes()), request.label_separator()));
  FS_ASSIGN_OR_RETURN(
      const auto results,
      EvaluateClassification(vectors, labels, {.random_seed = request.random_seed()}, control));
  Scores scores;
  for (const ClassificationResult& result : results) {
    Scores::Classification& row = *scores.add_classification();
    row.set_training_share(result.training_share);
    Fill(row.mutable_embedding(), result.mean);
    Fill(row.mutable_deviation(), result.deviation);
    Fill(row.mutable_random_vectors(), result.random_vectors);
  }
  return scores;
}

absl::StatusOr<Scores> Leakage(const TrainerCall& call, const internal::ScoreRequest& request,
                               const Control& control) {
  FS_ASSIGN_OR_RETURN(const NodeVectors vectors,
                      call.workspace.GetVectors(call.scope, request.vectors()));
  Scores scores;
  for (const std::string& attribute : request.attributes()) {
    FS_ASSIGN_OR_RETURN(const auto report,
                        EvaluateLeakage(call.graph, vectors, attribute,
                                        {.random_seed = request.random_seed()}, control));
    Scores::Leakage& row = *scores.add_leakage();
    row.set_attribute(report.attribute);
    Fill(row.mutable_embedding(), report.probes);
    Fill(row.mutable_random_vectors(), report.random_vectors);
  }
  return scores;
}

absl::StatusOr<Scores> EdgeAttributes(const TrainerCall& call,
                                      const internal::ScoreRequest& request) {
  FS_ASSIGN_OR_RETURN(const auto report,
                      ScoreEdgeAttributes(call.graph, call.options, request.random_seed(),
                                          {call.stop, call.on_progress}));
  Scores scores;
  Scores::EdgeAttributes& errors = *scores.mutable_edge_attributes();
  errors.set_hidden_edges(report.hidden_edges);
  errors.set_embedding(report.method);
  errors.set_endpoint_mean(report.endpoint_mean);
  errors.set_column_mean(report.column_mean);
  return scores;
}

}  // namespace

absl::StatusOr<Scores> ScoreTask(const TrainerCall& call, const internal::ScoreRequest& request) {
  const Control control{call.stop, call.on_scoring};
  switch (request.task()) {
    case v1::EMBEDDING_TASK_LINKS:
      return Links(call, request);
    case v1::EMBEDDING_TASK_CLASSIFICATION:
      return Classification(call, request, control);
    case v1::EMBEDDING_TASK_LEAKAGE:
      return Leakage(call, request, control);
    case v1::EMBEDDING_TASK_EDGE_ATTRIBUTES:
      return EdgeAttributes(call, request);
    default:
      return absl::InvalidArgumentError("the trainer has no such task");
  }
}

}  // namespace fairseed
