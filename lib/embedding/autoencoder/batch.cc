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
constexpr size_t kPenaltyPoints = 128;  // In each step of a critic: half a default batch.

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
      slots_(features.num_columns, -1) {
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
  if (reconstruct) AddItems(step, random, batch);
  if (criticize) {
    for (const Members& members : sensitive_) {
      batch.critics.push_back(SampleForCritic(members, random, batch));
    }
  }
  for (const NodeId node : batch.nodes) slots_[node] = -1;
  AddEntries(batch);
  if (reconstruct) {
    batch.read = GroupByColumn(batch.columns);
    AddZeros(random, batch);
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

void BatchPlanner::AddItems(int64_t step, Random& random, Batch& batch) {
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
  const size_t end = (part + 1) * epoch_items_ / steps_per_epoch_;
  for (size_t i = part * epoch_items_ / steps_per_epoch_; i < end; ++i) {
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

void BatchPlanner::AddEntries(Batch& batch) const {
  batch.offsets.assign(1, 0);
  for (const NodeId node : batch.nodes) {
    batch.offsets.push_back(batch.offsets.back() + features_.offsets[node + 1] -
                            features_.offsets[node]);
  }
  for (Indices* array : {&batch.rows, &batch.columns, &batch.positions}) {
    array->resize(batch.offsets.back());
  }
  for (size_t row = 0; row < batch.nodes.size(); ++row) {
    int64_t position = features_.offsets[batch.nodes[row]];
    for (int64_t entry = batch.offsets[row]; entry < batch.offsets[row + 1]; ++entry, ++position) {
      batch.rows[entry] = static_cast<int64_t>(row);
      batch.columns[entry] = features_.columns[position];
      batch.positions[entry] = position;
    }
  }
}

// The columns must be drawn anew. Taken in turn, each would be seen just when its entries have
// pushed it furthest up, and on a dense graph that bias ruins the encoder.
void BatchPlanner::AddZeros(Random& random, Batch& batch) {
  for (const Draw& draw : StratifiedSample(features_.num_nodes(), recipe_.sampled_zeros, random)) {
    slots_[draw.index] = static_cast<int32_t>(batch.zeros.size());
    batch.zeros.push_back(static_cast<int64_t>(draw.index));
    batch.zero_weights.push_back(static_cast<float>(draw.stands_for));
  }
  Indices columns(batch.columns.begin(),
                  batch.columns.begin() + batch.offsets[batch.weights.size()]);
  for (size_t entry = 0; entry < columns.size(); ++entry) {
    if (const int32_t slot = slots_[columns[entry]]; slot >= 0) {
      batch.not_zeros.push_back(batch.rows[entry] * std::ssize(batch.zeros) + slot);
    }
  }
  for (const int64_t column : batch.zeros) slots_[column] = -1;
  columns.insert(columns.end(), batch.zeros.begin(), batch.zeros.end());
  batch.scored = GroupByColumn(columns);
}

// A counting sort over only the columns that occur.
ByColumn BatchPlanner::GroupByColumn(std::span<const int64_t> columns) {
  ByColumn result{.offsets = {0}, .entries = Indices(columns.size())};
  for (const int64_t column : columns) {
    if (slots_[column] < 0) {
      slots_[column] = static_cast<int32_t>(result.columns.size());
      result.columns.push_back(column);
      result.offsets.push_back(0);
    }
    ++result.offsets[slots_[column] + 1];
  }
  std::partial_sum(result.offsets.begin(), result.offsets.end(), result.offsets.begin());
  Indices next = result.offsets;
  for (size_t entry = 0; entry < columns.size(); ++entry) {
    result.entries[next[slots_[columns[entry]]]++] = static_cast<int64_t>(entry);
  }
  for (const int64_t column : result.columns) slots_[column] = -1;
  return result;
}

}  // namespace fairseed::embedding
