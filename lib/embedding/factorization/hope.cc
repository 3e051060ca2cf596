// HOPE (Ou, Cui, Pei, Zhang and Zhu 2016) with the Katz index: a truncated SVD of
// S = the sum over t >= 1 of (beta A)^t. A person's vector is their source vector, U sqrt(Sigma),
// followed by their target vector, V sqrt(Sigma). Unlike the other embedders it keeps direction.
// The paper avoids forming S by a generalized SVD; here each product with S sums the series.

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "lib/base/status_macros.h"
#include "lib/embedding/factorization/factorizations.h"
#include "lib/embedding/factorization/svd.h"
#include "lib/embedding/keys.h"

namespace fairseed::embedding {
namespace {

constexpr double kSeriesError =
    1e-3;  // Of the terms left out, as a share of the largest possible sum.
constexpr int kMostKatzProducts = 24;
constexpr double kKatzTolerance = 2e-3;

}  // namespace

absl::StatusOr<Factors> Hope(ShallowRun& run) {
  const Graph& graph = run.graph;
  const uint64_t key = Key(run.recipe.random_seed, Stream::kWeights);
  const Control control{.stop = run.control.stop};
  std::vector<float> weights(graph.num_arcs(), 1);
  const auto step = [&](bool transposed, const Dense& in, Dense& out,
                        const std::function<void(NodeId)>& finish = {}) {
    MultiplySparse(transposed ? graph.in() : graph.out(), weights, in, out, finish);
    return control.Check();
  };
  FS_ASSIGN_OR_RETURN(
      const Svd largest,
      TruncatedSvd(graph.num_nodes(), step,
                   {.oversampling = 7, .most_products = 100, .tolerance = 1e-5, .key = key}));
  std::ranges::fill(weights, run.recipe.katz_decay / largest.values[0]);

  const auto terms =
      static_cast<int>(std::ceil(std::log(kSeriesError) / std::log(run.recipe.katz_decay)));
  Dense partial;
  int done = 0;
  const auto katz = [&](bool transposed, const Dense& in, Dense& out) {
    if (partial.size() == 0) partial = NewDense(in.rows(), in.cols());
    partial = in;
    for (int term = 1; term < terms; ++term) {  // Horner's rule.
      FS_RETURN_IF_ERROR(
          step(transposed, partial, out, [&](NodeId node) { out.row(node) += in.row(node); }));
      partial.swap(out);
    }
    FS_RETURN_IF_ERROR(step(transposed, partial, out));
    return run.Advance(TrainPhase::kFactorization, ++done, kMostKatzProducts);
  };
  const size_t rank = run.recipe.dimensions / 2;
  FS_ASSIGN_OR_RETURN(Svd svd, TruncatedSvd(graph.num_nodes(), katz,
                                            {.rank = rank,
                                             .most_products = kMostKatzProducts,
                                             .tolerance = kKatzTolerance,
                                             .key = key}));
  partial.resize(0, 0);
  Factors factors{Dense(graph.num_nodes(), 2 * rank), Dense::Zero(graph.num_nodes(), 2 * rank)};
  const Eigen::VectorXf roots = svd.values.cwiseSqrt();
  factors.vectors << svd.left * roots.asDiagonal(), svd.right * roots.asDiagonal();
  factors.targets.leftCols(rank) = factors.vectors.rightCols(rank);
  // To a mean square of 1 for each value, as the neural presets have.
  factors.scale = std::sqrt(svd.values.sum() / static_cast<float>(graph.num_nodes() * rank));
  FS_RETURN_IF_ERROR(run.Advance(TrainPhase::kFactorization, done, done));
  return factors;
}

}  // namespace fairseed::embedding
