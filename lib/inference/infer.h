// Probabilities for the values that an attribute lacks, from the people who have one and the graph.
//
//   1. Four signals tell of a person's value: a logistic regression on their embedding, and the
//      labels that walks of up to 1, 3 and 8 steps from them meet.                       signals.h
//   2. Each fifth of the labelled is held out in turn, and gets its signals from the rest.
//   3. A multinomial regression on those weighs the signals and the degree (stacking; Wolpert
//   1992).
//      That calibrates them, and where the graph tells little it leaves the values' shares.
//                                                                                     calibration.h
//   4. The unlabelled get their signals from all the labelled, and probabilities from step 3.
//
// It takes the labelled to be typical: like the unlabelled people in the same place of the graph.
// Time is linear in the edges times the values. The result does not depend on the number of
// threads.
#ifndef FAIRSEED_LIB_INFERENCE_INFER_H_
#define FAIRSEED_LIB_INFERENCE_INFER_H_

#include <cstddef>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/control.h"
#include "lib/graph/graph.h"
#include "lib/graph/guesses.h"
#include "lib/graph/node_vectors.h"

namespace fairseed {

// On labelled people whom neither the signals nor their calibration saw. On a large graph, a
// sample.
struct InferenceQuality {
  struct Value {
    size_t labelled = 0;  // In the whole graph.
    // Each is unset where it would be 0 / 0. The last two are for the likeliest value.
    std::optional<double> auc;
    std::optional<double> precision;
    std::optional<double> recall;
  };

  size_t labelled = 0;
  double accuracy = 0;           // Of the likeliest value.
  double baseline_accuracy = 0;  // Of the commonest value.
  // 1 - the log loss over that of the values' shares (McFadden's R squared); 0 if that is negative.
  double explained = 0;
  std::vector<Value> values;  // As in the attribute.
};

struct Inference {
  Guesses guesses;
  InferenceQuality quality;
};

// INVALID_ARGUMENT unless the attribute has 2 to kMaxGuessedValues values.
absl::Status CheckInferable(const Attribute& attribute);

// `vectors` are the spectral embedding of `graph`.
absl::StatusOr<Inference> Infer(const Graph& graph, const NodeVectors& vectors,
                                const Attribute& attribute, const Control& control = {});

// From above, beside the graph and the vectors.
size_t InferenceBytes(const Graph& graph, const Attribute& attribute);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_INFERENCE_INFER_H_
