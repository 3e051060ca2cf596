// EvaluateEmbedding.

#include <algorithm>
#include <optional>
#include <set>

#include "lib/base/errors.h"
#include "lib/base/status_macros.h"
#include "lib/campaign/convert.h"
#include "lib/campaign/embedding_options.h"
#include "lib/campaign/enum_names.h"
#include "lib/embedding/recipe.h"
#include "lib/evaluation/classification.h"
#include "lib/evaluation/link_prediction.h"
#include "lib/io/export.h"
#include "lib/report/repeats.h"
#include "services/orchestrator/calls/embedding_run.h"
#include "services/orchestrator/catalog/stored.h"

namespace fairseed {
namespace {

using ScoreResult = v1::EvaluateEmbeddingResponse::Result;

// Those of ELAINE's Figures 7 and 8.
constexpr double kEdgeWeights[] = {0.01, 0.1, 1, 10, 100};
constexpr int kDimensions[] = {2, 4, 8, 16, 32, 64, 128, 256};

std::set<int> TasksOf(const v1::EvaluateEmbeddingRequest& request) {
  if (!request.tasks().empty()) return {request.tasks().begin(), request.tasks().end()};
  std::set<int> tasks = {v1::EMBEDDING_TASK_LINKS, v1::EMBEDDING_TASK_EDGE_ATTRIBUTES};
  if (!request.label_attributes().empty()) tasks.insert(v1::EMBEDDING_TASK_CLASSIFICATION);
  if (!request.group_attributes().empty()) tasks.insert(v1::EMBEDDING_TASK_LEAKAGE);
  if (!request.compare_with().empty())
    tasks.insert({v1::EMBEDDING_TASK_EDGE_WEIGHT, v1::EMBEDDING_TASK_DIMENSIONS});
  return tasks;
}

// One of the request's embeddings. The arguments of Open must outlive it.
class ScoredEmbedding {
 public:
  static absl::StatusOr<ScoredEmbedding> Open(const internal::TrainRequest& asked,
                                              const v1::EvaluateEmbeddingRequest& request,
                                              const CallContext& call) {
    ScoredEmbedding self(asked, request, call);
    if (!asked.options().stored().empty()) {
      FS_ASSIGN_OR_RETURN(self.stored_, call.steps.Train(asked, ""));
      if (self.uploaded()) return self;
      self.training_ = self.stored_->stored.training();
      self.training_.clear_step();
    }
    v1::EmbeddingOptions& options = *self.training_.mutable_options();
    FS_ASSIGN_OR_RETURN(const auto columns,
                        EdgeAttributeColumns(call.graph, ToVector(options.edge_columns())));
    // Release 0.1.0 let a run ask for edge attributes that the graph lacks, and trained without.
    if (self.stored_ && columns.empty() && HasCounterpart(options.preset()))
      options.set_edge_attributes(v1::EmbeddingOptions::EDGE_ATTRIBUTES_NONE);
    FS_ASSIGN_OR_RETURN(const TrainOptions checked, TrainOptionsFor(call.graph, self.training_));
    self.has_edge_decoder_ =
        MakeRecipe(checked, {.edge_attributes = columns.size()}).has_edge_decoder();
    return self;
  }

  bool uploaded() const { return stored_ && stored_->stored.description().uploaded(); }
  std::string name() const {
    return uploaded() ? "uploaded" : stored_ ? "stored" : EnumName(training_.options().preset());
  }

  bool CanTake(int task) const {
    if (task == v1::EMBEDDING_TASK_EDGE_ATTRIBUTES || task == v1::EMBEDDING_TASK_EDGE_WEIGHT)
      return has_edge_decoder_;
    if (!uploaded()) return true;
    if (task == v1::EMBEDDING_TASK_LINKS)
      return !request_.tasks().empty() ||
             (request_.label_attributes().empty() && request_.group_attributes().empty());
    return task != v1::EMBEDDING_TASK_DIMENSIONS;
  }

