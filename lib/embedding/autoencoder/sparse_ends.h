// The two ends of the autoencoder, which are as wide as the graph: the first layer, and the last
// layer with the reconstruction loss. Their gradients are written out here, because autograd's
// would be as large as their weights.
#ifndef FAIRSEED_LIB_EMBEDDING_AUTOENCODER_SPARSE_ENDS_H_
#define FAIRSEED_LIB_EMBEDDING_AUTOENCODER_SPARSE_ENDS_H_

#include <cstdint>
#include <utility>
#include <vector>

#include "lib/embedding/autoencoder/batch.h"
#include "lib/embedding/autoencoder/features.h"
#include "lib/embedding/autoencoder/row_table.h"
#include "lib/embedding/autoencoder/tasks.h"
#include "lib/embedding/recipe.h"

namespace fairseed::embedding {

// A Batch's entries on the device. The batch must outlive it.
struct Entries {
  Entries(const Batch& of, at::Device device);

  // The numbers of these rows' entries.
  Rows Within(Rows part) const { return {batch.offsets[part.begin], batch.offsets[part.end]}; }
  // Where each of these rows begins among them.
  Tensor OffsetsOf(Rows part) const {
    return offsets.slice(0, part.begin, part.end + 1).sub(batch.offsets[part.begin]);
  }

  const Batch& batch;
  Tensor offsets;
  Tensor rows;
  Tensor columns;
  Tensor positions;
};

// `features` must outlive it.
class InputLayer {
 public:
  InputLayer(const Features& features, int64_t width, uint64_t key, at::Device device,
             const std::stop_token& stop = {});

  // The rows' inputs times the weights.
  Tensor Forward(const Entries& entries, Rows rows) const;

  // The weights' gradient in a `part` of the batch's `read` columns, given that of Forward's result
  // for all rows.
  RowGradient Backward(const Entries& entries, const Tensor& gradient, Rows part) const;

  RowTable weights;

 private:
  Tensor inputs_;
};

// `features` must outlive it.
struct OutputLayer {
  OutputLayer(const Features& features, const Recipe& recipe, uint64_t key, at::Device device,
              const std::stop_token& stop = {});

  RowTable weights;
  RowTable biases;
  Tensor targets;
  ReconstructionLoss loss;
  double observed_weight;
  double divisor = 0;  // Of the loss, for each node.
};

// One batch's unbiased estimate of
//
//   sum over all nodes i and columns j of  b_ij loss(x_ij, sigmoid(hidden_i . w_j + bias_j))
//
// divided by the sum of b_ij x_ij^2, where b_ij is the observed weight if x_ij > 0 and otherwise 1.
// The divisor makes the other terms' weights mean the same on every graph.
class Reconstruction {
 public:
  // `parts` divide the batch's reconstructed rows. The first two arguments must outlive it.
  Reconstruction(const OutputLayer& layer, const Entries& entries, std::vector<Rows> parts);

  // Given the last hidden layer for one part's rows, returns the loss's gradient by it. Threads may
  // score different parts at once.
  Tensor Score(size_t part, const Tensor& hidden);

  // Once every part is scored: returns the loss.
  Tensor Finish();

  // After that: the gradients of the weights and of the biases, in a `part` of the batch's `scored`
  // columns.
  std::pair<RowGradient, RowGradient> Gradients(Rows part) const;

 private:
  const OutputLayer& layer_;
  const Entries& entries_;
  std::vector<Rows> parts_;
  Tensor row_weights_;
  Tensor sampled_weights_;  // The layer's, for the sampled columns.
  Tensor sampled_biases_;
  Tensor cell_weights_;  // [row][sampled column]

  // The gradients are products of a sparse and a dense matrix. The sparse one has an entry for each
  // of the rows' entries, and one for each sampled column. The dense ones have a row for each of
  // the batch's rows, and then the gradient for each sampled column.
  Tensor sources_;
  Tensor slopes_;
  Tensor for_weights_;
  Tensor for_biases_;

  struct Sums {
    Tensor loss;
    Tensor weights;  // The gradients for the sampled columns.
    Tensor biases;
  };
  std::vector<Sums> sums_;  // By part.
};

}  // namespace fairseed::embedding

#endif  // FAIRSEED_LIB_EMBEDDING_AUTOENCODER_SPARSE_ENDS_H_
