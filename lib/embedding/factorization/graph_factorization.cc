// Graph Factorization (Ahmed, Shervashidze, Narayanamurthy, Josifovski and Smola 2013). It
// minimizes
//
//   1/2 the sum over ties (i, j) of (1 - z_i . z_j)^2  +  l2_weight / 2 the sum of |z_i|^2.
//
// The paper's asynchronous steps would not repeat, so here an epoch moves every vector at once, by
// its gradient over its degree. Only ties count, so the true minimum gives everyone nearly the same
// vector; what the vectors know comes from stopping on the way there.

#include <cmath>
#include <utility>

#include "lib/base/parallel.h"
#include "lib/base/status_macros.h"
#include "lib/embedding/factorization/factorizations.h"
#include "lib/embedding/keys.h"
#include "lib/evaluation/ties.h"

namespace fairseed::embedding {

absl::StatusOr<Factors> GraphFactorization(ShallowRun& run) {
  constexpr float kFirstLength = 0.1;
  const Recipe& recipe = run.recipe;
  const Adjacency ties = Ties(run.graph);
  Dense vectors = RandomDense(ties.num_nodes(), recipe.dimensions,
                              kFirstLength * std::sqrt(3.0F / recipe.dimensions),
                              Key(recipe.random_seed, Stream::kWeights));
  Dense next = NewDense(vectors.rows(), vectors.cols());
  const auto l2 = static_cast<float>(recipe.l2_weight);
  for (int epoch = 1; epoch <= recipe.epochs; ++epoch) {
    ParallelFor(ties.num_nodes(), [&](NodeId node) {
      const auto own = vectors.row(node);
      auto pull = next.row(node);
      pull = -l2 * own;
      for (const NodeId other : ties[node])
        pull += (1 - own.dot(vectors.row(other))) * vectors.row(other);
      pull =
          own +
          static_cast<float>(recipe.learning_rate / (std::max(ties.degree(node), 1U) + l2)) * pull;
    });
    vectors.swap(next);
    FS_RETURN_IF_ERROR(run.Advance(TrainPhase::kFactorization, epoch, recipe.epochs));
  }
  next = vectors;
  return Factors{std::move(vectors), std::move(next)};
}

}  // namespace fairseed::embedding