  // Adds the task's scores to the run that `result` has last.
  absl::Status Take(v1::EmbeddingTask task, ScoreResult& result) const {
    const int run = result.runs_size() - 1;
    v1::EmbeddingScores& scores = *result.mutable_runs(run);
    internal::ScoreRequest score;
    score.set_task(task);
    score.set_random_seed(request_.random_seed() + run);
    internal::TrainRequest training = training_;
    training.set_random_seed(training.random_seed() + run);
    const std::string subject = absl::StrCat(EnumName(task), " of ", result.name());
    if (task >= v1::EMBEDDING_TASK_EDGE_WEIGHT) {
      *score.mutable_training() = training;
      return Sweep(score, subject, scores);
    }
    if (task == v1::EMBEDDING_TASK_CLASSIFICATION || task == v1::EMBEDDING_TASK_LEAKAGE ||
        uploaded()) {
      FS_ASSIGN_OR_RETURN(const Trained whole,
                          stored_    ? *stored_
                          : run == 0 ? TrainAndNote(training, request_.group_attributes(), call_)
                                     : call_.steps.Train(training, result.name()));
      if (run == 0) *result.mutable_embedding() = whole.stored.description();
      score.set_vectors(whole.stored.vectors());
    } else {
      *score.mutable_training() = training;
    }
    if (task == v1::EMBEDDING_TASK_LEAKAGE)
      *score.mutable_attributes() = request_.group_attributes();
    if (task == v1::EMBEDDING_TASK_CLASSIFICATION) {
      *score.mutable_attributes() = request_.label_attributes();
      score.set_label_separator(request_.label_separator());
    }
    FS_ASSIGN_OR_RETURN(const v1::EmbeddingScores more, call_.steps.Score(score, subject));
    scores.MergeFrom(more);
    return absl::OkStatus();
  }

  void Describe(ScoreResult& result) const {
    if (stored_) *result.mutable_embedding() = stored_->stored.description();
  }

 private:
  ScoredEmbedding(const internal::TrainRequest& asked, const v1::EvaluateEmbeddingRequest& request,
                  const CallContext& call)
      : request_(request), call_(call), training_(asked) {}

  // Link prediction for each value of the option that the task varies.
  absl::Status Sweep(internal::ScoreRequest score, const std::string& subject,
                     v1::EmbeddingScores& scores) const {
    const bool by_dimensions = score.task() == v1::EMBEDDING_TASK_DIMENSIONS;
    score.set_task(v1::EMBEDDING_TASK_LINKS);
    v1::EmbeddingOptions& options = *score.mutable_training()->mutable_options();
    for (size_t i = 0; i < (by_dimensions ? std::size(kDimensions) : std::size(kEdgeWeights));
         ++i) {
      by_dimensions ? options.set_dimensions(kDimensions[i])
                    : options.set_edge_weight(kEdgeWeights[i]);
      FS_ASSIGN_OR_RETURN(const v1::EmbeddingScores one, call_.steps.Score(score, subject));
      auto& setting = by_dimensions ? *scores.add_by_dimensions() : *scores.add_by_edge_weight();
      setting.set_value(by_dimensions ? kDimensions[i] : kEdgeWeights[i]);
      setting.set_mean_average_precision(one.links().embedding().mean_average_precision());
    }
    return absl::OkStatus();
  }

