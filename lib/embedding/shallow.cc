#include "lib/embedding/shallow.h"

#include <new>
#include <utility>
#include <vector>

#include "lib/base/huge_pages.h"
#include "lib/base/parallel.h"
#include "lib/base/status_macros.h"

namespace fairseed::embedding {
namespace {

std::vector<float> TakeValues(Dense& matrix) {
  const Dense taken = std::move(matrix);
  return {taken.data(), taken.data() + taken.size()};
}

absl::StatusOr<EmbeddingModel> ModelOf(Factors factors, bool directed) {
  if (!factors.vectors.allFinite()) {
    return absl::OutOfRangeError(
        "training diverged: the vectors are not finite; lower the learning rate");
  }
  const size_t nodes = factors.vectors.rows();
  const size_t dimensions = factors.vectors.cols();
  Eigen::RowVectorXd sum = Eigen::RowVectorXd::Zero(dimensions);
  for (const auto row : factors.vectors.rowwise()) sum += row.cast<double>();
  const Eigen::RowVectorXf center = (sum / nodes).cast<float>();
  factors.vectors = (factors.vectors.rowwise() - center) / factors.scale;
  EmbeddingModel model{.directed = directed,
                       .vectors = {dimensions, TakeValues(factors.vectors)},
                       .center = {center.begin(), center.end()},
                       .scale = std::vector<float>(dimensions, factors.scale)};
  if (factors.targets.size() > 0)
    model.row_decoder.push_back({TakeValues(factors.targets), std::vector<float>(nodes)});
  return model;
}

}  // namespace

Dense NewDense(size_t rows, size_t columns) {
  Dense matrix(rows, columns);
  PreferHugePages(matrix.data(), matrix.size() * sizeof(float));
  return matrix;
}

Dense RandomDense(size_t rows, size_t columns, float bound, uint64_t key) {
  Dense matrix = NewDense(rows, columns);
  ParallelFor(rows, [&](size_t row) {
    Random random(SubKey(key, row));
    for (float& value : matrix.row(row)) value = bound * static_cast<float>(2 * random.Unit() - 1);
  });
  return matrix;
}

absl::Status ShallowRun::Advance(TrainPhase phase, int64_t step, int64_t steps) {
  const int64_t epochs = std::max(recipe.epochs, 1);
  last = {.phase = phase,
          .epoch = std::min(1 + step * epochs / steps, epochs),
          .epochs = epochs,
          .step = step,
          .steps = steps};
  if (control.on_progress && !control.stop.stop_requested()) control.on_progress(last);
  return Control{.stop = control.stop}.Check();
}

absl::StatusOr<TrainedEmbedding> ShallowEmbedder::Train(const Graph& graph,
                                                        const TrainOptions& options,
                                                        const TrainControl& control) const try {
  const Recipe recipe = MakeRecipe(options, {graph.num_nodes(), graph.num_edges()});
  ShallowRun run{graph, recipe, control};
  FS_ASSIGN_OR_RETURN(Factors factors, learn_(run));
  FS_ASSIGN_OR_RETURN(EmbeddingModel model, ModelOf(std::move(factors), graph.directed()));
  if (control.on_vectors) control.on_vectors(model.vectors);
  return TrainedEmbedding{std::move(model), recipe, "cpu", run.last};
} catch (const std::bad_alloc&) {
  return absl::ResourceExhaustedError("training ran out of memory");
}

}  // namespace fairseed::embedding
