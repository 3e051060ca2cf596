#include "lib/inference/calibration.h"

#include <cmath>
#include <utility>

#include "lib/evaluation/lbfgs.h"

namespace fairseed::inference {
namespace {

// The precisions of normal priors around 0. A signal that is right as it stands has weight 1.
constexpr float kWeightPrecision = 2;
constexpr float kInterceptPrecision = 1;
constexpr float kSlopePrecision = 4;
constexpr int kMostIterations = 100;
constexpr double kTolerance = 1e-6;  // Of the expected decrease, relative to the objective.

}  // namespace

void Softmax(Matrix& logits) {
  for (auto column : logits.colwise()) {
    column = (column.array() - column.maxCoeff()).max(-40).exp();
    column /= column.sum();
  }
}

Matrix Calibration::Base(const Eigen::RowVectorXf& degrees) const {
  const Eigen::Index values = log_shares_.size();
  const auto all = parameters_.row(0).transpose();
  Matrix logits = all.tail(values) * degrees;
  logits.colwise() += log_shares_ + all.segment(kSignals, values);
  return logits;
}

Matrix Calibration::Probabilities(const HeldOut& people) const {
  Matrix logits = Base(people.degrees);
  for (int signal = 0; signal < kSignals; ++signal)
    logits += weight(signal) * people.signals[signal];
  Softmax(logits);
  return logits;
}

Calibration Calibration::Fit(const HeldOut& people, const Eigen::RowVectorXf& weights,
                             const Eigen::VectorXf& shares, const Control& control) {
  using evaluation::Dot;
  using Row = Eigen::RowVectorXf;
  const Eigen::Index values = shares.size();
  Row precisions(kSignals + 2 * values);
  precisions << Row::Constant(kSignals, kWeightPrecision),
      Row::Constant(values, kInterceptPrecision), Row::Constant(values, kSlopePrecision);
  // The objective and its gradient.
  const auto evaluate = [&](const Calibration& at) {
    Matrix errors = at.Probabilities(people);
    Matrix gradient = precisions.cwiseProduct(at.parameters_);
    double objective = Dot(gradient, at.parameters_) / 2;
    for (Eigen::Index i = 0; i < errors.cols(); ++i) {
      objective -= weights[i] * std::log(errors(people.labels[i], i));
      errors(people.labels[i], i) -= 1;
      errors.col(i) *= weights[i];
    }
    for (int signal = 0; signal < kSignals; ++signal)
      gradient(0, signal) += static_cast<float>(Dot(errors, people.signals[signal]));
    gradient.middleCols(kSignals, values) += errors.rowwise().sum().transpose();
    gradient.rightCols(values) += people.degrees * errors.transpose();
    return std::pair(objective, gradient);
  };

  Row curvatures(precisions.size());  // About the Hessian's diagonal.
  curvatures << Row::Ones(kSignals), shares.transpose(), shares.transpose();
  evaluation::Lbfgs method((precisions + weights.sum() * curvatures).cwiseInverse().asDiagonal());
  Calibration best(shares);
  auto [objective, gradient] = evaluate(best);
  for (int iteration = 0; iteration < kMostIterations && !control.stopped(); ++iteration) {
    Matrix step = -method.Direction(gradient);
    if (!(-Dot(step, gradient) > kTolerance * objective)) break;
    // Backtracking until Armijo's condition holds.
    for (int halvings = 0;; ++halvings, step /= 2) {
      Calibration trial = best;
      trial.parameters_ += step;
      auto [next, next_gradient] = evaluate(trial);
      if (next > objective + 1e-4 * Dot(step, gradient)) {
        if (halvings < 20) continue;
        return best;
      }
      method.Remember(step, next_gradient - gradient);
      best = std::move(trial);
      objective = next;
      gradient = std::move(next_gradient);
      break;
    }
  }
  return best;
}

}  // namespace fairseed::inference
