#include "lib/embedding/factorization/svd.h"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <utility>

#include "lib/base/parallel.h"
#include "lib/base/status_macros.h"
#include "lib/embedding/kernels.h"

namespace fairseed::embedding {
namespace {

// A block of this many rows stays in a core's cache, and a sum over it loses little to rounding.
constexpr size_t kBlockRows = 512;

template <typename Body>
void ForBlocks(size_t begin, size_t end, const Body& body) {
  for (size_t first = begin; first < end; first += kBlockRows)
    body(first, std::min(kBlockRows, end - first));
}

template <typename Body>
void ForBlocksInParallel(size_t rows, const Body& body) {
  ParallelRanges((rows + kBlockRows - 1) / kBlockRows, [&](size_t begin, size_t end) {
    ForBlocks(begin * kBlockRows, std::min(end * kBlockRows, rows), body);
  });
}

// The lower triangle of matrix' x matrix.
Eigen::MatrixXd Gram(const Dense& matrix) {
  const Eigen::MatrixXd zero = Eigen::MatrixXd::Zero(matrix.cols(), matrix.cols());
  const auto add_rows = [&](size_t begin, size_t end, Eigen::MatrixXd& part) {
    ForBlocks(begin, end, [&](size_t first, size_t count) {
      Eigen::MatrixXf block = Eigen::MatrixXf::Zero(matrix.cols(), matrix.cols());
      block.selfadjointView<Eigen::Lower>().rankUpdate(matrix.middleRows(first, count).transpose());
      part += block.cast<double>();
    });
  };
  // Enough rows for each part that the parts together are no larger than the matrix.
  const size_t grain = std::max<size_t>(kBlockRows, 2 * matrix.cols());
  Eigen::MatrixXd sum = zero;
  for (const Eigen::MatrixXd& part : ParallelParts(matrix.rows(), grain, zero, add_rows))
    sum += part;
  return sum;
}

void MultiplyInPlace(Dense& matrix, const Eigen::MatrixXd& square) {
  const Dense right = square.cast<float>();
  ForBlocksInParallel(matrix.rows(), [&](size_t first, size_t count) {
    matrix.middleRows(first, count) = matrix.middleRows(first, count) * right;
  });
}

Dense WithColumns(Dense matrix, size_t columns) {
  Dense result = NewDense(matrix.rows(), columns);
  const size_t kept = std::min<size_t>(columns, matrix.cols());
  result.leftCols(kept) = matrix.leftCols(kept);
  result.rightCols(columns - kept).setZero();
  return result;
}

}  // namespace

void MultiplySparse(const Adjacency& arcs, std::span<const float> values, const Dense& in,
                    Dense& out, const std::function<void(NodeId)>& finish) {
  ForBlocksInParallel(arcs.num_nodes(), [&](size_t first, size_t count) {
    MultiplyRows(std::span(arcs.offsets).subspan(first, count + 1), arcs.neighbors.data(),
                 values.data(), in.data(), in.cols(), out.row(first).data());
    for (size_t row = first; finish && row < first + count; ++row) finish(row);
  });
}

Eigen::VectorXd ToSingularBasis(Dense& matrix, double power, Eigen::MatrixXd& rotation) {
  // Squares that are below this share of the largest are the rounding of floats.
  constexpr double kNegligible = 3e-7;
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(Gram(matrix));
  const Eigen::ArrayXd squares = solver.eigenvalues().reverse();
  const auto real = squares > kNegligible * squares[0];
  rotation = solver.eigenvectors().rowwise().reverse();
  const Eigen::VectorXd scales = real.select(squares.pow((power - 1) / 2), 0);
  MultiplyInPlace(matrix, rotation * scales.asDiagonal());
  return real.select(squares.sqrt(), 0);
}

absl::StatusOr<Svd> TruncatedSvd(size_t size, const MatrixProduct& product,
                                 const SvdOptions& options) {
  const size_t width = std::min(size, options.rank + options.oversampling);
  const size_t rank = std::min(options.rank, width);
  Dense left = RandomDense(size, width, 1, options.key);
  // Where the subspace is everything, a random basis would only be worse conditioned.
  if (width == size) left.setIdentity();
  Dense right = NewDense(size, width);
  Eigen::MatrixXd rotation;
  Eigen::VectorXd values = Eigen::VectorXd::Zero(width);
  for (int done = 0; done < options.most_products; done += 2) {
    FS_RETURN_IF_ERROR(product(/*transposed=*/true, left, right));
    ToSingularBasis(right, 0, rotation);
    FS_RETURN_IF_ERROR(product(/*transposed=*/false, right, left));
    const Eigen::VectorXd before = std::exchange(values, ToSingularBasis(left, 0, rotation));
    if ((values.head(rank).array() <= (1 + options.tolerance) * before.head(rank).array()).all())
      break;
  }
  Svd svd{.values = Eigen::VectorXf::Zero(options.rank)};
  svd.values.head(rank) = values.head(rank).cast<float>();
  if (options.right) {
    MultiplyInPlace(right, rotation * values.cwiseSign().asDiagonal());
    svd.right = WithColumns(std::move(right), options.rank);
  }
  right = Dense();
  svd.left = WithColumns(std::move(left), options.rank);
  return svd;
}

}  // namespace fairseed::embedding
