#include "lib/evaluation/learners.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "lib/base/random.h"
#include "lib/base/status_macros.h"
#include "lib/evaluation/lbfgs.h"

namespace fairseed::evaluation {
namespace {

Matrix Sigmoid(const Matrix& logits) { return logits.array().logistic(); }

// A constant feature takes the place of a bias.
Matrix WithOnes(const Matrix& examples) {
  Matrix result = Matrix::Ones(examples.rows() + 1, examples.cols());
  result.topRows(examples.rows()) = examples;
  return result;
}

double LogisticObjective(const Matrix& weights, const Matrix& logits, const Matrix& labels) {
  const Matrix losses = logits.array().max(0) - logits.array() * labels.array() +
                        (1 + (-logits.array().abs()).exp()).log();
  return losses.cast<double>().sum() + Dot(weights, weights) / 2;
}

struct AdamWeights {
  AdamWeights(Eigen::Index outputs, Eigen::Index inputs, Random& random)
      : value(outputs, inputs),
        momentum(Eigen::ArrayXXf::Zero(outputs, inputs)),
        mean_square(momentum) {
    const double width = std::sqrt(12.0 / static_cast<double>(inputs));
    for (float& weight : value.reshaped())
      weight = static_cast<float>((random.Unit() - 0.5) * width);
  }

  void Step(Matrix gradient, int count) {
    constexpr float kRate = 0.003;
    constexpr float kDecay = 1e-3;
    gradient += kDecay * value;
    momentum = 0.9F * momentum + 0.1F * gradient.array();
    mean_square = 0.99F * mean_square + 0.01F * gradient.array().square();
    const auto rate = static_cast<float>(kRate * std::sqrt(1 - std::pow(0.99, count)) /
                                         (1 - std::pow(0.9, count)));
    value.array() -= rate * momentum / (mean_square.sqrt() + 1e-8F);
  }

