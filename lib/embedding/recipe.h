// The presets: from options and a graph's size to a value for every setting. Does not link
// LibTorch.
#ifndef FAIRSEED_LIB_EMBEDDING_RECIPE_H_
#define FAIRSEED_LIB_EMBEDDING_RECIPE_H_

#include <algorithm>
#include <cstddef>
#include <string>
#include <type_traits>

#include "lib/embedding/options.h"

namespace fairseed {

// The nodes or edges of a batch that share one sample of zeros, and a small graph's whole batch.
inline constexpr size_t kBlockItems = 256;

struct GraphSize {
  size_t nodes = 0;
  size_t edges = 0;
  size_t edge_attributes = 0;  // The size of EdgeAttributeColumns().
};

// TrainOptions with a value in every field; 0 for a term or a phase that the model lacks.
// `sensitive` has one entry for each critic, sorted by name.
struct Recipe : BasicTrainOptions<std::type_identity_t> {
  bool has_edge_decoder() const { return edge_attributes == EdgeAttributeUse::kDecoder; }
  // A term on edges is trained on batches of edges. Without one, batches are of nodes.
  // Of `items` edges or nodes. An edge costs SDNE the degrees of its ends, so on a dense graph its
  // epoch is a sample of them.
  size_t ItemsInEpoch(size_t items, size_t nodes) const {
    return preset == Preset::kSdne ? std::min(items, 5 * nodes) : items;
  }
  bool batches_edges() const { return has_edge_decoder() || first_order_weight > 0; }
};

// `options` must be valid.
Recipe MakeRecipe(const TrainOptions& options, const GraphSize& size);

// All that decides the vectors, as "name=value" separated by spaces. Users see this text, and its
// hash is in every checkpoint: change it, and older checkpoints no longer resume.
std::string DescribeRecipe(const Recipe& recipe);

// An estimate from above of the memory that training adds to a process that holds the graph and
// has loaded LibTorch. `checkpoints` counts one checkpoint too.
size_t EstimateTrainingBytes(const TrainOptions& options, const GraphSize& size,
                             bool checkpoints = false);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_EMBEDDING_RECIPE_H_
