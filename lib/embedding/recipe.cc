#include "lib/embedding/recipe.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

namespace fairseed {
namespace {

size_t DivideUp(size_t a, size_t b) { return (a + b - 1) / b; }

constexpr int kPaperDimensions = 128;  // Of ELAINE, its baselines, and ProNE.

bool IsElaine(Preset preset) { return preset == Preset::kElaine || preset == Preset::kFairElaine; }

// These defaults are those measured in docs/embedding-benchmarks.md.
void ChooseModel(const TrainOptions& options, const GraphSize& size, Recipe& recipe) {
  const bool elaine = IsElaine(options.preset);
  recipe.input = options.input.value_or(elaine ? InputRows::kWalks : InputRows::kAdjacency);
  recipe.walks_per_node = options.walks_per_node.value_or(300);
  recipe.walk_length = options.walk_length.value_or(6);
  // So that memory grows with the nodes and not with their square. The rest are near zero.
  recipe.row_entries = options.row_entries.value_or(64);
  recipe.roles = options.roles.value_or(elaine);
  if (size.edge_attributes > 0) {
    recipe.edge_attributes = options.edge_attributes.value_or(elaine ? EdgeAttributeUse::kDecoder
                                                                     : EdgeAttributeUse::kNone);
  }
  // SDNE has ELAINE's layers, as in that paper's comparison.
  const bool wide = elaine || options.preset == Preset::kSdne;
  recipe.dimensions = options.dimensions.value_or(wide ? kPaperDimensions : 30);
  recipe.hidden_layers = options.hidden_layers;
  if (recipe.hidden_layers.empty()) {
    recipe.hidden_layers = wide ? std::vector{500, 300} : std::vector{120, 60};
  }
  recipe.variational = options.variational.value_or(elaine);
  recipe.edge_hidden_units = options.edge_hidden_units.value_or(0);
}

// The weights are empirical. `embedding_bench validation` moves each of ELAINE's tenfold either
// way, and `embedding_bench rice` measures what a beta hides and what it costs in link prediction.
void ChooseLoss(const TrainOptions& options, const GraphSize& size, Recipe& recipe) {
  const bool elaine = IsElaine(options.preset);
  const bool sdne = options.preset == Preset::kSdne;
  recipe.loss = options.loss.value_or(elaine || sdne ? ReconstructionLoss::kSquaredError
                                                     : ReconstructionLoss::kCrossEntropy);
  recipe.observed_weight = options.observed_weight.value_or(sdne ? 25 : elaine ? 10 : 1);
  // A column's zeros must be sampled often enough to balance its entries, of which a dense graph
  // has more.
  const size_t mean_degree = 2 * size.edges / std::max<size_t>(size.nodes, 1);
  recipe.sampled_zeros = options.sampled_zeros.value_or(
      recipe.input == InputRows::kWalks ? std::clamp<size_t>(12 * mean_degree, 256, 1024) : 512);
  recipe.first_order_weight = options.first_order_weight.value_or(sdne ? 1 : 0);
  if (recipe.has_edge_decoder()) recipe.edge_weight = options.edge_weight.value_or(0.3);
  if (recipe.variational) recipe.kl_weight = options.kl_weight.value_or(1e-4);
  recipe.l1_weight = options.l1_weight.value_or(elaine ? 1e-5 : 0);
  recipe.l2_weight = options.l2_weight.value_or(elaine || sdne ? 0.03 : 0.1);
  if (!HasCritics(options.preset)) return;
  for (const SensitiveAttribute& attribute : options.sensitive) {
    recipe.sensitive.push_back({attribute.name, attribute.beta.value_or(elaine ? 0.02 : 0.08)});
  }
  std::ranges::sort(recipe.sensitive, CanonicalLess, [](const Recipe::Sensitive& critic) {
    return absl::AsciiStrToLower(critic.name);
  });
}

// What a step costs a GPU's host does not depend on its size. So a larger graph gets larger steps,
// and no more of them, in whole blocks and up to the option's limit.
int DefaultBatchSize(size_t nodes) {
  constexpr size_t kStepsInAPass = 128;
  const size_t blocks = std::max<size_t>(1, DivideUp(nodes, kStepsInAPass * kBlockItems));
  return static_cast<int>(std::min<size_t>(blocks * kBlockItems, kMaxBatchSize));
}

// A small graph gets a fixed number of steps, and a large one a fixed number of passes over its
// nodes. Rows of walks say more than rows of neighbors, and SDNE's batches of edges hold twice the
// rows, so those take about half as many of either.
void ChooseSchedule(const TrainOptions& options, const GraphSize& size, Recipe& recipe) {
  const bool brief = recipe.input == InputRows::kWalks || recipe.preset == Preset::kSdne;
  const size_t least_steps = brief ? 160 : 400;
  const size_t least_passes = brief ? 5 : 10;
  recipe.batch_size = options.batch_size.value_or(DefaultBatchSize(size.nodes));
  recipe.learning_rate = options.learning_rate.value_or(0.002);

  const size_t items =
      recipe.ItemsInEpoch(recipe.batches_edges() ? size.edges : size.nodes, size.nodes);
  const size_t steps_per_epoch = std::max<size_t>(1, DivideUp(items, recipe.batch_size));
  const size_t steps =
      std::max(least_steps, least_passes * DivideUp(size.nodes, recipe.batch_size));
  const auto total =
      static_cast<int>(std::min<size_t>(DivideUp(steps, steps_per_epoch), 1'000'000));
  if (recipe.sensitive.empty()) {
    recipe.epochs = options.epochs.value_or(total);
    return;
  }
  recipe.pretrain_epochs = options.pretrain_epochs.value_or(total / 4);
  recipe.critic_epochs = options.critic_epochs.value_or(std::max(1, total / 20));
  recipe.epochs = options.epochs.value_or(total - total / 4);
  recipe.critic_steps = options.critic_steps.value_or(3);
}

// For the presets that are not neural. Those of node2vec are its paper's; the others are empirical.
void ChooseShallow(const TrainOptions& options, Recipe& recipe) {
  recipe.dimensions = options.dimensions.value_or(kPaperDimensions);
  if (options.preset == Preset::kHope) recipe.katz_decay = options.katz_decay.value_or(0.5);
  if (options.preset == Preset::kGf) {
    recipe.epochs = options.epochs.value_or(60);
    recipe.learning_rate = options.learning_rate.value_or(0.5);
    recipe.l2_weight = options.l2_weight.value_or(0.1);
  }
  if (options.preset != Preset::kNode2Vec) return;
  recipe.walks_per_node = options.walks_per_node.value_or(10);
  recipe.walk_length = options.walk_length.value_or(80);
  recipe.window = options.window.value_or(10);
  recipe.p = options.p.value_or(1);
  recipe.q = options.q.value_or(1);
  recipe.epochs = options.epochs.value_or(1);
  recipe.learning_rate = options.learning_rate.value_or(0.025);
}

std::string DescribeShallow(const Recipe& recipe) {
  std::string text =
      absl::StrFormat("random_seed=%d preset=%s", recipe.random_seed, PresetName(recipe.preset));
  for (const auto& [name, value] : std::initializer_list<std::pair<const char*, double>>{
           {"dimensions", recipe.dimensions},
           {"walks_per_node", recipe.walks_per_node},
           {"walk_length", recipe.walk_length},
           {"window", recipe.window},
           {"p", recipe.p},
           {"q", recipe.q},
           {"katz_decay", recipe.katz_decay},
           {"l2_weight", recipe.l2_weight},
           {"epochs", recipe.epochs},
           {"learning_rate", recipe.learning_rate}}) {
    if (Uses(recipe.preset, name)) absl::StrAppendFormat(&text, " %s=%.9g", name, value);
  }
  return text;
}

// Up to four dense matrices at once, counting the stored forms, and a sparse one with its
// transpose.
double ShallowBytes(const Recipe& recipe, const GraphSize& size) {
  const double matrices =
      recipe.preset == Preset::kSpectral || recipe.preset == Preset::kNode2Vec ? 3.2 : 5.2;
  const double width = recipe.dimensions + 16.0;
  return (16 << 20) + 4 * (matrices * size.nodes * width + 32.0 * size.nodes + 10.0 * size.edges +
                           160 * width * width);
}

}  // namespace

Recipe MakeRecipe(const TrainOptions& options, const GraphSize& size) {
  Recipe recipe{{.preset = options.preset,
                 .random_seed = options.random_seed,
                 .device = options.device,
                 .threads = options.threads,
                 .edge_columns = options.edge_columns}};
  if (!IsNeural(options.preset)) {
    ChooseShallow(options, recipe);
    return recipe;
  }
  ChooseModel(options, size, recipe);
  ChooseLoss(options, size, recipe);
  ChooseSchedule(options, size, recipe);
  return recipe;
}

std::string DescribeRecipe(const Recipe& recipe) {
  if (!IsNeural(recipe.preset)) return DescribeShallow(recipe);
  constexpr const char* kEdgeUses[] = {"none", "node-aggregated", "decoder"};
  const auto write_critic = [](std::string* text, const Recipe::Sensitive& critic) {
    absl::StrAppendFormat(text, "%s:%.9g", critic.name, critic.beta);
  };
  return absl::StrFormat(
      "random_seed=%d critics=%s input=%s walks_per_node=%d walk_length=%d max_row_entries=%d "
      "roles=%v edge_attributes=%s dimensions=%d hidden_layers=%s variational=%v "
      "edge_hidden_units=%d link_score=decoder loss=%s observed_weight=%.9g edge_weight=%.9g "
      "kl_weight=%.9g l1_weight=%.9g l2_weight=%.9g batching=%s batch_size=%d sampled_zeros=%d "
      "epochs=%d pretrain_epochs=%d critic_epochs=%d critic_steps=%d learning_rate=%.9g%s",
      recipe.random_seed, absl::StrJoin(recipe.sensitive, ",", write_critic),
      recipe.input == InputRows::kWalks ? "walks" : "adjacency", recipe.walks_per_node,
      recipe.walk_length, recipe.row_entries, recipe.roles,
      kEdgeUses[static_cast<int>(recipe.edge_attributes)], recipe.dimensions,
      absl::StrJoin(recipe.hidden_layers, ","), recipe.variational, recipe.edge_hidden_units,
      recipe.loss == ReconstructionLoss::kCrossEntropy ? "cross-entropy" : "squared-error",
      recipe.observed_weight, recipe.edge_weight, recipe.kl_weight, recipe.l1_weight,
      recipe.l2_weight, recipe.batches_edges() ? "edges" : "nodes", recipe.batch_size,
      recipe.sampled_zeros, recipe.epochs, recipe.pretrain_epochs, recipe.critic_epochs,
      recipe.critic_steps, recipe.learning_rate,
      recipe.first_order_weight > 0
          ? absl::StrFormat(" first_order_weight=%.9g", recipe.first_order_weight)
          : "");
}

size_t EstimateTrainingBytes(const TrainOptions& options, const GraphSize& size, bool checkpoints) {
  const Recipe recipe = MakeRecipe(options, size);
  if (!IsNeural(recipe.preset))
    return static_cast<size_t>(std::min(ShallowBytes(recipe, size), 0x1p62));
  // In doubles, which no graph can overflow, and in words of four bytes.
  const double nodes = size.nodes;
  const double edges = size.edges;
  const double attributes =
      recipe.edge_attributes == EdgeAttributeUse::kNone ? 0 : size.edge_attributes;
  const double appended =
      (recipe.roles ? 6 : 0) +
      (recipe.edge_attributes == EdgeAttributeUse::kNodeAggregated ? attributes : 0);
  const double entries =
      nodes * appended + (recipe.input == InputRows::kWalks
                              ? nodes * std::min<double>(nodes, recipe.row_entries)
                              : 2 * edges);
  const double inputs = 5 * entries + edges * (8 + attributes) +
                        nodes * (24 + 4.0 * static_cast<double>(recipe.sensitive.size()));

  double dense = (2.0 * recipe.dimensions + attributes) * (recipe.edge_hidden_units + attributes);
  double widths = recipe.edge_hidden_units + attributes + 4.0 * recipe.dimensions;
  for (size_t i = 0; i < recipe.hidden_layers.size(); ++i) {
    const bool last = i + 1 == recipe.hidden_layers.size();
    dense += recipe.hidden_layers[i] *
             (last ? 3.0 * recipe.dimensions : 2.0 * recipe.hidden_layers[i + 1]);
    widths += 2.0 * recipe.hidden_layers[i];
  }
  const double table = (nodes + appended) * (recipe.hidden_layers.front() + 2);
  const double state = 4 * table + 3 * dense;  // Two tables, each with its momentum.

  const double rows =
      std::min(nodes, recipe.batch_size * (2.0 + static_cast<double>(recipe.sensitive.size())));
  const double zeros = std::min<double>(nodes, recipe.sampled_zeros);
  // Batches of edges favor the longest rows, and a few nodes may happen to hold them.
  const double long_rows = recipe.batches_edges() ? rows : std::min(rows, 4.0 * kBlockItems);
  const double step_entries =
      std::min(entries, (rows + 15 * long_rows) * entries / std::max(1.0, nodes));
  const double blocks = DivideUp(recipe.batch_size, kBlockItems);
  const double step = 3 * dense + rows * (2 * zeros + 4 * widths) +
                      8 * blocks * zeros * recipe.hidden_layers.front() + 40 * step_entries;
  const double result = 3 * nodes * recipe.dimensions + 2 * table;  // Vectors, and the row decoder.
  constexpr double kLibraryBytes = 128 << 20;  // LibTorch's code and buffers, once they are used.
  const double bytes =
      kLibraryBytes + 4 * (inputs + state + step + result + (checkpoints ? state : 0));
  return static_cast<size_t>(std::min(bytes, 0x1p62));
}

}  // namespace fairseed
