// The embedders' inner loops on the CPU, in the widest vectors that the processor has. Matrices are
// row by row, and any width will do. Each function runs on the calling thread. Another instruction
// set may round differently.
#ifndef FAIRSEED_LIB_EMBEDDING_KERNELS_H_
#define FAIRSEED_LIB_EMBEDDING_KERNELS_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "lib/embedding/options.h"

namespace fairseed::embedding {

// Sparse times dense: row i of `out` is the sum of coefficients[e] x dense[indices[e]] over e in
// [offsets[i], offsets[i + 1]).
void MultiplyRows(std::span<const ArcId> offsets, const NodeId* indices, const float* coefficients,
                  const float* dense, size_t width, float* out);

// out[e] is the dot product of left[rows[e]] and right[columns[e]].
void DotRows(const int64_t* rows, const int64_t* columns, const float* left, const float* right,
             size_t width, std::span<float> out);

void TanhInPlace(std::span<float> values);

// Returns the weighted sum of the losses of sigmoid(logits) against `targets`, and replaces each
// logit by that sum's derivative. Null `targets` are all zero.
float FitInPlace(ReconstructionLoss loss, std::span<float> logits, const float* targets,
                 const float* weights);

// One step of Adam (Kingma and Ba 2015).
struct AdamStep {
  static constexpr double kEpsilon = 1e-12;

  double rate = 0;
  double beta1 = 0.9;
  double beta2 = 0.99;
  // The gradient of l1 x sum |w| + l2 x sum w^2 is added to that of the loss.
  double l1 = 0;
  double l2 = 0;

  AdamStep WithoutPenalties() const { return {.rate = rate, .beta1 = beta1, .beta2 = beta2}; }
};

// `count` is the number of this step, from 1.
void DenseAdam(const AdamStep& step, int64_t count, const float* gradient, std::span<float> weights,
               float* momentum, float* mean_squares);

// The arrays of a RowTable and of a RowGradient; autoencoder/row_table.h describes them.
struct RowAdamArrays {
  size_t width;
  float* weights;
  float* momentum;
  float* mean_squares;
  float* steps;

  std::span<const int64_t> rows;
  const int64_t* offsets;
  const int64_t* sources;
  const float* coefficients;
  const float* dense;
};

// Each row's gradient is summed and used while it is in the cache, and is never stored.
void RowAdam(const RowAdamArrays& arrays, const AdamStep& step);

// The negative samples for each pair, as in word2vec and node2vec.
inline constexpr size_t kNegatives = 5;

// A step of skip-gram with negative sampling for each of `inputs` in turn: up the gradient of
// log sigmoid(input . outputs[0]) + the sum of log sigmoid(-input . output) over the other outputs.
// One of those that is outputs[0] itself is passed over.
void SkipGramSteps(std::span<float* const> inputs, std::span<float* const, kNegatives + 1> outputs,
                   size_t width, float rate);

}  // namespace fairseed::embedding

#endif  // FAIRSEED_LIB_EMBEDDING_KERNELS_H_
