// Plans each training step on the host: which rows, which zeros, whom each critic compares. The
// device then needs no operation whose shape depends on its data, so a step never waits for it.
#ifndef FAIRSEED_LIB_EMBEDDING_AUTOENCODER_BATCH_H_
#define FAIRSEED_LIB_EMBEDDING_AUTOENCODER_BATCH_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "lib/base/random.h"
#include "lib/embedding/autoencoder/edge_table.h"
#include "lib/embedding/autoencoder/features.h"
#include "lib/embedding/recipe.h"

namespace fairseed::embedding {

using Indices = std::vector<int64_t>;

// The people of each value of one sensitive attribute; at least two values, none empty.
using Members = std::vector<std::vector<NodeId>>;

// Entries grouped by column: those of columns[i] are entries[offsets[i], offsets[i + 1]).
struct ByColumn {
  Indices columns;  // Distinct.
  Indices offsets;
  Indices entries;
};

// A critic has one head for each value, which compares that value's people with everyone else.
// With two values one head does for both.
inline size_t NumHeads(const Members& members) { return members.size() == 2 ? 1 : members.size(); }

struct CriticSample {
  Indices rows;  // Of the batch.
  // [row][head]: weights that make the head's mean on its value minus its mean on the others.
  std::vector<float> contrast;
  std::vector<float> shares;  // The share of all people of known value that a row stands for.
  // For each step of the critic, points for the gradient penalty: each lies `mix` of the way from
  // rows[from], of the value of its head, to rows[to], of another value.
  Indices heads;
  Indices from;
  Indices to;
  std::vector<float> mix;
};

struct Batch {
  // The rows: distinct nodes. The first weights.size() are reconstructed, and the weighted sum of
  // their losses estimates the mean over all nodes. The rest are there for the critics.
  std::vector<NodeId> nodes;
  std::vector<float> weights;

  // The rows' entries. Those of row r are [offsets[r], offsets[r + 1]).
  Indices offsets;
  Indices rows;
  Indices columns;
  Indices positions;  // In the arrays of Features.
  ByColumn read;      // All the entries.

  // The sampled columns, shared by the reconstructed rows, and how many columns each stands for.
  Indices zeros;
  std::vector<float> zero_weights;
  Indices not_zeros;  // The cells of [row][sampled column] that hold an entry.
  // The reconstructed rows' entries, followed by one entry for each of `zeros`.
  ByColumn scored;

  // With batches of edges: indices into the EdgeTable, and the rows of their ends. `edge_weight`
  // makes the sum of their losses estimate the mean over all edges.
  Indices edges;
  Indices sources;
  Indices targets;
  float edge_weight = 0;

  std::vector<CriticSample> critics;
};

// Not thread-safe. The arguments must outlive it.
class BatchPlanner {
 public:
  BatchPlanner(const Recipe& recipe, const Features& features, const EdgeTable& edges,
               const std::vector<Members>& sensitive);

  int64_t steps_per_epoch() const { return steps_per_epoch_; }

  // A function of its arguments alone. An epoch takes every node, or every edge and isolated node,
  // once. Steps are numbered over the whole run.
  Batch Plan(int64_t step, bool reconstruct, bool criticize);

  // Only the entries of the nodes [first, last), for encoding them.
  Batch PlanRange(NodeId first, NodeId last) const;

 private:
  int64_t RowOf(NodeId node, Batch& batch);
  void AddItems(int64_t step, Random& random, Batch& batch);
  CriticSample SampleForCritic(const Members& members, Random& random, Batch& batch);
  void AddEntries(Batch& batch) const;
  void AddZeros(Random& random, Batch& batch);
  ByColumn GroupByColumn(std::span<const int64_t> columns);

  const Recipe& recipe_;
  const Features& features_;
  const EdgeTable& edges_;
  const std::vector<Members>& sensitive_;

  // Item i is edge i if i < num_edge_items_, and otherwise lone_nodes_[i - num_edge_items_].
  size_t num_edge_items_ = 0;
  std::vector<NodeId> lone_nodes_;
  std::vector<uint32_t> appearances_;  // How many items hold each node.
  size_t epoch_items_ = 0;             // The first so many of order_.
  int64_t steps_per_epoch_ = 0;
  int64_t epoch_ = -1;
  std::vector<uint32_t> order_;  // The items, as shuffled for `epoch_`.
  std::vector<int32_t> slots_;   // Scratch for each column; -1 between uses.
};

}  // namespace fairseed::embedding

#endif  // FAIRSEED_LIB_EMBEDDING_AUTOENCODER_BATCH_H_
