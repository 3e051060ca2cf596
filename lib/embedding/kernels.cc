#include "lib/embedding/kernels.h"

#include <algorithm>
#include <cmath>
#include <vector>

// Highway includes this file once for each instruction set.
// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lib/embedding/kernels.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"
#include "hwy/cache_control.h"
#include "hwy/contrib/math/math-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace fairseed::embedding::HWY_NAMESPACE {  // NOLINT(readability-identifier-naming)
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
using Vector = hn::Vec<Floats>;
constexpr Floats kFloats;
constexpr size_t kLanes = hn::MaxLanes(kFloats);
constexpr size_t kFloatsPerCacheLine = 16;

HWY_INLINE Vector All(double value) { return hn::Set(kFloats, static_cast<float>(value)); }

// The lanes at one place of an array. Those past its end read as zero, and are not written.
template <bool kWhole>
struct Lanes {
  size_t first;
  size_t count;

  HWY_INLINE Vector Load(const float* array) const {
    return kWhole ? hn::LoadU(kFloats, array + first) : hn::LoadN(kFloats, array + first, count);
  }
  HWY_INLINE void Store(Vector value, float* array) const {
    kWhole ? hn::StoreU(value, kFloats, array + first)
           : hn::StoreN(value, kFloats, array + first, count);
  }
};

template <typename Body>
HWY_INLINE void ForLanes(size_t first, size_t end, const Body& body) {
  for (; first + kLanes <= end; first += kLanes) body(Lanes<true>{first, kLanes});
  if (first < end) body(Lanes<false>{first, end - first});
}

// Rows lie far apart, and waiting for them would take most of the time.
HWY_INLINE void PrefetchRow(const float* row, size_t width) {
  for (size_t i = 0; i < width; i += kFloatsPerCacheLine) hwy::Prefetch(row + i);
}

// One row of a sparse product, with eight vectors of it at a time in registers.
template <typename Index>
HWY_INLINE void SumRows(const Index* indices, const float* coefficients, size_t count,
                        const float* dense, size_t width, float* out) {
  constexpr size_t kVectors = 8;
  size_t first = 0;
  for (; first + kVectors * kLanes <= width; first += kVectors * kLanes) {
    Vector sums[kVectors];
    HWY_UNROLL(8)
    for (Vector& sum : sums) sum = hn::Zero(kFloats);
    for (size_t e = 0; e < count; ++e) {
      const Vector coefficient = hn::Set(kFloats, coefficients[e]);
      const float* row = dense + indices[e] * width + first;
      HWY_UNROLL(8)
      for (size_t v = 0; v < kVectors; ++v)
        sums[v] = hn::MulAdd(coefficient, hn::LoadU(kFloats, row + v * kLanes), sums[v]);
    }
    HWY_UNROLL(8)
    for (size_t v = 0; v < kVectors; ++v) hn::StoreU(sums[v], kFloats, out + first + v * kLanes);
  }
  ForLanes(first, width, [&](auto at) HWY_ATTR {
    Vector sum = hn::Zero(kFloats);
    for (size_t e = 0; e < count; ++e)
      sum = hn::MulAdd(hn::Set(kFloats, coefficients[e]), at.Load(dense + indices[e] * width), sum);
    at.Store(sum, out);
  });
}

void Multiply(std::span<const ArcId> offsets, const NodeId* indices, const float* coefficients,
              const float* dense, size_t width, float* out) {
  for (size_t i = 0; i + 1 < offsets.size(); ++i) {
    SumRows(indices + offsets[i], coefficients + offsets[i], offsets[i + 1] - offsets[i], dense,
            width, out + i * width);
  }
}

void Dots(const int64_t* rows, const int64_t* columns, const float* left, const float* right,
          size_t width, std::span<float> out) {
  constexpr size_t kAhead = 2;
  for (size_t e = 0; e < out.size(); ++e) {
    if (e + kAhead < out.size()) PrefetchRow(right + columns[e + kAhead] * width, width);
    const float* a = left + rows[e] * width;
    const float* b = right + columns[e] * width;
    Vector sum = hn::Zero(kFloats);
    Vector other = hn::Zero(kFloats);  // Two sums in turn, so that neither waits for its last term.
    ForLanes(0, width, [&](auto at) HWY_ATTR {
      const Vector next = hn::MulAdd(at.Load(a), at.Load(b), sum);
      sum = other;
      other = next;
    });
    out[e] = hn::ReduceSum(kFloats, hn::Add(sum, other));
  }
}

void Tanh(std::span<float> values) {
  ForLanes(0, values.size(), [&](auto at) HWY_ATTR {
    const Vector value = at.Load(values.data());
    // A run that has diverged must not look finite.
    at.Store(hn::IfThenElse(hn::IsNaN(value), value, hn::Tanh(kFloats, value)), values.data());
  });
}

