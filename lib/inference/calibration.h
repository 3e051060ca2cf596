// Turns signals into probabilities. A value's logit is the logarithm of its share, plus a weighted
// sum of its signals, plus an intercept and a slope in the person's degree of its own. Reach rises
// with the degree, so an error that depends on it would bias every estimate.
#ifndef FAIRSEED_LIB_INFERENCE_CALIBRATION_H_
#define FAIRSEED_LIB_INFERENCE_CALIBRATION_H_

#include <array>
#include <span>
#include <vector>

#include "lib/inference/signals.h"

namespace fairseed::inference {

// People with their labels, and signals that did not see those labels.
struct HeldOut {
  std::array<Matrix, kSignals> signals;
  Eigen::RowVectorXf degrees;  // Standardized logarithms.
  std::vector<int32_t> labels;
};

class Calibration {
 public:
  // By penalized maximum likelihood on the people whose `weights` are 1; the others' are 0. The
  // penalties pull toward the shares alone.
  static Calibration Fit(const HeldOut& people, const Eigen::RowVectorXf& weights,
                         const Eigen::VectorXf& shares, const Control& control);

  // The logits are Base plus each signal times its weight.
  Matrix Base(const Eigen::RowVectorXf& degrees) const;
  float weight(int signal) const { return parameters_(0, signal); }

  Matrix Probabilities(const HeldOut& people) const;

 private:
  explicit Calibration(const Eigen::VectorXf& shares)
      : log_shares_(shares.array().log()),
        parameters_(Matrix::Zero(1, kSignals + 2 * shares.size())) {}

  Eigen::VectorXf log_shares_;
  Matrix parameters_;  // One row: the signals' weights, the intercepts, and the slopes.
};

// Of each column, in place. No probability is exactly 0.
void Softmax(Matrix& logits);

}  // namespace fairseed::inference

#endif  // FAIRSEED_LIB_INFERENCE_CALIBRATION_H_
