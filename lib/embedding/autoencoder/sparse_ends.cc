#include "lib/embedding/autoencoder/sparse_ends.h"

#include <ATen/TensorOperators.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/sigmoid_backward.h>
#include <ATen/ops/softplus.h>

#include <algorithm>
#include <cmath>

namespace fairseed::embedding {
namespace {

constexpr double kInputDeviation = 0.3;
constexpr double kOutputDeviation = 0.01;

struct Fit {
  Tensor loss;    // The weighted sum.
  Tensor slopes;  // Its derivative by each logit.
};

// Undefined `targets` are all zero. It uses up the logits.
Fit FitLogits(ReconstructionLoss loss, const Tensor& logits, const Tensor& targets,
              const Tensor& weights) {
  if (UsesHostKernels(logits.device())) {
    const float sum =
        FitInPlace(loss, Floats(logits), targets.defined() ? Floats(targets).data() : nullptr,
                   Floats(weights).data());
    return {logits.new_full({}, sum), logits};
  }
  const Tensor outputs = logits.sigmoid();
  const Tensor errors = targets.defined() ? outputs - targets : outputs;
  const Tensor weighted = weights * errors;
  if (loss == ReconstructionLoss::kSquaredError) {
    return {weighted.flatten().dot(errors.flatten()),
            at::sigmoid_backward(weighted, outputs).mul_(2)};
  }
  const Tensor losses = at::softplus(logits);
  if (targets.defined()) losses.addcmul_(targets, logits, -1);
  return {weights.flatten().dot(losses.flatten()), weighted};
}

// The best logit for each column before anything is known of the row.
Tensor PriorLogits(const Features& features, double observed_weight, at::Device device) {
  std::vector<double> ones(features.num_columns, 0.5);
  std::vector<double> zeros(features.num_columns, 0.5 + features.num_nodes());
  for (size_t entry = 0; entry < features.columns.size(); ++entry) {
    const double target = features.targets[entry];
    if (target == 0) continue;
    ones[features.columns[entry]] += observed_weight * target;
    zeros[features.columns[entry]] += observed_weight * (1 - target) - 1;
  }
  std::vector<float> logits(features.num_columns);
  for (size_t column = 0; column < logits.size(); ++column) {
    logits[column] = static_cast<float>(std::log(ones[column] / zeros[column]));
  }
  return Upload(logits, device).clone().view({-1, 1});
}

// A part of the columns of a ByColumn, on the device.
struct ColumnPart {
  ColumnPart(const ByColumn& all, Rows part, at::Device device)
      : columns(part.Of(Upload(all.columns, device))),
        offsets(Upload(all.offsets, device).slice(0, part.begin, part.end + 1) -
                all.offsets[part.begin]),
        entries(
            Upload(all.entries, device).slice(0, all.offsets[part.begin], all.offsets[part.end])) {}