// exp(-|logit|), which cannot overflow. It stays above the subnormal numbers, which are slow.
HWY_INLINE Vector Tail(Vector logit) {
  return hn::Exp(kFloats, hn::Neg(hn::Min(All(30), hn::Abs(logit))));
}

HWY_INLINE Vector Sigmoid(Vector logit, Vector tail) {
  return hn::Div(hn::IfNegativeThenElse(logit, tail, All(1)), hn::Add(All(1), tail));
}

float Fit(ReconstructionLoss loss, std::span<float> logits, const float* targets,
          const float* weights) {
  Vector sum = hn::Zero(kFloats);
  ForLanes(0, logits.size(), [&](auto at) HWY_ATTR {
    const Vector logit = at.Load(logits.data());
    const Vector target = targets == nullptr ? hn::Zero(kFloats) : at.Load(targets);
    const Vector weight = at.Load(weights);
    const Vector tail = Tail(logit);
    const Vector output = Sigmoid(logit, tail);
    const Vector error = hn::Sub(output, target);
    Vector slope = hn::Mul(weight, error);
    if (loss == ReconstructionLoss::kSquaredError) {
      sum = hn::MulAdd(slope, error, sum);
      slope = hn::Mul(hn::Add(slope, slope), hn::NegMulAdd(output, output, output));
    } else {
      const Vector softplus = hn::Add(hn::ZeroIfNegative(logit), hn::Log1p(kFloats, tail));
      sum = hn::MulAdd(weight, hn::NegMulAdd(target, logit, softplus), sum);
    }
    at.Store(slope, logits.data());
  });
  return hn::ReduceSum(kFloats, sum);
}

HWY_INLINE Vector WithPenalties(Vector gradient, Vector weight, Vector l1, Vector twice_l2) {
  const Vector pull = hn::IfThenZeroElse(hn::Eq(weight, All(0)), hn::CopySignToAbs(l1, weight));
  return hn::MulAdd(twice_l2, weight, hn::Add(gradient, pull));
}

HWY_INLINE Vector Toward(Vector from, Vector to, Vector share) {
  return hn::MulAdd(share, hn::Sub(to, from), from);
}

void Dense(const AdamStep& step, int64_t count, const float* gradient, std::span<float> weights,
           float* momentum, float* mean_squares) {
  const double correction = std::sqrt(1 - std::pow(step.beta2, count));
  const Vector rate = All(step.rate * correction / (1 - std::pow(step.beta1, count)));
  const Vector epsilon = All(AdamStep::kEpsilon * correction);
  const Vector l1 = All(step.l1);
  const Vector twice_l2 = All(2 * step.l2);
  const Vector first_share = All(1 - step.beta1);
  const Vector second_share = All(1 - step.beta2);
  ForLanes(0, weights.size(), [&](auto at) HWY_ATTR {
    const Vector weight = at.Load(weights.data());
    const Vector slope = WithPenalties(at.Load(gradient), weight, l1, twice_l2);
    const Vector mean = Toward(at.Load(momentum), slope, first_share);
    const Vector square = Toward(at.Load(mean_squares), hn::Mul(slope, slope), second_share);
    at.Store(mean, momentum);
    at.Store(square, mean_squares);
    at.Store(hn::NegMulAdd(rate, hn::Div(mean, hn::Add(hn::Sqrt(square), epsilon)), weight),
             weights.data());
  });
}

void RowWise(const RowAdamArrays& arrays, const AdamStep& step) {
  const size_t width = arrays.width;
  const auto beta1 = static_cast<float>(step.beta1);
  const auto beta2 = static_cast<float>(step.beta2);
  const Vector l1 = All(step.l1);
  const Vector twice_l2 = All(2 * step.l2);
  const Vector first_share = All(1 - step.beta1);
  std::vector<float> buffer(width);
  float* gradient = buffer.data();
  for (size_t i = 0; i < arrays.rows.size(); ++i) {
    const int64_t row = arrays.rows[i];
    const int64_t next = arrays.rows[std::min(i + 1, arrays.rows.size() - 1)];
    float* weights = arrays.weights + row * width;
    float* momentum = arrays.momentum + row * width;
    const int64_t first = arrays.offsets[i];
    SumRows(arrays.sources + first, arrays.coefficients + first, arrays.offsets[i + 1] - first,
            arrays.dense, width, gradient);
    Vector squares = hn::Zero(kFloats);
    ForLanes(0, width, [&](auto at) HWY_ATTR {
      hwy::Prefetch(arrays.weights + next * width + at.first);
      const Vector slope = WithPenalties(at.Load(gradient), at.Load(weights), l1, twice_l2);
      squares = hn::MulAdd(slope, slope, squares);
      at.Store(slope, gradient);
    });
    const float steps = arrays.steps[row] += 1;
    float& mean_square = arrays.mean_squares[row];
    mean_square = beta2 * mean_square + (1 - beta2) * hn::ReduceSum(kFloats, squares) / width;
    const double size = std::sqrt(mean_square / (1 - std::pow(beta2, steps))) + AdamStep::kEpsilon;
    const Vector rate = All(step.rate / (1 - std::pow(beta1, steps)) / size);
    ForLanes(0, width, [&](auto at) HWY_ATTR {
      hwy::Prefetch(arrays.momentum + next * width + at.first);
      const Vector mean = Toward(at.Load(momentum), at.Load(gradient), first_share);
      at.Store(mean, momentum);
      at.Store(hn::NegMulAdd(rate, mean, at.Load(weights)), weights);
    });
  }
}

