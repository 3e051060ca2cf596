#include "lib/embedding/autoencoder/row_table.h"

#include <ATen/TensorOperators.h>
#include <ATen/ops/_embedding_bag_per_sample_weights_backward.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/embedding_bag.h>
#include <ATen/ops/pow.h>
#include <ATen/ops/searchsorted.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>

namespace fairseed::embedding {
namespace {

constexpr int64_t kSumMode = 0;

// A radix sort, as LibTorch's sort would take a third of a small step's time.
ByColumn GroupOnHost(const Tensor& columns, int64_t distinct) {
  constexpr int kDigitBits = 11;
  const std::span<const int64_t> given(columns.data_ptr<int64_t>(), columns.numel());
  std::vector<uint64_t> keys(given.size());  // The column in the upper half, and then the entry.
  for (size_t entry = 0; entry < keys.size(); ++entry) keys[entry] = given[entry] << 32 | entry;
  std::vector<uint64_t> sorted(keys.size());
  for (int64_t shift = 32, rest = std::ranges::max(given); rest > 0;
       shift += kDigitBits, rest >>= kDigitBits) {
    const auto digit = [&](uint64_t key) { return (key >> shift) % (1 << kDigitBits); };
    std::array<size_t, (1 << kDigitBits) + 1> starts{};
    for (const uint64_t key : keys) ++starts[digit(key) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (const uint64_t key : keys) sorted[starts[digit(key)]++] = key;
    keys.swap(sorted);
  }

  ByColumn result{columns.new_empty({distinct}), columns.new_empty({distinct + 1}),
                  columns.new_empty({columns.numel()})};
  auto* const found = result.columns.data_ptr<int64_t>();
  auto* const offsets = result.offsets.data_ptr<int64_t>();
  auto* const entries = result.entries.data_ptr<int64_t>();
  int64_t count = 0;
  for (int64_t i = 0; i < std::ssize(keys); ++i) {
    entries[i] = static_cast<uint32_t>(keys[i]);
    if (i > 0 && keys[i] >> 32 == keys[i - 1] >> 32) continue;
    TORCH_CHECK(count < distinct);
    found[count] = static_cast<int64_t>(keys[i] >> 32);
    offsets[count++] = i;
  }
  TORCH_CHECK(count == distinct);
  offsets[count] = std::ssize(keys);
  return result;
}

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

ByColumn GroupByColumn(const Tensor& columns, int64_t distinct) {
  if (distinct == 0) return {columns, columns.new_zeros({1}), columns};
  if (UsesHostKernels(columns.device())) return GroupOnHost(columns, distinct);
  const auto [sorted, entries] = columns.sort(/*stable=*/true, /*dim=*/0, /*descending=*/false);
  const Tensor ranks = sorted.diff(1, 0, /*prepend=*/sorted.slice(0, 0, 1)).ne(0).cumsum(0);
  const Tensor offsets = at::searchsorted(ranks, at::arange(distinct + 1, ranks.options()));
  return {sorted.index_select(0, offsets.slice(0, 0, distinct)), offsets, entries};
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