  Tensor columns;
  Tensor offsets;
  Tensor entries;
};

}  // namespace

Entries::Entries(const Batch& of, at::Device device)
    : batch(of),
      offsets(Upload(batch.offsets, device)),
      rows(Upload(batch.rows, device)),
      columns(Upload(batch.columns, device)),
      positions(Upload(batch.positions, device)) {}

InputLayer::InputLayer(const Features& features, int64_t width, uint64_t key, at::Device device,
                       const std::stop_token& stop)
    : weights(Uniform(features.num_columns, width, kInputDeviation, key, device, stop)),
      inputs_(Upload(features.inputs, device)) {}

Tensor InputLayer::Forward(const Entries& entries, Rows rows) const {
  const Rows own = entries.Within(rows);
  return SparseProduct(entries.OffsetsOf(rows), own.Of(entries.columns),
                       inputs_.index_select(0, own.Of(entries.positions)), weights.weights());
}

RowGradient InputLayer::Backward(const Entries& entries, const Tensor& gradient, Rows part) const {
  const ColumnPart read(entries.batch.read, part, gradient.device());
  return {.rows = read.columns,
          .offsets = read.offsets,
          .sources = entries.rows.index_select(0, read.entries),
          .coefficients = inputs_.index_select(0, entries.positions.index_select(0, read.entries)),
          .dense = gradient};
}

OutputLayer::OutputLayer(const Features& features, const Recipe& recipe, uint64_t key,
                         at::Device device, const std::stop_token& stop)
    : weights(Uniform(features.num_columns, recipe.hidden_layers.front(), kOutputDeviation, key,
                      device, stop)),
      biases(PriorLogits(features, recipe.observed_weight, device)),
      targets(Upload(features.targets, device)),
      loss(recipe.loss),
      observed_weight(recipe.observed_weight) {
  for (const double target : features.targets) divisor += observed_weight * target * target;
  divisor /= static_cast<double>(features.num_nodes());
}

Reconstruction::Reconstruction(const OutputLayer& layer, const Entries& entries,
                               std::vector<Rows> parts)
    : layer_(layer), entries_(entries), parts_(std::move(parts)), sums_(parts_.size()) {
  const Batch& batch = entries.batch;
  const at::Device device = entries.rows.device();
  const Tensor zeros = Upload(batch.zeros, device);
  row_weights_ = Upload(batch.weights, device) / layer.divisor;
  sampled_weights_ = layer.weights.weights().index_select(0, zeros);
  sampled_biases_ = layer.biases.weights().flatten().index_select(0, zeros);
  cell_weights_ = row_weights_.outer(Upload(batch.zero_weights, device));
  cell_weights_.view(-1).index_fill_(0, Upload(batch.not_zeros, device), 0);

  const int64_t rows = std::ssize(batch.weights);
  sources_ = at::cat({entries.Within({0, rows}).Of(entries.rows),
                      at::arange(rows, rows + zeros.numel(), zeros.options())});
  slopes_ = row_weights_.new_ones(sources_.sizes());
  for_weights_ = row_weights_.new_empty({rows + zeros.numel(), sampled_weights_.size(1)});
  for_biases_ = row_weights_.new_ones({rows + zeros.numel(), 1});
}

Tensor Reconstruction::Score(size_t part, const Tensor& hidden) {
  const Rows rows = parts_[part];
  const Rows own = entries_.Within(rows);
  const Tensor offsets = entries_.OffsetsOf(rows);
  const Tensor columns = own.Of(entries_.columns);
  const Tensor& weights = layer_.weights.weights();

  // Every entry of the rows.
  const Tensor targets = layer_.targets.index_select(0, own.Of(entries_.positions));
  const Fit observed = FitLogits(
      layer_.loss,
      SampledProduct(offsets, own.Of(entries_.rows) - rows.begin, columns, hidden, weights)
          .add_(layer_.biases.weights().flatten().index_select(0, columns)),
      targets,
      row_weights_.index_select(0, own.Of(entries_.rows)) *
          (targets.sign() * (layer_.observed_weight - 1) + 1));

  // Their zeros in the sampled columns, as one dense block.
  const Fit absent = FitLogits(layer_.loss, sampled_biases_.addmm(hidden, sampled_weights_.t()), {},
                               rows.Of(cell_weights_));

  own.Of(slopes_).copy_(observed.slopes);
  rows.Of(for_weights_).copy_(hidden);
  sums_[part] = {observed.loss + absent.loss, absent.slopes.t().mm(hidden), absent.slopes.sum(0)};
  return SparseProduct(offsets, columns, observed.slopes, weights)
      .addmm_(absent.slopes, sampled_weights_);
}

Tensor Reconstruction::Finish() {
  Sums& all = sums_.front();
  for (const Sums& part : std::span(sums_).subspan(1)) {
    all.loss.add_(part.loss);
    all.weights.add_(part.weights);
    all.biases.add_(part.biases);
  }
  for_weights_.slice(0, parts_.back().end).copy_(all.weights);
  for_biases_.view(-1).slice(0, parts_.back().end).copy_(all.biases);
  return all.loss;
}

std::pair<RowGradient, RowGradient> Reconstruction::Gradients(Rows part) const {
  const ColumnPart scored(entries_.batch.scored, part, slopes_.device());
  const RowGradient weights{.rows = scored.columns,
                            .offsets = scored.offsets,
                            .sources = sources_.index_select(0, scored.entries),
                            .coefficients = slopes_.index_select(0, scored.entries),
                            .dense = for_weights_};
  RowGradient biases = weights;
  biases.dense = for_biases_;
  return {weights, biases};
}

}  // namespace fairseed::embedding
