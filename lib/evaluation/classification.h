// Node classification from vectors, by one-vs-rest logistic regression: ELAINE, section 6.2.
#ifndef FAIRSEED_LIB_EVALUATION_CLASSIFICATION_H_
#define FAIRSEED_LIB_EVALUATION_CLASSIFICATION_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/control.h"
#include "lib/base/random.h"
#include "lib/graph/graph.h"
#include "lib/graph/node_vectors.h"

namespace fairseed {

inline constexpr size_t kMaxLabels = 1024;

struct NodeLabels {
  size_t num_labels = 0;
  // For each node, its labels, ascending and distinct. A node with none is left out.
  std::vector<std::vector<uint32_t>> of_node;
};

// Each value of each named attribute is a label. Unless `separator` is empty, a value such as
// "a|b" stands for several. INVALID_ARGUMENT for an unknown attribute.
absl::StatusOr<NodeLabels> MakeLabels(const Graph& graph, std::span<const std::string> attributes,
                                      std::string_view separator = {});

struct F1 {
  double micro = 0;
  double macro = 0;  // Over the labels that are true or predicted for someone.
};

// Both have the same nodes and the same labels.
F1 ComputeF1(const NodeLabels& truth, const NodeLabels& predicted);

struct ClassificationOptions {
  std::vector<double> training_shares = {0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9};
  int splits = 5;  // For each training share.
  uint64_t random_seed = kDefaultRandomSeed;
};

struct ClassificationResult {
  double training_share = 0;
  F1 mean;            // Over the splits.
  F1 deviation;       // The sample's standard deviation; 0 with one split.
  F1 random_vectors;  // The mean for noise of the same shape, on the same splits.
};

// One result for each training share. A test node with k labels is given its k
// best-scored ones, as in the DeepWalk paper. INVALID_ARGUMENT unless there are 2 to kMaxLabels
// labels and 2 labeled nodes.
absl::StatusOr<std::vector<ClassificationResult>> EvaluateClassification(
    const NodeVectors& vectors, const NodeLabels& labels, const ClassificationOptions& options,
    const Control& control = {});

}  // namespace fairseed

#endif  // FAIRSEED_LIB_EVALUATION_CLASSIFICATION_H_
