// What the labelled people say of someone's value. A signal is, for each value, the logarithm of
// how much likelier it looks than its share alone would make it.
#ifndef FAIRSEED_LIB_INFERENCE_SIGNALS_H_
#define FAIRSEED_LIB_INFERENCE_SIGNALS_H_

#include <functional>
#include <span>

#include "lib/evaluation/learners.h"

namespace fairseed::inference {

using evaluation::Matrix;  // A row for each value, and a column for each person.

inline constexpr int kSignals = 4;

struct Evidence {
  const Adjacency& ties;
  const NodeVectors& vectors;
  const Attribute& attribute;
  Eigen::VectorXf shares;  // Of the values, among the labelled.
};

// Calls take(number, signal) for each signal about `queries`, from the labels of `known` alone,
// which come in a random order.
absl::Status ForEachSignal(const Evidence& evidence, std::span<const NodeId> known,
                           std::span<const NodeId> queries,
                           const std::function<void(int, const Matrix&)>& take,
                           const Control& control);

}  // namespace fairseed::inference

#endif  // FAIRSEED_LIB_INFERENCE_SIGNALS_H_