  const v1::EvaluateEmbeddingRequest& request_;
  const CallContext& call_;
  internal::TrainRequest training_;  // How to train it again.
  std::optional<Trained> stored_;
  bool has_edge_decoder_ = false;
};

absl::StatusOr<std::string> StoreTrainingEdges(uint64_t random_seed, const CallContext& call) {
  FS_ASSIGN_OR_RETURN(const LinkSplit split, HideLinks(call.graph, {.random_seed = random_seed}));
  const Graph bare(
      {.ids = call.graph.ids(), .directed = call.graph.directed(), .out = split.training.out()});
  FS_ASSIGN_OR_RETURN(const std::string digest,
                      call.steps.workspace.artifacts().Put(call.steps.scope, EdgesCsv(bare)));
  return ArtifactName(call.steps.scope, digest);
}

absl::StatusOr<v1::EvaluateEmbeddingResponse> ScoreEmbeddings(
    const v1::EvaluateEmbeddingRequest& request,
    const std::vector<internal::TrainRequest>& trainings, const CallContext& call) {
  std::vector<ScoredEmbedding> all;
  for (const internal::TrainRequest& training : trainings) {
    FS_ASSIGN_OR_RETURN(ScoredEmbedding embedding, ScoredEmbedding::Open(training, request, call));
    all.push_back(std::move(embedding));
  }
  for (const int task : request.tasks()) {
    if (std::ranges::any_of(all, [&](const auto& one) { return one.CanTake(task); })) continue;
    return InvalidArgument(
        "the task ", EnumName(static_cast<v1::EmbeddingTask>(task)),
        task == v1::EMBEDDING_TASK_DIMENSIONS
            ? " needs an embedding that can be trained again"
            : " needs a graph with edge attributes, and the edge decoder of an ELAINE preset");
  }
  const auto fits_one_split = [](const ScoredEmbedding& one) {
    return one.uploaded() && one.CanTake(v1::EMBEDDING_TASK_LINKS);
  };
  if (request.repeats() > 1 && TasksOf(request).contains(v1::EMBEDDING_TASK_LINKS) &&
      std::ranges::any_of(all, fits_one_split)) {
    return InvalidArgument(
        "each run hides other edges, which uploaded vectors have seen; score their links without ",
        OptionName("repeats"));
  }
  v1::EvaluateEmbeddingResponse response;
  std::multiset<std::string> names;
  for (const ScoredEmbedding& embedding : all) {
    ScoreResult& result = *response.add_results();
    const size_t number = names.count(*names.insert(embedding.name()));
    result.set_name(number == 1 ? embedding.name() : absl::StrCat(embedding.name(), " ", number));
    embedding.Describe(result);
    while (result.runs_size() < request.repeats()) {
      result.add_runs();
      for (const int task : TasksOf(request)) {
        if (embedding.CanTake(task))
          FS_RETURN_IF_ERROR(embedding.Take(static_cast<v1::EmbeddingTask>(task), result));
      }
    }
    SummarizeRuns(result);
    if (embedding.uploaded() && result.mean().has_links())
      call.extras.warnings.push_back({Warning::Kind::kLinksMayBeSeen});
    if (const int missing = result.embedding().people_without_vector(); missing > 0)
      call.extras.warnings.push_back({.kind = Warning::Kind::kMissingVectors, .count = missing});
  }
  const ScoreResult& first = response.results(0);
  if (first.has_embedding()) *response.mutable_embedding() = first.embedding();
  *response.mutable_scores() = first.mean();
  if (request.training_edges()) {
    FS_ASSIGN_OR_RETURN(*response.mutable_training_edges(),
                        StoreTrainingEdges(request.random_seed(), call));
  }
  return response;
}

absl::Status CheckTasks(const v1::EvaluateEmbeddingRequest& request) {
  for (const int task : request.tasks()) {
    if (task == v1::EMBEDDING_TASK_UNSPECIFIED) return InvalidArgument("a task is unspecified");
    if (task == v1::EMBEDDING_TASK_CLASSIFICATION && request.label_attributes().empty())
      return InvalidArgument("classification needs a column of labels");
    if (task == v1::EMBEDDING_TASK_LEAKAGE && request.group_attributes().empty())
      return InvalidArgument("leakage needs a group attribute");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Plan<v1::EvaluateEmbeddingResponse>> PlanCall(v1::EvaluateEmbeddingRequest& request,
                                                             const CallGraph& on) {
  if (!request.has_repeats()) request.set_repeats(1);
  if (request.repeats() < 1 || request.repeats() > 100 || request.compare_with_size() > 15)
    return InvalidArgument("scoring takes 1 to 100 repeats, and at most 16 embeddings");
  std::vector<internal::TrainRequest> trainings;
  for (int i = -1; i < request.compare_with_size(); ++i) {
    FS_ASSIGN_OR_RETURN(
        trainings.emplace_back(),
        ResolveTraining(i < 0 ? request.embedding() : request.compare_with(i),
                        *request.mutable_group_attributes(), request.random_seed(), on.graph));
  }
  FS_RETURN_IF_ERROR(Respell(*request.mutable_label_attributes(), on.graph));
  if (!request.label_attributes().empty()) {
    FS_RETURN_IF_ERROR(
        MakeLabels(on.graph, ToVector(request.label_attributes()), request.label_separator())
            .status());
  }
  FS_RETURN_IF_ERROR(CheckTasks(request));
  StepList steps{.trainings = trainings, .scores = true};
  if (TasksOf(request).contains(v1::EMBEDDING_TASK_DIMENSIONS)) {
    for (const internal::TrainRequest& training : trainings)
      steps.trainings.emplace_back(training).mutable_options()->set_dimensions(
          std::ranges::max(kDimensions));
  }
  return Plan<v1::EvaluateEmbeddingResponse>{
      std::move(steps), std::bind_front(ScoreEmbeddings, std::cref(request), std::move(trainings))};
}

}  // namespace fairseed
