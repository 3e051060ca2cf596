#include "lib/inference/signals.h"

#include <algorithm>
#include <vector>

#include "lib/base/parallel.h"
#include "lib/base/status_macros.h"
#include "lib/embedding/factorization/svd.h"

namespace fairseed::inference {
namespace {

// The constants are empirical: on five public graphs, no nearby value had a clearly lower log loss.
constexpr int kWalkLengths[kSignals - 1] = {1, 3, 8};
constexpr float kOnward = 0.85;  // PageRank's usual chance that a walk goes on.
// Everyone is taken to meet a little of the values' shares as well, as a part of what the average
// person meets. That keeps a single label from deciding.
constexpr float kSmoothing[kSignals - 1] = {0.5, 0.05, 0.05};

// With 64 weights to fit for a value, more examples of it change little.
constexpr size_t kMostExamples = 40'000;
constexpr size_t kQueriesAtOnce = 2048;

absl::StatusOr<Matrix> FromEmbedding(const Evidence& evidence, std::span<const NodeId> known,
                                     std::span<const NodeId> queries, const Control& control) {
  const Eigen::Index values = evidence.shares.size();
  std::vector<NodeId> examples;
  Eigen::ArrayXf counts = Eigen::ArrayXf::Zero(values);
  for (const NodeId node : known) {
    float& count = counts[evidence.attribute.codes[node]];
    if (count * values >= kMostExamples) continue;
    ++count;
    examples.push_back(node);
  }
  Matrix labels = Matrix::Zero(values, examples.size());
  for (size_t i = 0; i < examples.size(); ++i) labels(evidence.attribute.codes[examples[i]], i) = 1;
  const auto gather = std::bind_front(evaluation::Gather, std::cref(evidence.vectors));
  FS_ASSIGN_OR_RETURN(const Matrix weights,
                      evaluation::LogisticWeights(gather(examples), labels, control));
  const Eigen::ArrayXf log_shares = (counts.max(1) / examples.size()).log();
  Matrix signal(values, queries.size());
  ParallelFor((queries.size() + kQueriesAtOnce - 1) / kQueriesAtOnce, [&](size_t block) {
    const size_t first = block * kQueriesAtOnce;
    const size_t count = std::min(kQueriesAtOnce, queries.size() - first);
    const Eigen::ArrayXXf logits =
        evaluation::Logits(weights, gather(queries.subspan(first, count)));
    signal.middleCols(first, count) =
        (logits.min(0) - (-logits.abs()).exp().log1p()).colwise() - log_shares;
  });
  for (Eigen::Index value = 0; value < values; ++value) {
    if (counts[value] == 0) signal.row(value).setZero();  // Nothing is known of it.
  }
  return signal;
}

}  // namespace

absl::Status ForEachSignal(const Evidence& evidence, std::span<const NodeId> known,
                           std::span<const NodeId> queries,
                           const std::function<void(int, const Matrix&)>& take,
                           const Control& control) {
  FS_ASSIGN_OR_RETURN(Matrix signal, FromEmbedding(evidence, known, queries, control));
  take(0, signal);

  // Label propagation, by a personalized PageRank that is cut short.
  const Adjacency& ties = evidence.ties;
  const std::vector<float> ones(ties.neighbors.size(), 1);
  embedding::Dense last = embedding::NewDense(ties.num_nodes(), evidence.shares.size());
  embedding::Dense next = embedding::NewDense(last.rows(), last.cols());
  last.setZero();
  for (const NodeId node : known) last(node, evidence.attribute.codes[node]) = 1;
  Matrix met = Matrix::Zero(last.cols(), queries.size());
  float usual = 0;  // What a walk meets on average.
  for (int step = 1, number = 0; number < kSignals - 1; ++step) {
    FS_RETURN_IF_ERROR(control.Check());
    embedding::MultiplySparse(ties, ones, last, next, [&](NodeId node) {
      next.row(node) *= kOnward / std::max(ties.degree(node), 1U);
    });
    last.swap(next);
    usual = kOnward * (usual + static_cast<float>(known.size()) / ties.num_nodes());
    ParallelFor(queries.size(), [&](size_t i) { met.col(i) += last.row(queries[i]).transpose(); });
    if (step < kWalkLengths[number]) continue;
    const float smoothing = kSmoothing[number] * usual;
    ParallelFor(queries.size(), [&](size_t i) {
      signal.col(i) = ((met.col(i).array() / evidence.shares.array() + smoothing) /
                       (met.col(i).sum() + smoothing))
                          .log();
    });
    take(++number, signal);
  }
  return absl::OkStatus();
}

}  // namespace fairseed::inference
