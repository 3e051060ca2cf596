// The classifiers behind node classification, the leakage probes and inferred groups.
#ifndef FAIRSEED_LIB_EVALUATION_LEARNERS_H_
#define FAIRSEED_LIB_EVALUATION_LEARNERS_H_

#include <Eigen/Core>
#include <cstdint>
#include <span>

#include "absl/status/statusor.h"
#include "lib/base/control.h"
#include "lib/graph/node_vectors.h"

namespace fairseed::evaluation {

// One column for each example. A matrix of labels holds 0 or 1, in one row for each label.
using Matrix = Eigen::MatrixXf;

// All products go through this one instance of Eigen's kernel, which is slow to compile.
Matrix Times(const Matrix& left, const Matrix& right);

// INVALID_ARGUMENT unless there is one finite vector for each of `nodes` nodes.
absl::Status CheckVectors(const NodeVectors& vectors, size_t nodes);

Matrix Gather(const NodeVectors& vectors, std::span<const NodeId> nodes);

// Each learner fits `labels` from `examples`, and returns a score for each label of each query.

// One-vs-rest logistic regression with LIBLINEAR's default objective: for each label, the sum of
// the losses plus half the squared length of the weights and the bias. Scores are logits.
absl::StatusOr<Matrix> LogisticScores(const Matrix& examples, const Matrix& labels,
                                      const Matrix& queries, const Control& control);
// The same in its two steps.
absl::StatusOr<Matrix> LogisticWeights(const Matrix& examples, const Matrix& labels,
                                       const Control& control);
Matrix Logits(const Matrix& weights, const Matrix& queries);

// A multilayer perceptron with one hidden layer of 64 rectified units, trained by 600 steps of
// Adam.
absl::StatusOr<Matrix> MlpScores(const Matrix& examples, const Matrix& labels,
                                 const Matrix& queries, uint64_t key, const Control& control);

// The share of the 15 nearest examples, or of half of them if that is fewer, that have the label.
absl::StatusOr<Matrix> NeighborScores(const Matrix& examples, const Matrix& labels,
                                      const Matrix& queries, const Control& control);

}  // namespace fairseed::evaluation

#endif  // FAIRSEED_LIB_EVALUATION_LEARNERS_H_
