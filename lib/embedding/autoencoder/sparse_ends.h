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
  // `all_columns` is Features::columns on the device.
  Entries(const Batch& of, const Tensor& all_columns);

  // The numbers of these rows' entries.
  Rows Within(Rows part) const { return {batch.offsets[part.begin], batch.offsets[part.end]}; }
  // Where each of these rows begins among them.
  Tensor OffsetsOf(Rows part) const {
    return offsets.slice(0, part.begin, part.end + 1).sub(batch.offsets[part.begin]);
  }

  const Batch& batch;
  Tensor offsets;
  Tensor rows;
  Tensor positions;  // In the arrays of Features.
  Tensor columns;
};

// `features` must outlive it.
class InputLayer {
 public:
  InputLayer(const Features& features, int64_t width, uint64_t key, at::Device device,
             const std::stop_token& stop = {});

  // The rows' inputs times the weights.
  Tensor Forward(const Entries& entries, Rows rows) const;

  // The weights' gradient, given that of Forward's result for all rows. It only refers to
  // `gradient`, whose values may come later.
  RowGradient Backward(const Entries& entries, const Tensor& gradient) const;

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

// Parts of a batch's reconstructed rows, each of at most `size` rows of one block. A GPU takes all
// rows at once.
std::vector<Rows> SplitBlocks(const Batch& batch, int64_t size, at::Device device);

// One batch's unbiased estimate of
//
//   sum over all nodes i and columns j of  b_ij loss(x_ij, sigmoid(hidden_i . w_j + bias_j))
//
// divided by the sum of b_ij x_ij^2, where b_ij is the observed weight if x_ij > 0 and otherwise 1.
// The divisor makes the other terms' weights mean the same on every graph.
class Reconstruction {
 public:
  // `parts` divide the batch's reconstructed rows; one that is not within a block must have them
  // all. The first two arguments must outlive it.
  Reconstruction(const OutputLayer& layer, const Entries& entries, std::vector<Rows> parts);

  // Given the last hidden layer for one part's rows, returns the loss's gradient by it. Threads may
  // score different parts at once.
  Tensor Score(size_t part, const Tensor& hidden);

  // Once every part is scored: returns the loss.
  Tensor Finish();

  // After that: the gradients of the weights and of the biases.
  std::pair<RowGradient, RowGradient> Gradients() const;

 private:
  // The places in Batch::zeros of the samples of these rows' blocks.
  Rows SamplesOf(Rows rows) const;
  // [row][draw]: the weight of each of these rows' sampled zeros.
  Tensor CellWeights(Rows rows) const;

  const OutputLayer& layer_;
  const Entries& entries_;
  std::vector<Rows> parts_;
  Tensor row_weights_;
  Tensor zeros_;
  Tensor zero_weights_;
  Tensor not_zeros_;

  // The gradients are products of a sparse and a dense matrix. The sparse one has an entry for each
  // of the rows' entries, and one for each sampled column. The dense ones have a row for each of
  // the batch's rows, and then the gradient for each sampled column.
  ByColumn scored_;
  Tensor sources_;  // In the order of scored_.
  Tensor slopes_;
  Tensor for_weights_;
  Tensor for_biases_;

  struct Sums {
    Tensor loss;
    Tensor weights;  // The gradients for the part's sampled columns.
    Tensor biases;
  };
  std::vector<Sums> sums_;  // By part.
};

}  // namespace fairseed::embedding

#endif  // FAIRSEED_LIB_EMBEDDING_AUTOENCODER_SPARSE_ENDS_H_
