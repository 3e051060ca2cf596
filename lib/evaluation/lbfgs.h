// The search directions of limited-memory BFGS, for the fits of the classifiers.
#ifndef FAIRSEED_LIB_EVALUATION_LBFGS_H_
#define FAIRSEED_LIB_EVALUATION_LBFGS_H_

#include <deque>
#include <utility>
#include <vector>

#include "lib/evaluation/learners.h"

namespace fairseed::evaluation {

inline double Dot(const Matrix& a, const Matrix& b) {
  const auto flat = [](const Matrix& matrix) {
    return Eigen::Map<const Eigen::VectorXf>(matrix.data(), matrix.size()).cast<double>();
  };
  return flat(a).dot(flat(b));
}

// Nocedal and Wright, Algorithm 7.4, from a guess at the inverse Hessian.
class Lbfgs {
 public:
  explicit Lbfgs(Matrix inverse_hessian) : inverse_hessian_(std::move(inverse_hessian)) {}

  void Remember(Matrix step, Matrix change) {
    const double curvature = Dot(step, change);
    if (curvature <= 0) return;
    scale_ = curvature / Dot(change, Times(change, inverse_hessian_));
    history_.push_back({std::move(step), std::move(change), curvature});
    if (history_.size() > kMemory) history_.pop_front();
  }

  // To be subtracted from the weights.
  Matrix Direction(Matrix gradient) const {
    std::vector<double> parts(history_.size());
    for (size_t i = history_.size(); i-- > 0;) {
      parts[i] = Dot(history_[i].step, gradient) / history_[i].curvature;
      gradient -= static_cast<float>(parts[i]) * history_[i].change;
    }
    Matrix direction = static_cast<float>(scale_) * Times(gradient, inverse_hessian_);
    for (size_t i = 0; i < history_.size(); ++i) {
      const double part = Dot(history_[i].change, direction) / history_[i].curvature;
      direction += static_cast<float>(parts[i] - part) * history_[i].step;
    }
    return direction;
  }

 private:
  static constexpr size_t kMemory = 10;  // Nocedal and Wright advise 3 to 20 pairs.

  struct Pair {
    Matrix step;
    Matrix change;  // Of the gradient.
    double curvature;
  };

  Matrix inverse_hessian_;
  double scale_ = 1;
  std::deque<Pair> history_;
};

}  // namespace fairseed::evaluation

#endif  // FAIRSEED_LIB_EVALUATION_LBFGS_H_