void SkipGram(std::span<float* const> inputs, std::span<float* const, kNegatives + 1> given,
              size_t width, float rate) {
  constexpr size_t kOutputs = kNegatives + 1;
  float* outputs[kOutputs];
  float labels[kOutputs] = {1};
  float rates[kOutputs];
  for (size_t o = 0; o < kOutputs; ++o) {
    outputs[o] = given[o];
    rates[o] = o > 0 && given[o] == given[0] ? 0 : rate;
  }
  for (float* input : inputs) {
    Vector sums[kOutputs];
    HWY_UNROLL(6)
    for (Vector& sum : sums) sum = hn::Zero(kFloats);
    ForLanes(0, width, [&](auto at) HWY_ATTR {
      const Vector value = at.Load(input);
      HWY_UNROLL(6)
      for (size_t o = 0; o < kOutputs; ++o)
        sums[o] = hn::MulAdd(value, at.Load(outputs[o]), sums[o]);
    });
    Vector slopes[kOutputs];
    HWY_UNROLL(6)
    for (size_t o = 0; o < kOutputs; ++o) {
      const float logit = hn::ReduceSum(kFloats, sums[o]);
      slopes[o] = hn::Set(kFloats, rates[o] * (labels[o] - 1 / (1 + std::exp(-logit))));
    }
    ForLanes(0, width, [&](auto at) HWY_ATTR {
      const Vector value = at.Load(input);
      Vector moved = value;
      HWY_UNROLL(6)
      for (size_t o = 0; o < kOutputs; ++o) {
        const Vector output = at.Load(outputs[o]);
        moved = hn::MulAdd(slopes[o], output, moved);
        at.Store(hn::MulAdd(slopes[o], value, output), outputs[o]);
      }
      at.Store(moved, input);
    });
  }
}

}  // namespace
}  // namespace fairseed::embedding::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fairseed::embedding {

HWY_EXPORT(Multiply);
HWY_EXPORT(Dots);
HWY_EXPORT(Tanh);
HWY_EXPORT(Fit);
HWY_EXPORT(Dense);
HWY_EXPORT(RowWise);
HWY_EXPORT(SkipGram);

void MultiplyRows(std::span<const ArcId> offsets, const NodeId* indices, const float* coefficients,
                  const float* dense, size_t width, float* out) {
  HWY_DYNAMIC_DISPATCH(Multiply)(offsets, indices, coefficients, dense, width, out);
}

void DotRows(const int64_t* rows, const int64_t* columns, const float* left, const float* right,
             size_t width, std::span<float> out) {
  HWY_DYNAMIC_DISPATCH(Dots)(rows, columns, left, right, width, out);
}

void TanhInPlace(std::span<float> values) { HWY_DYNAMIC_DISPATCH(Tanh)(values); }

float FitInPlace(ReconstructionLoss loss, std::span<float> logits, const float* targets,
                 const float* weights) {
  return HWY_DYNAMIC_DISPATCH(Fit)(loss, logits, targets, weights);
}

void DenseAdam(const AdamStep& step, int64_t count, const float* gradient, std::span<float> weights,
               float* momentum, float* mean_squares) {
  HWY_DYNAMIC_DISPATCH(Dense)(step, count, gradient, weights, momentum, mean_squares);
}

void RowAdam(const RowAdamArrays& arrays, const AdamStep& step) {
  HWY_DYNAMIC_DISPATCH(RowWise)(arrays, step);
}

void SkipGramSteps(std::span<float* const> inputs, std::span<float* const, kNegatives + 1> outputs,
                   size_t width, float rate) {
  HWY_DYNAMIC_DISPATCH(SkipGram)(inputs, outputs, width, rate);
}

}  // namespace fairseed::embedding
#endif  // HWY_ONCE
