// Weights with a row for each input column, of which a step reads and updates only those it uses.
#ifndef FAIRSEED_LIB_EMBEDDING_AUTOENCODER_ROW_TABLE_H_
#define FAIRSEED_LIB_EMBEDDING_AUTOENCODER_ROW_TABLE_H_

#include <vector>

#include "lib/embedding/autoencoder/tasks.h"
#include "lib/embedding/autoencoder/tensors.h"
#include "lib/embedding/kernels.h"

namespace fairseed::embedding {

// Sparse times dense: row i is the sum of coefficients[e] x dense[indices[e]] over e in
// [offsets[i], offsets[i + 1]).
Tensor SparseProduct(const Tensor& offsets, const Tensor& indices, const Tensor& coefficients,
                     const Tensor& dense);

// For each entry e of a sparse pattern, the dot product of left[rows[e]] and right[columns[e]].
Tensor SampledProduct(const Tensor& offsets, const Tensor& rows, const Tensor& columns,
                      const Tensor& left, const Tensor& right);

// The entries of a sparse matrix by column: those of columns[i] are entries[offsets[i],
// offsets[i + 1]). Both the columns and each column's entries ascend.
struct ByColumn {
  Tensor columns;
  Tensor offsets;
  Tensor entries;
};

// `columns` has each entry's column, and `distinct` different values. To count them here would be
// to wait for the device.
ByColumn GroupByColumn(const Tensor& columns, int64_t distinct);

// A table's gradient, kept as a product: zero except on `rows`, which are distinct, and there
// SparseProduct(offsets, sources, coefficients, dense).
struct RowGradient {
  Tensor rows;
  Tensor offsets;
  Tensor sources;
  Tensor coefficients;
  Tensor dense;

  // The same for some of `rows`. Only the host's kernel can read a part that leaves out the first.
  RowGradient Part(Rows part) const {
    return {part.Of(rows), offsets.slice(0, part.begin, part.end + 1), sources, coefficients,
            dense};
  }
};

// Optimized by row-wise Adam: a row has a momentum, one mean square for all its weights, and its
// own count of steps. A row that a step does not use stays as it is.
class RowTable {
 public:
  explicit RowTable(Tensor weights);

  const Tensor& weights() const { return weights_; }
  void AppendState(std::vector<Tensor>& state) const;

  // Uses a fused kernel on the CPU, and StepWithOperators elsewhere. On the CPU, threads may step
  // different rows at once.
  void Step(const RowGradient& gradient, const AdamStep& step);
  void StepWithOperators(const RowGradient& gradient, const AdamStep& step);

 private:
  Tensor weights_;
  Tensor momentum_;
  Tensor mean_squares_;
  Tensor steps_;
};

}  // namespace fairseed::embedding

#endif  // FAIRSEED_LIB_EMBEDDING_AUTOENCODER_ROW_TABLE_H_