  Matrix value;
  Eigen::ArrayXXf momentum;
  Eigen::ArrayXXf mean_square;
};

}  // namespace

Matrix Times(const Matrix& left, const Matrix& right) { return left * right; }

absl::Status CheckVectors(const NodeVectors& vectors, size_t nodes) {
  if (vectors.dimensions == 0 || vectors.values.size() != nodes * vectors.dimensions) {
    return absl::InvalidArgumentError(
        absl::StrCat("the embedding does not have one vector for each of the ", nodes, " nodes"));
  }
  if (!std::ranges::all_of(vectors.values, [](float value) { return std::isfinite(value); })) {
    return absl::InvalidArgumentError("the embedding has values that are not finite");
  }
  return absl::OkStatus();
}

Matrix Gather(const NodeVectors& vectors, std::span<const NodeId> nodes) {
  Matrix examples(vectors.dimensions, nodes.size());
  for (size_t i = 0; i < nodes.size(); ++i) {
    std::ranges::copy(vectors[nodes[i]], examples.col(i).data());
  }
  return examples;
}

absl::StatusOr<Matrix> LogisticWeights(const Matrix& examples, const Matrix& labels,
                                       const Control& control) {
  constexpr int kMaxIterations = 300;
  constexpr double kTolerance = 1e-6;  // Of the expected decrease, relative to the objective.
  const Matrix inputs = WithOnes(examples);
  const Matrix transposed = inputs.transpose();
  // The Hessian if every prediction were the labels' mean. The factor keeps it definite in floats.
  const double rate = labels.mean();
  Eigen::MatrixXd hessian = rate * (1 - rate) * Times(inputs, transposed).cast<double>();
  hessian.diagonal().array() = hessian.diagonal().array() * 1.001 + 1;
  const Eigen::MatrixXd identity = Eigen::MatrixXd::Identity(hessian.rows(), hessian.cols());
  Lbfgs method(hessian.llt().solve(identity).cast<float>());

  Matrix weights = Matrix::Zero(labels.rows(), inputs.rows());
  Matrix logits = Matrix::Zero(labels.rows(), labels.cols());
  double objective = LogisticObjective(weights, logits, labels);
  Matrix gradient = Times(Sigmoid(logits) - labels, transposed);
  for (int iteration = 0; iteration < kMaxIterations; ++iteration) {
    FS_RETURN_IF_ERROR(control.Check());
    const Matrix direction = method.Direction(gradient);
    const double slope = Dot(direction, gradient);
    if (!(slope > kTolerance * objective)) break;
    const Matrix shift = Times(direction, inputs);
    // Backtracking until Armijo's condition holds, with the usual constant of 1e-4.
    float length = 2;
    double next = objective;
    do {
      length /= 2;
      next = LogisticObjective(weights - length * direction, logits - length * shift, labels);
    } while (next > objective - 1e-4 * length * slope && length > 1e-6F);
    if (!(next < objective)) break;
    objective = next;
    weights -= length * direction;
    logits -= length * shift;
    Matrix next_gradient = Times(Sigmoid(logits) - labels, transposed) + weights;
    method.Remember(-length * direction, next_gradient - gradient);
    gradient = std::move(next_gradient);
  }
  return weights;
}

Matrix Logits(const Matrix& weights, const Matrix& queries) {
  return Times(weights, WithOnes(queries));
}

absl::StatusOr<Matrix> LogisticScores(const Matrix& examples, const Matrix& labels,
                                      const Matrix& queries, const Control& control) {
  FS_ASSIGN_OR_RETURN(const Matrix weights, LogisticWeights(examples, labels, control));
  return Logits(weights, queries);
}

absl::StatusOr<Matrix> MlpScores(const Matrix& examples, const Matrix& labels,
                                 const Matrix& queries, uint64_t key, const Control& control) {
  constexpr int kUnits = 64;
  constexpr int kSteps = 600;
  constexpr int kBatch = 64;
  Random random(key);
  AdamWeights first(kUnits, examples.rows() + 1, random);
  AdamWeights second(labels.rows(), kUnits + 1, random);
  const auto hidden_of = [&](const Matrix& inputs) {
    return WithOnes(Times(first.value, inputs).cwiseMax(0));
  };
  Matrix inputs = Matrix::Ones(examples.rows() + 1, kBatch);
  Matrix wanted(labels.rows(), kBatch);
  for (int step = 1; step <= kSteps; ++step) {
    FS_RETURN_IF_ERROR(control.Check());
    for (int i = 0; i < kBatch; ++i) {
      const auto example = static_cast<Eigen::Index>(random.Below(examples.cols()));
      inputs.col(i).head(examples.rows()) = examples.col(example);
      wanted.col(i) = labels.col(example);
    }
    const Matrix hidden = hidden_of(inputs);
    const Matrix errors = (Sigmoid(Times(second.value, hidden)) - wanted) / kBatch;
    const Matrix back = Times(second.value.transpose(), errors).cwiseProduct(hidden.cwiseSign());
    second.Step(Times(errors, hidden.transpose()), step);
    first.Step(Times(back.topRows(kUnits), inputs.transpose()), step);
  }
  return Times(second.value, hidden_of(WithOnes(queries)));
}

absl::StatusOr<Matrix> NeighborScores(const Matrix& examples, const Matrix& labels,
                                      const Matrix& queries, const Control& control) {
  const Eigen::Index count = std::clamp<Eigen::Index>(examples.cols() / 2, 1, 15);
  Matrix scores = Matrix::Zero(labels.rows(), queries.cols());
  std::vector<std::pair<float, Eigen::Index>> by_distance(examples.cols());
  for (Eigen::Index query = 0; query < queries.cols(); ++query) {
    FS_RETURN_IF_ERROR(control.Check());
    for (Eigen::Index example = 0; example < examples.cols(); ++example) {
      by_distance[example] = {(examples.col(example) - queries.col(query)).squaredNorm(), example};
    }
    std::ranges::partial_sort(by_distance, by_distance.begin() + count);
    for (Eigen::Index i = 0; i < count; ++i) scores.col(query) += labels.col(by_distance[i].second);
  }
  return Matrix(scores / static_cast<float>(count));
}

}  // namespace fairseed::evaluation
