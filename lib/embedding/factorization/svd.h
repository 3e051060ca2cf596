// The largest singular values of a square matrix that is never formed, by randomized subspace
// iteration (Halko, Martinsson and Tropp 2011, Algorithm 4.4). Memory is that of two dense matrices
// of the rank's width. The result does not depend on the number of threads.
#ifndef FAIRSEED_LIB_EMBEDDING_FACTORIZATION_SVD_H_
#define FAIRSEED_LIB_EMBEDDING_FACTORIZATION_SVD_H_

#include <cstdint>
#include <functional>
#include <span>

#include "lib/embedding/shallow.h"

namespace fairseed::embedding {

// Sets `out` to the matrix, or its transpose, times `in`. Both have the same shape.
using MatrixProduct = std::function<absl::Status(bool transposed, const Dense& in, Dense& out)>;

// `out` = the matrix that has `values` on these arcs, times `in`. Calls finish(row) for each row of
// `out` while it is in the cache.
void MultiplySparse(const Adjacency& arcs, std::span<const float> values, const Dense& in,
                    Dense& out, const std::function<void(NodeId)>& finish = {});

struct SvdOptions {
  size_t rank = 1;
  size_t oversampling = 16;
  int most_products = 2;  // Even.
  // It ends sooner once a pair of products raises no singular value by more than this share.
  double tolerance = 0;
  bool right = true;  // Whether the right vectors are wanted.
  uint64_t key = 0;
};

// The matrix is nearest to left x diag(values) x right'. Values descend. Beyond the matrix's own
// rank, they and their vectors are zero.
struct Svd {
  Dense left;
  Eigen::VectorXf values;
  Dense right;
};

absl::StatusOr<Svd> TruncatedSvd(size_t size, const MatrixProduct& product,
                                 const SvdOptions& options);

// Replaces `matrix` by its left singular vectors, each times its singular value to this power, and
// returns those values, descending, with the right singular vectors in `rotation`.
Eigen::VectorXd ToSingularBasis(Dense& matrix, double power, Eigen::MatrixXd& rotation);

}  // namespace fairseed::embedding

#endif  // FAIRSEED_LIB_EMBEDDING_FACTORIZATION_SVD_H_
