#include "lib/embedding/autoencoder/sparse_ends.h"

#include <ATen/TensorOperators.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/repeat_interleave.h>
#include <ATen/ops/sigmoid_backward.h>
#include <ATen/ops/softplus.h>

#include <algorithm>
#include <cmath>
#include <optional>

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

}  // namespace

Entries::Entries(const Batch& of, const Tensor& all_columns)
    : batch(of),
      offsets(Upload(batch.offsets, all_columns.device())),
      rows(at::repeat_interleave(offsets.diff(),
                                 /*output_size=*/std::optional(batch.offsets.back()))),
      positions(at::arange(rows.numel(), rows.options())
                    .add_(Upload(batch.shifts, rows.device()).index_select(0, rows))),
      columns(all_columns.index_select(0, positions).to(at::kLong)) {}

InputLayer::InputLayer(const Features& features, int64_t width, uint64_t key, at::Device device,
                       const std::stop_token& stop)
    : weights(Uniform(features.num_columns, width, kInputDeviation, key, device, stop)),
      inputs_(Upload(features.inputs, device)) {}

Tensor InputLayer::Forward(const Entries& entries, Rows rows) const {
  const Rows own = entries.Within(rows);
  return SparseProduct(entries.OffsetsOf(rows), own.Of(entries.columns),
                       inputs_.index_select(0, own.Of(entries.positions)), weights.weights());
}

RowGradient InputLayer::Backward(const Entries& entries, const Tensor& gradient) const {
  const ByColumn read = GroupByColumn(entries.columns, entries.batch.columns_read);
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

std::vector<Rows> SplitBlocks(const Batch& batch, int64_t size, at::Device device) {
  const int64_t rows = std::ssize(batch.weights);
  const int64_t stride = UsesHostKernels(device) ? batch.block_rows : rows;
  std::vector<Rows> parts;
  for (int64_t first = 0; first < rows; first += stride) {
    for (const Rows part : SplitRows(std::min(stride, rows - first), size, device))
      parts.push_back({first + part.begin, first + part.end});
  }
  return parts;
}

Reconstruction::Reconstruction(const OutputLayer& layer, const Entries& entries,
                               std::vector<Rows> parts)
    : layer_(layer), entries_(entries), parts_(std::move(parts)), sums_(parts_.size()) {
  const Batch& batch = entries.batch;
  const at::Device device = entries.rows.device();
  row_weights_ = Upload(batch.weights, device) / layer.divisor;
  zeros_ = Upload(batch.zeros, device);
  zero_weights_ = Upload(batch.zero_weights, device);
  not_zeros_ = Upload(batch.not_zeros, device);

  const int64_t rows = std::ssize(batch.weights);
  const int64_t dense_rows = rows + zeros_.numel();
  const Rows own = entries.Within({0, rows});
  scored_ = GroupByColumn(at::cat({own.Of(entries.columns), zeros_}), batch.columns_scored);
  sources_ = at::cat({own.Of(entries.rows), at::arange(rows, dense_rows, zeros_.options())})
                 .index_select(0, scored_.entries);
  slopes_ = row_weights_.new_ones(sources_.sizes());
  for_weights_ = row_weights_.new_empty({dense_rows, layer.weights.weights().size(1)});
  for_biases_ = row_weights_.new_ones({dense_rows, 1});
}

Rows Reconstruction::SamplesOf(Rows rows) const {
  const int64_t block_rows = entries_.batch.block_rows;
  const int64_t draws = zero_weights_.numel();
  return {rows.begin / block_rows * draws, ((rows.end - 1) / block_rows + 1) * draws};
}

Tensor Reconstruction::CellWeights(Rows rows) const {
  const Indices& cells = entries_.batch.not_zeros;
  const int64_t draws = zero_weights_.numel();
  const auto first_of = [&](int64_t row) {
    return std::ranges::partition_point(cells, [&](int64_t cell) { return cell < row * draws; }) -
           cells.begin();
  };
  const Tensor weights = rows.Of(row_weights_).outer(zero_weights_);
  const Rows own{first_of(rows.begin), first_of(rows.end)};
  weights.view(-1).index_fill_(0, own.Of(not_zeros_) - rows.begin * draws, 0);
  return weights;
}

Tensor Reconstruction::Score(size_t part, const Tensor& hidden) {
  const Rows rows = parts_[part];
  const Rows own = entries_.Within(rows);
  const Tensor offsets = entries_.OffsetsOf(rows);
  const Tensor columns = own.Of(entries_.columns);
  const Tensor& weights = layer_.weights.weights();
  const Tensor biases = layer_.biases.weights().flatten();

  // Every entry of the rows.
  const Tensor targets = layer_.targets.index_select(0, own.Of(entries_.positions));
  const Fit observed = FitLogits(
      layer_.loss,
      SampledProduct(offsets, own.Of(entries_.rows) - rows.begin, columns, hidden, weights)
          .add_(biases.index_select(0, columns)),
      targets,
      row_weights_.index_select(0, own.Of(entries_.rows)) *
          (targets.sign() * (layer_.observed_weight - 1) + 1));

  // Their zeros in the sampled columns, as a dense matrix for each block. Rows of no weight make
  // the last block as long as the others.
  const Tensor zeros = SamplesOf(rows).Of(zeros_);
  const int64_t blocks = zeros.numel() / zero_weights_.numel();
  const int64_t padding = blocks == 1 ? 0 : blocks * entries_.batch.block_rows - hidden.size(0);
  const auto by_block = [&](const Tensor& matrix) {
    return (padding == 0 ? matrix : at::constant_pad_nd(matrix, {0, 0, 0, padding}))
        .view({blocks, -1, matrix.size(1)});
  };
  const Tensor inputs = by_block(hidden);
  const Tensor sampled = weights.index_select(0, zeros).view({blocks, -1, weights.size(1)});
  const Fit absent =
      FitLogits(layer_.loss,
                biases.index_select(0, zeros).view({blocks, 1, -1}).baddbmm(inputs, sampled.mT()),
                {}, by_block(CellWeights(rows)));

  own.Of(slopes_).copy_(observed.slopes);
  rows.Of(for_weights_).copy_(hidden);
  sums_[part] = {observed.loss + absent.loss, absent.slopes.mT().bmm(inputs).flatten(0, 1),
                 absent.slopes.sum(1).view({-1, 1})};
  return SparseProduct(offsets, columns, observed.slopes, weights)
      .add_(absent.slopes.bmm(sampled).flatten(0, 1).slice(0, 0, hidden.size(0)));
}

Tensor Reconstruction::Finish() {
  const Tensor weights = for_weights_.slice(0, parts_.back().end).zero_();
  const Tensor biases = for_biases_.slice(0, parts_.back().end).zero_();
  const Tensor loss = weights.new_zeros({});
  for (size_t part = 0; part < parts_.size(); ++part) {
    const Rows samples = SamplesOf(parts_[part]);
    loss.add_(sums_[part].loss);
    samples.Of(weights).add_(sums_[part].weights);
    samples.Of(biases).add_(sums_[part].biases);
  }
  return loss;
}

std::pair<RowGradient, RowGradient> Reconstruction::Gradients() const {
  const RowGradient weights{.rows = scored_.columns,
                            .offsets = scored_.offsets,
                            .sources = sources_,
                            .coefficients = slopes_.index_select(0, scored_.entries),
                            .dense = for_weights_};
  RowGradient biases = weights;
  biases.dense = for_biases_;
  return {weights, biases};
}

}  // namespace fairseed::embedding
