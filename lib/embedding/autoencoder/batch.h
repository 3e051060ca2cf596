// Plans each training step on the host: which rows, which zeros, whom each critic compares, and the
// size of every array. The device looks up the rows' entries in its own copy of the features. It
// needs no operation whose shape depends on its data, so a step never waits for it.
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

  // The rows' entries, numbered from 0. Those of row r are [offsets[r], offsets[r + 1]), and entry
  // e of them is at e + shifts[r] in the arrays of Features.
  Indices offsets;
  Indices shifts;
  int64_t columns_read = 0;  // How many distinct columns they have.

  // The reconstructed rows form blocks of `block_rows`, of which the last may be shorter. A block's
  // rows share a sample of the columns, which stands for their zeros.
  int64_t block_rows = 0;
  Indices zeros;                    // [block][draw]
  std::vector<float> zero_weights;  // [draw]: how many columns it stands for.
  Indices not_zeros;                // The cells of [row][draw] that hold an entry, row by row.
  int64_t columns_scored = 0;       // The distinct ones of those rows' entries and of `zeros`.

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
  size_t AddItems(int64_t step, Random& random, Batch& batch);  // Returns how many.
  CriticSample SampleForCritic(const Members& members, Random& random, Batch& batch);
  void AddEntries(Batch& batch) const;
  void AddZeros(size_t items, Random& random, Batch& batch);
  void CountColumns(Batch& batch);
  std::span<const uint32_t> ColumnsOf(NodeId node) const;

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
  std::vector<bool> seen_;       // The same; false between uses.
};

}  // namespace fairseed::embedding

#endif  // FAIRSEED_LIB_EMBEDDING_AUTOENCODER_BATCH_H_
