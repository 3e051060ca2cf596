#include "lib/embedding/autoencoder/row_table.h"

#include <ATen/TensorOperators.h>
#include <ATen/ops/_embedding_bag_per_sample_weights_backward.h>
#include <ATen/ops/embedding_bag.h>
#include <ATen/ops/pow.h>

#include <tuple>
#include <utility>

namespace fairseed::embedding {
namespace {

constexpr int64_t kSumMode = 0;

}  // namespace

Tensor SparseProduct(const Tensor& offsets, const Tensor& indices, const Tensor& coefficients,
                     const Tensor& dense) {
  return std::get<0>(at::embedding_bag(dense, indices, offsets, /*scale_grad_by_freq=*/false,
                                       kSumMode, /*sparse=*/false, coefficients,
                                       /*include_last_offset=*/true));
}

// This is the derivative of an embedding bag by its coefficients, for which LibTorch has a GPU
// kernel that gathers no rows.
Tensor SampledProduct(const Tensor& offsets, const Tensor& rows, const Tensor& columns,
                      const Tensor& left, const Tensor& right) {
  if (columns.numel() == 0) return left.new_empty({0});
  if (!UsesHostKernels(left.device())) {
    return at::_embedding_bag_per_sample_weights_backward(left, right, columns, offsets, rows,
                                                          kSumMode);
  }
  Tensor products = left.new_empty({columns.numel()});
  DotRows(rows.data_ptr<int64_t>(), columns.data_ptr<int64_t>(), Floats(left).data(),
          Floats(right).data(), left.size(1), Floats(products));
  return products;
}

RowTable::RowTable(Tensor weights)
    : weights_(std::move(weights)),
      momentum_(Table(weights_.size(0), weights_.size(1), weights_.device()).zero_()),
      mean_squares_(weights_.new_zeros({weights_.size(0), 1})),
      steps_(weights_.new_zeros({weights_.size(0), 1})) {}

void RowTable::AppendState(std::vector<Tensor>& state) const {
  state.insert(state.end(), {weights_, momentum_, mean_squares_, steps_});
}

void RowTable::Step(const RowGradient& gradient, const AdamStep& step) {
  if (gradient.rows.numel() == 0) return;
  if (!UsesHostKernels(weights_.device())) return StepWithOperators(gradient, step);
  const Tensor dense = gradient.dense.contiguous();
  RowAdam({.width = static_cast<size_t>(weights_.size(1)),
           .weights = weights_.data_ptr<float>(),
           .momentum = momentum_.data_ptr<float>(),
           .mean_squares = mean_squares_.data_ptr<float>(),
           .steps = steps_.data_ptr<float>(),
           .rows = {gradient.rows.data_ptr<int64_t>(), static_cast<size_t>(gradient.rows.numel())},
           .offsets = gradient.offsets.data_ptr<int64_t>(),
           .sources = gradient.sources.data_ptr<int64_t>(),
           .coefficients = gradient.coefficients.data_ptr<float>(),
           .dense = dense.data_ptr<float>()},
          step);
}

void RowTable::StepWithOperators(const RowGradient& gradient, const AdamStep& step) {
  const Tensor& rows = gradient.rows;
  const Tensor weights = weights_.index_select(0, rows);
  const Tensor sum =
      SparseProduct(gradient.offsets, gradient.sources, gradient.coefficients, gradient.dense);
  if (step.l1 > 0) sum.add_(weights.sign(), step.l1);
  if (step.l2 > 0) sum.add_(weights, 2 * step.l2);
  const Tensor steps = steps_.index_select(0, rows) + 1;
  const Tensor momentum = momentum_.index_select(0, rows).lerp_(sum, 1 - step.beta1);
  const Tensor mean_squares =
      mean_squares_.index_select(0, rows).lerp_(sum.square().mean(1, true), 1 - step.beta2);
  const Tensor size = (mean_squares / (1 - at::pow(step.beta2, steps))).sqrt() + AdamStep::kEpsilon;
  weights.addcdiv_(momentum, size * (1 - at::pow(step.beta1, steps)), -step.rate);
  weights_.index_copy_(0, rows, weights);
  momentum_.index_copy_(0, rows, momentum);
  mean_squares_.index_copy_(0, rows, mean_squares);
  steps_.index_copy_(0, rows, steps);
}

}  // namespace fairseed::embedding
