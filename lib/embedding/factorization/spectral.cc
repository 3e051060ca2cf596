// The method of ProNE (Zhang, Dong, Wang, Tang and Ding 2019). First a truncated SVD of a sparse
// matrix, which has on each tie the logarithm of how much likelier a walk takes it than negative
// sampling would. Then a band-pass filter on the graph's spectrum smooths those vectors over each
// neighborhood. Time and memory are linear in the edges.

#include <cmath>
#include <utility>
#include <vector>

#include "lib/base/parallel.h"
#include "lib/base/status_macros.h"
#include "lib/embedding/factorization/factorizations.h"
#include "lib/embedding/factorization/svd.h"
#include "lib/embedding/keys.h"
#include "lib/evaluation/ties.h"

namespace fairseed::embedding {
namespace {

// The filter's center and width, and the exponent of negative sampling, are the paper's.
constexpr float kMu = 0.2;
constexpr double kTheta = 0.5;
constexpr double kNegativeExponent = 0.75;
// Of the sparse matrix with a dense one. Twice as many raise no F1 by over 0.005, and lower the
// MAP.
constexpr int kSvdProducts = 6;
// ProNE's vectors have length 1, at which a logistic regression's usual penalty is too strong.
constexpr float kLength = 2.5;
constexpr int kFilterDegree = 3;  // The first Chebyshev term left out is 2 I_4(theta) = 0.0003.
constexpr int kSpectralSteps = kSvdProducts + kFilterDegree + 1;

// value(from, to) for each arc.
template <typename Value>
std::vector<float> OnArcs(const Adjacency& ties, const Value& value) {
  std::vector<float> values(ties.neighbors.size());
  ParallelFor(ties.num_nodes(), [&](NodeId node) {
    for (ArcId arc = ties.offsets[node]; arc < ties.offsets[node + 1]; ++arc)
      values[arc] = value(node, ties.neighbors[arc]);
  });
  return values;
}

void NormalizeRows(Dense& vectors) {
  ParallelFor(vectors.rows(), [&](size_t row) { vectors.row(row).normalize(); });
}

absl::StatusOr<Dense> FactorTies(const Adjacency& ties, ShallowRun& run) {
  // For each node, the logarithms of the chance of each of its ties, and of drawing it as a
  // negative.
  std::vector<float> log_step(ties.num_nodes());
  std::vector<float> log_negative(ties.num_nodes());
  double total = 0;
  for (NodeId node = 0; node < ties.num_nodes(); ++node) {
    if (ties.degree(node) == 0) continue;
    double arrivals = 0;
    for (const NodeId other : ties[node]) arrivals += 1.0 / ties.degree(other);
    log_step[node] = -std::log(static_cast<float>(ties.degree(node)));
    log_negative[node] = static_cast<float>(kNegativeExponent * std::log(arrivals));
    total += std::exp(log_negative[node]);
  }
  const auto entry = [&, shift = static_cast<float>(std::log(total))](NodeId from, NodeId to) {
    return log_step[from] - log_negative[to] + shift;
  };
  const std::vector<float> values[] = {
      OnArcs(ties, entry), OnArcs(ties, [&](NodeId from, NodeId to) { return entry(to, from); })};
  int done = 0;
  const auto product = [&](bool transposed, const Dense& in, Dense& out) {
    MultiplySparse(ties, values[transposed], in, out);
    return run.Advance(TrainPhase::kFactorization, ++done, kSpectralSteps);
  };
  FS_ASSIGN_OR_RETURN(Svd svd,
                      TruncatedSvd(ties.num_nodes(), product,
                                   {.rank = static_cast<size_t>(run.recipe.dimensions),
                                    .oversampling = 0,
                                    .most_products = kSvdProducts,
                                    .right = false,
                                    .key = Key(run.recipe.random_seed, Stream::kWeights)}));
  svd.left.array().rowwise() *= svd.values.array().sqrt().transpose();
  NormalizeRows(svd.left);
  return std::move(svd.left);
}

// (I + A) (I - g(L)) vectors, where L is the random-walk Laplacian of I + A, and
// g(L) = exp(-theta X) with X = (L - mu I)^2 / 2 - I.
absl::StatusOr<Dense> Propagate(const Adjacency& ties, const Dense& vectors, ShallowRun& run) {
  // 1 - exp(-theta x) by powers of x, from its Chebyshev series, whose terms are Bessel functions.
  const auto bessel = [](int order) {
    return static_cast<float>(std::cyl_bessel_i(order, kTheta));
  };
  const float powers[kFilterDegree + 1] = {
      1 - bessel(0) + 2 * bessel(2), 2 * bessel(1) - 6 * bessel(3), -4 * bessel(2), 8 * bessel(3)};
  const auto share = [&](NodeId node) { return 1 / (ties.degree(node) + 1.0F); };
  const auto diagonal = [&](NodeId node) { return 1 - kMu - share(node); };  // Of L - mu I.
  const std::vector<float> ones(ties.neighbors.size(), 1);
  Dense sum = NewDense(vectors.rows(), vectors.cols());
  Dense half = NewDense(vectors.rows(), vectors.cols());
  Dense next = NewDense(vectors.rows(), vectors.cols());
  sum = powers[kFilterDegree] * vectors;
  for (int power = kFilterDegree - 1; power >= 0; --power) {  // Horner's rule.
    MultiplySparse(ties, ones, sum, half, [&](NodeId node) {
      half.row(node) = diagonal(node) * sum.row(node) - share(node) * half.row(node);
    });
    MultiplySparse(ties, ones, half, next, [&](NodeId node) {
      next.row(node) = (diagonal(node) * half.row(node) - share(node) * next.row(node)) / 2 -
                       sum.row(node) + powers[power] * vectors.row(node);
    });
    sum.swap(next);
    FS_RETURN_IF_ERROR(
        run.Advance(TrainPhase::kFactorization, kSpectralSteps - 1 - power, kSpectralSteps));
  }
  MultiplySparse(ties, ones, sum, next, [&](NodeId node) { next.row(node) += sum.row(node); });
  return next;
}

}  // namespace

absl::StatusOr<Factors> Spectral(ShallowRun& run) {
  const Adjacency ties = Ties(run.graph);
  FS_ASSIGN_OR_RETURN(Dense vectors, FactorTies(ties, run));
  FS_ASSIGN_OR_RETURN(vectors, Propagate(ties, vectors, run));
  Eigen::MatrixXd rotation;
  ToSingularBasis(vectors, 0.5, rotation);
  NormalizeRows(vectors);
  FS_RETURN_IF_ERROR(run.Advance(TrainPhase::kFactorization, kSpectralSteps, kSpectralSteps));
  return Factors{.vectors = std::move(vectors), .scale = 1 / kLength};
}

}  // namespace fairseed::embedding
