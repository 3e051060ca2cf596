#include "lib/embedding/autoencoder/batch.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "lib/embedding/keys.h"

namespace fairseed::embedding {
namespace {

// A critic sees at least this many people of each value, so that the standard error of a value's
// mean is at most a quarter of its spread.
constexpr size_t kLeastPerValue = 16;
// A run on up to so many has few steps to average a critic's sampling noise over.
constexpr size_t kFewPeople = 10'000;
constexpr size_t kPenaltyPoints = 128;  // In each step of a critic: half a block.

struct Draw {
  size_t index;
  size_t stands_for;
};

// One index from each of `count` nearly equal runs of [0, size); every index if there are no more.
// Weighting each draw by the length of its run makes any sum unbiased.
std::vector<Draw> StratifiedSample(size_t size, size_t count, Random& random) {
  count = std::min(count, size);
  std::vector<Draw> draws(count);
  for (size_t i = 0; i < count; ++i) {
    const size_t begin = i * size / count;
    const size_t length = (i + 1) * size / count - begin;
    draws[i] = {begin + random.Below(length), length};
  }
  return draws;
}

}  // namespace

BatchPlanner::BatchPlanner(const Recipe& recipe, const Features& features, const EdgeTable& edges,
                           const std::vector<Members>& sensitive)
    : recipe_(recipe),
      features_(features),
      edges_(edges),
      sensitive_(sensitive),
      appearances_(features.num_nodes()),
      slots_(features.num_columns, -1),
      seen_(features.num_columns) {
  if (recipe.batches_edges()) {
    num_edge_items_ = edges.edges.size();
    for (const NodePair& edge : edges.edges) {
      ++appearances_[edge.source];
      ++appearances_[edge.target];
    }
  }
  for (NodeId node = 0; node < features.num_nodes(); ++node) {
    if (appearances_[node] > 0) continue;
    appearances_[node] = 1;
    lone_nodes_.push_back(node);
  }
  order_.resize(num_edge_items_ + lone_nodes_.size());
  epoch_items_ = recipe.ItemsInEpoch(order_.size(), features.num_nodes());
  steps_per_epoch_ =
      static_cast<int64_t>((epoch_items_ + recipe.batch_size - 1) / recipe.batch_size);
}

Batch BatchPlanner::Plan(int64_t step, bool reconstruct, bool criticize) {
  Random random(Key(recipe_.random_seed, Stream::kBatch, step));
  Batch batch;
  const size_t items = reconstruct ? AddItems(step, random, batch) : 0;
  if (criticize) {
    for (const Members& members : sensitive_) {
      batch.critics.push_back(SampleForCritic(members, random, batch));
    }
  }
  for (const NodeId node : batch.nodes) slots_[node] = -1;
  AddEntries(batch);
  if (reconstruct) {
    AddZeros(items, random, batch);
    CountColumns(batch);
  }
  return batch;
}

Batch BatchPlanner::PlanRange(NodeId first, NodeId last) const {
  Batch batch{.nodes = std::vector<NodeId>(last - first)};
  std::iota(batch.nodes.begin(), batch.nodes.end(), first);
  AddEntries(batch);
  return batch;
}

int64_t BatchPlanner::RowOf(NodeId node, Batch& batch) {
  if (slots_[node] < 0) {
    slots_[node] = static_cast<int32_t>(batch.nodes.size());
    batch.nodes.push_back(node);
  }
  return slots_[node];
}

size_t BatchPlanner::AddItems(int64_t step, Random& random, Batch& batch) {
  if (const int64_t epoch = step / steps_per_epoch_; epoch != epoch_) {
    epoch_ = epoch;
    std::iota(order_.begin(), order_.end(), 0);
    Random(Key(recipe_.random_seed, Stream::kEpochOrder, epoch)).Shuffle(std::span(order_));
  }
  // That it would take to use every item.
  const double steps = static_cast<double>(order_.size()) / epoch_items_ * steps_per_epoch_;
  // A node of many edges comes up often and counts for less each time, so all count the same.
  const auto reconstruct = [&](NodeId node) {
    const int64_t row = RowOf(node, batch);
    batch.weights.resize(batch.nodes.size());
    batch.weights[row] += static_cast<float>(steps / appearances_[node] / features_.num_nodes());
    return row;
  };
  const size_t part = step % steps_per_epoch_;
  const size_t begin = part * epoch_items_ / steps_per_epoch_;
  const size_t end = (part + 1) * epoch_items_ / steps_per_epoch_;
  for (size_t i = begin; i < end; ++i) {
    const size_t item = order_[i];
    if (item >= num_edge_items_) {
      reconstruct(lone_nodes_[item - num_edge_items_]);
      continue;
    }
    auto [source, target] = edges_.edges[item];
    if (!edges_.directed && random.Below(2) == 1) std::swap(source, target);
    batch.edges.push_back(static_cast<int64_t>(item));
    batch.sources.push_back(reconstruct(source));
    batch.targets.push_back(reconstruct(target));
  }
  if (num_edge_items_ > 0) batch.edge_weight = static_cast<float>(steps / num_edge_items_);
  return end - begin;
}

CriticSample BatchPlanner::SampleForCritic(const Members& members, Random& random, Batch& batch) {
  size_t people = 0;
  for (const std::vector<NodeId>& value : members) people += value.size();
  // Equal numbers of each value, so that a small group is seen as well as a large one.
  // Several values need more people than two.
  const size_t batch_size =
      recipe_.batch_size * (members.size() > 2 || people <= kFewPeople ? 2 : 1);
  const size_t quota =
      people <= batch_size ? people : std::max(kLeastPerValue, batch_size / members.size());
  const size_t heads = NumHeads(members);
  CriticSample sample;
  std::vector<size_t> starts = {0};  // Of each value's rows.
  for (size_t value = 0; value < members.size(); ++value) {
    for (const Draw& draw : StratifiedSample(members[value].size(), quota, random)) {
      const auto weight = static_cast<float>(draw.stands_for);
      sample.rows.push_back(RowOf(members[value][draw.index], batch));
      sample.shares.push_back(weight / people);
      for (size_t head = 0; head < heads; ++head) {
        const size_t own = members[head].size();
        sample.contrast.push_back(head == value ? weight / own : -weight / (people - own));
      }
    }
    starts.push_back(sample.rows.size());
  }
  for (size_t point = 0; point < kPenaltyPoints * recipe_.critic_steps; ++point) {
    const size_t head = random.Below(heads);
    const size_t own = starts[head + 1] - starts[head];
    const size_t other = random.Below(sample.rows.size() - own);
    sample.heads.push_back(head);
    sample.from.push_back(starts[head] + random.Below(own));
    sample.to.push_back(other < starts[head] ? other : other + own);
    sample.mix.push_back(static_cast<float>(random.Unit()));
  }
  return sample;
}

std::span<const uint32_t> BatchPlanner::ColumnsOf(NodeId node) const {
  return std::span(features_.columns)
      .subspan(features_.offsets[node], features_.offsets[node + 1] - features_.offsets[node]);
}

void BatchPlanner::AddEntries(Batch& batch) const {
  batch.offsets.assign(1, 0);
  for (const NodeId node : batch.nodes) {
    batch.shifts.push_back(features_.offsets[node] - batch.offsets.back());
    batch.offsets.push_back(batch.offsets.back() + std::ssize(ColumnsOf(node)));
  }
}

// Each block has a sample of its own, so that an epoch meets a column's zeros as often in few steps
// as in many. The columns must be drawn anew. Taken in turn, each would be seen just when its
// entries have pushed it furthest up, and on a dense graph that bias ruins the encoder.
void BatchPlanner::AddZeros(size_t items, Random& random, Batch& batch) {
  const size_t rows = batch.weights.size();
  const bool whole = std::cmp_greater_equal(recipe_.sampled_zeros, features_.num_nodes());
  const size_t blocks = whole ? 1 : (items + kBlockItems - 1) / kBlockItems;
  batch.block_rows = static_cast<int64_t>((rows + blocks - 1) / blocks);
  for (size_t first = 0; first < rows; first += batch.block_rows) {
    const std::vector<Draw> draws =
        StratifiedSample(features_.num_nodes(), recipe_.sampled_zeros, random);
    for (int32_t slot = 0; const Draw& draw : draws) {
      slots_[draw.index] = slot++;
      batch.zeros.push_back(static_cast<int64_t>(draw.index));
      if (first == 0) batch.zero_weights.push_back(static_cast<float>(draw.stands_for));
    }
    for (size_t row = first; row < std::min<size_t>(first + batch.block_rows, rows); ++row) {
      for (const uint32_t column : ColumnsOf(batch.nodes[row])) {
        if (slots_[column] >= 0) batch.not_zeros.push_back(row * draws.size() + slots_[column]);
      }
    }
    for (const Draw& draw : draws) slots_[draw.index] = -1;
  }
}

void BatchPlanner::CountColumns(Batch& batch) {
  std::vector<uint32_t> distinct;
  const auto add = [&](const auto& columns) {
    for (const auto column : columns) {
      if (seen_[column]) continue;
      seen_[column] = true;
      distinct.push_back(column);
    }
  };
  const auto forget_all_but = [&](size_t count) {
    for (; distinct.size() > count; distinct.pop_back()) seen_[distinct.back()] = false;
  };
  const std::span<const NodeId> nodes = batch.nodes;
  for (const NodeId node : nodes.first(batch.weights.size())) add(ColumnsOf(node));
  const size_t reconstructed = distinct.size();
  add(batch.zeros);
  batch.columns_scored = std::ssize(distinct);
  forget_all_but(reconstructed);
  for (const NodeId node : nodes.subspan(batch.weights.size())) add(ColumnsOf(node));
  batch.columns_read = std::ssize(distinct);
  forget_all_but(0);
}

}  // namespace fairseed::embedding
