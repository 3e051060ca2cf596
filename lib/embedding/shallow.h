// What the embedders without a neural network share. Each learns the people's vectors themselves,
// on the CPU, and keeps no checkpoint.
#ifndef FAIRSEED_LIB_EMBEDDING_SHALLOW_H_
#define FAIRSEED_LIB_EMBEDDING_SHALLOW_H_

#include <Eigen/Core>
#include <cstdint>

#include "lib/embedding/embedder.h"

namespace fairseed::embedding {

// A row for each person.
using Dense = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// Not initialized, and in memory that is quick to read at random.
Dense NewDense(size_t rows, size_t columns);
// Independent values, uniform in [-bound, bound).
Dense RandomDense(size_t rows, size_t columns, float bound, uint64_t key);

struct ShallowRun {
  // Reports that so many of the run's `steps` are done. CANCELLED after a stop.
  absl::Status Advance(TrainPhase phase, int64_t step, int64_t steps);

  const Graph& graph;
  const Recipe& recipe;
  const TrainControl& control;
  TrainProgress last;
};

struct Factors {
  Dense vectors;
  // A link from u to v scores vectors[u] . targets[v]. If this is empty, it scores their cosine.
  Dense targets;
  // The vectors are handed out divided by this. Classifiers regularize short ones too much.
  float scale = 1;
};

class ShallowEmbedder final : public Embedder {
 public:
  using Learn = absl::StatusOr<Factors>(ShallowRun&);

  explicit ShallowEmbedder(Learn* learn) : learn_(learn) {}

  absl::StatusOr<TrainedEmbedding> Train(const Graph& graph, const TrainOptions& options,
                                         const TrainControl& control) const override;

 private:
  Learn* learn_;
};

}  // namespace fairseed::embedding

#endif  // FAIRSEED_LIB_EMBEDDING_SHALLOW_H_
