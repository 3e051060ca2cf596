// The presets: from options and a graph's size to a value for every setting. Does not link
// LibTorch.
#ifndef FAIRSEED_LIB_EMBEDDING_RECIPE_H_
#define FAIRSEED_LIB_EMBEDDING_RECIPE_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "lib/embedding/options.h"

namespace fairseed {

struct GraphSize {
  size_t nodes = 0;
  size_t edges = 0;
  size_t edge_attributes = 0;  // The size of EdgeAttributeColumns().
};

// TrainOptions describes the fields.
struct Recipe {
  struct Critic {
    std::string attribute;
    double beta = 0;
  };

  uint64_t random_seed = 0;
  std::vector<Critic> critics;  // By attribute name.

  InputRows input = InputRows::kAdjacency;
  int walks_per_node = 0;
  int walk_length = 0;
  int max_row_entries = 0;
  bool roles = false;
  EdgeAttributeUse edge_attributes = EdgeAttributeUse::kNone;

  int dimensions = 0;
  std::vector<int> hidden_layers;
  bool variational = false;
  int edge_hidden_units = 0;
  LinkScore link_score = LinkScore::kCosine;

  ReconstructionLoss loss = ReconstructionLoss::kCrossEntropy;
  double observed_weight = 1;
  double edge_weight = 0;
  double kl_weight = 0;
  double l1_weight = 0;
  double l2_weight = 0;

  Batching batching = Batching::kNodes;
  int batch_size = 0;
  int sampled_zeros = 0;
  int epochs = 0;
  int pretrain_epochs = 0;
  int critic_epochs = 0;
  int critic_steps = 0;
  double learning_rate = 0;
};

// `options` must be valid. The edge decoder needs batches of edges, and gets them.
Recipe MakeRecipe(const TrainOptions& options, const GraphSize& size);

// Every field, as "name=value" separated by spaces.
std::string DescribeRecipe(const Recipe& recipe);

// An estimate from above of the memory that training adds to a process that holds the graph and
// has loaded LibTorch. `checkpoints` counts one checkpoint too.
size_t EstimateTrainingBytes(const TrainOptions& options, const GraphSize& size,
                             bool checkpoints = false);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_EMBEDDING_RECIPE_H_
