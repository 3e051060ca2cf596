// What a caller asks of the trainer. In fairseed::embedding_options, which does not link LibTorch.
#ifndef FAIRSEED_LIB_EMBEDDING_OPTIONS_H_
#define FAIRSEED_LIB_EMBEDDING_OPTIONS_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/base/random.h"
#include "lib/graph/graph.h"

namespace fairseed {

// Rises whenever the same graph and options would give other vectors.
inline constexpr int kEmbeddingAlgorithmVersion = 3;

inline constexpr int kMaxBatchSize = 65'536;

enum class Preset {
  kAutoencoder,  // Reconstructs rows of the adjacency matrix.
  kAdversarial,  // The same, against one critic for each sensitive attribute.
  kElaine,       // A variational autoencoder on walks and roles, with an edge-attribute decoder.
  kFairElaine,   // The same, against critics.
  // ELAINE's baselines.
  kGf,        // Graph Factorization.
  kSdne,      // An autoencoder that also keeps the ends of an edge close.
  kHope,      // A truncated SVD of the Katz index.
  kNode2Vec,  // Skip-gram on biased random walks.
  kSpectral,  // A sparse factorization with spectral propagation, as in ProNE.
};

// As the CLI spells it, such as "fair-elaine".
std::string_view PresetName(Preset preset);

// Whether it is an autoencoder. The others need no LibTorch, and train on the CPU.
inline bool IsNeural(Preset preset) {
  return preset <= Preset::kFairElaine || preset == Preset::kSdne;
}

// Whether the preset has any use for the option with this name in the API.
bool Uses(Preset preset, std::string_view option);

inline bool HasCritics(Preset preset) {
  return preset == Preset::kAdversarial || preset == Preset::kFairElaine;
}

enum class InputRows { kAdjacency, kWalks };
enum class ReconstructionLoss { kCrossEntropy, kSquaredError };
enum class EdgeAttributeUse {
  kNone,
  kNodeAggregated,  // Each node's mean over its edges joins its input row.
  kDecoder,         // A decoder predicts an edge's attributes from the vectors of its ends.
};

// The options, declared once for both of their forms. In TrainOptions, Field<T> is
// std::optional<T>, and an unset field takes its value from the preset and the graph's size. In a
// Recipe (recipe.h) it is T, and holds the value that was taken. docs/embeddings.md says how to add
// an option.
template <template <typename> typename Field>
struct BasicTrainOptions {
  struct Sensitive {
    std::string name;
    Field<double> beta{};  // The weight of its critic in the encoder's loss.
  };

  Preset preset = Preset::kAutoencoder;
  // The attributes to hide. Presets with critics need at least one; the others ignore them.
  std::vector<Sensitive> sensitive;
  uint64_t random_seed = kDefaultRandomSeed;
  std::string device = "cpu";  // "auto", "cpu", "cuda" or "cuda:N".
  int threads = 0;             // At most this many; 0 for all. The result is the same for any.

  // The input rows.
  Field<InputRows> input{};
  Field<int> walks_per_node{};
  Field<int> walk_length{};                   // In steps.
  Field<int> row_entries{};                   // The most visited nodes that a row of walks keeps.
  Field<bool> roles{};                        // Append the six role features.
  Field<EdgeAttributeUse> edge_attributes{};  // Must not be asked of a graph without any.
  // Empty: every edge column but probability, shares, exposures and weight.
  std::vector<std::string> edge_columns;

  // The layers.
  Field<int> dimensions{};
  std::vector<int> hidden_layers;  // The encoder's widths; the decoder mirrors them.
  Field<bool> variational{};
  Field<int> edge_hidden_units{};  // 0: the edge decoder has no hidden layer.

  // The loss.
  Field<ReconstructionLoss> loss{};
  Field<double> observed_weight{};  // Of a non-zero entry's loss, where a zero's is 1.
  Field<int> sampled_zeros{};       // The columns that stand for a row's zeros in each step.
  Field<double> edge_weight{};
  Field<double> first_order_weight{};
  Field<double> kl_weight{};
  Field<double> l1_weight{};
  Field<double> l2_weight{};

  // The schedule.
  Field<int> batch_size{};       // Edges if the loss has a term on edges, and otherwise nodes.
  Field<int> epochs{};           // Of the last phase.
  Field<int> pretrain_epochs{};  // Of the autoencoder, before any critic.
  Field<int> critic_epochs{};    // Of the critics alone.
  Field<int> critic_steps{};     // For each step of the autoencoder.
  Field<double> learning_rate{};

  // Of node2vec: a walk goes back with weight 1 / p, and away from where it was with weight 1 / q.
  Field<double> p{};
  Field<double> q{};
  Field<int> window{};  // The most steps between a node and its context.
  // Of HOPE: the Katz index's beta, times the largest singular value of the adjacency matrix.
  Field<double> katz_decay{};
};

using TrainOptions = BasicTrainOptions<std::optional>;
using SensitiveAttribute = TrainOptions::Sensitive;

// A number that a caller may set. It is read from the API, and checked, by its row in this table.
struct NumericTrainOption {
  std::string_view name;  // In messages, and of its field in the API's EmbeddingOptions.
  std::variant<std::optional<int> TrainOptions::*, std::optional<double> TrainOptions::*> field;
  double least;
  double most;
};

std::span<const NumericTrainOption> NumericTrainOptions();

// INVALID_ARGUMENT, naming the cause, for a value outside its limits, for an attribute or edge
// column that `graph` lacks or that cannot be used, and for a graph without edges.
absl::Status ValidateTrainOptions(const TrainOptions& options, const Graph& graph);

// The edge columns that `names` stands for (see TrainOptions::edge_columns), in the graph's order.
absl::StatusOr<std::vector<const EdgeColumn*>> EdgeAttributeColumns(
    const Graph& graph, const std::vector<std::string>& names);

// The rows of Table III of the ELAINE paper, each adding to the one before.
enum class Ablation { kAe, kVae, kVaeHo, kVaeHoRoles, kNaElaine, kElaine };

// Sets the four fields that tell the rows apart, unless they are set. For the ELAINE presets.
TrainOptions WithAblation(TrainOptions options, Ablation row);

struct DeviceRequest {
  enum class Kind { kAuto, kCpu, kCuda };
  Kind kind = Kind::kCpu;
  int index = 0;
};

absl::StatusOr<DeviceRequest> ParseDevice(std::string_view text);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_EMBEDDING_OPTIONS_H_
