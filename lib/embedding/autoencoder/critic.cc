#include "lib/embedding/autoencoder/critic.h"

#include <ATen/TensorOperators.h>
#include <ATen/core/grad_mode.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/eye.h>
#include <ATen/ops/leaky_relu.h>
#include <ATen/ops/leaky_relu_backward.h>
#include <ATen/ops/linalg_cholesky_ex.h>
#include <ATen/ops/linalg_solve_triangular.h>
#include <ATen/ops/linalg_vector_norm.h>

#include <algorithm>
#include <tuple>
#include <utility>

namespace fairseed::embedding {
namespace {

// The width, the ridge and the leak are empirical; `embedding_bench rice` measures their effect.
constexpr int64_t kWidth = 64;
constexpr double kRidge = 0.05;  // Whitening stretches no direction by more than 1 / sqrt(kRidge).
constexpr double kLeak = 0.2;    // The slope of the leaky ReLU below zero.
constexpr double kPenaltyWeight = 10;  // The lambda of WGAN-GP (Gulrajani et al. 2017).

// Gives each dimension mean 0 and variance 1.
Tensor Standardize(const Tensor& points, const Tensor& shares) {
  const Tensor centered = points - shares.matmul(points);
  return centered * (shares.matmul(centered.square()) + 1e-12).rsqrt();
}

// Gives standardized points nearly the identity for covariance. Otherwise the encoder would close
// any distance by shrinking the directions that tell the groups apart, which a probe undoes.
Tensor Whiten(const Tensor& scaled, const Tensor& shares) {
  const Tensor correlations = scaled.t().mm(scaled * shares.unsqueeze(1));
  const Tensor ridge = at::eye(scaled.size(1), scaled.options()) * kRidge;
  const Tensor factor = std::get<0>(at::linalg_cholesky_ex(correlations + ridge, /*upper=*/true));
  return at::linalg_solve_triangular(factor, scaled, /*upper=*/true, /*left=*/false);
}

// The sum over the heads of the area between two distribution functions of the points' lengths:
// that under the head's positive `weights`, and that under its negative ones.
Tensor RadialDistance(const Tensor& points, const Tensor& weights) {
  const auto [radii, order] =
      at::linalg_vector_norm(points, 2, 1).sort(/*stable=*/true, /*dim=*/0, /*descending=*/false);
  const Tensor heights = weights.index_select(0, order).cumsum(0).abs().sum(1);
  return radii.diff().dot(heights.slice(0, 0, -1));
}

// `values` times the leaky ReLU's slope, where its outputs were `outputs`.
Tensor TimesSlopes(const Tensor& values, const Tensor& outputs) {
  return at::leaky_relu_backward(values, outputs, kLeak, /*self_is_result=*/true);
}

}  // namespace

Critic::Critic(int64_t dimensions, int64_t heads, bool compares_radii, uint64_t key,
               at::Device device)
    : layers_(MakeLayers({dimensions, kWidth, kWidth, heads}, key, device)),
      compares_radii_(compares_radii) {}

Critic::Measure Critic::TrainAndMeasure(const Tensor& codes, const CriticSample& sample, int steps,
                                        int64_t rounds, double rate, bool with_gradient) {
  const at::NoGradGuard no_gradient;
  const at::Device device = codes.device();
  const Tensor rows = Upload(sample.rows, device);
  const Tensor sampled = codes.index_select(0, rows).requires_grad_(with_gradient);
  const auto [scaled, whitened] = [&] {
    const at::AutoGradMode mode(with_gradient);
    const Tensor shares = Upload(sample.shares, device);
    const Tensor standardized = Standardize(sampled, shares);
    return std::pair(standardized, Whiten(standardized, shares));
  }();
  const Tensor points = whitened.detach().contiguous();
  const Tensor between = points.index_select(0, Upload(sample.from, device))
                             .lerp_(points.index_select(0, Upload(sample.to, device)),
                                    Upload(sample.mix, device).unsqueeze(1))
                             .view({steps, -1, points.size(1)});
  const int64_t num_heads = layers_[2].weights.value().size(0);
  // With these weights, the outputs add up to the mean distance over the heads.
  const Tensor contrast = Upload(sample.contrast, device).view({-1, num_heads}) / num_heads;
  const Tensor loss_weights = -contrast;
  const Tensor own_heads = at::eye(num_heads, points.options())
                               .index_select(0, Upload(sample.heads, device))
                               .view({steps, -1, num_heads});

  const AdamStep adam{.rate = rate, .beta1 = 0.5, .beta2 = 0.9};
  for (int step = 0; step < steps; ++step) {
    const std::array<Tensor, 5> gradients = Gradients(
        at::cat({points, between[step]}), at::cat({loss_weights, own_heads[step]}), points.size(0));
    const int64_t count = rounds * steps + step + 1;
    for (int layer = 0; layer < 3; ++layer)
      layers_[layer].weights.Step(gradients[layer], adam, count);
    for (int layer = 0; layer < 2; ++layer)
      layers_[layer].biases.Step(gradients[3 + layer], adam, count);
  }

  const Tensor weights = contrast * std::max(1.0, num_heads / 2.0);
  const Trace trace = ForwardAndBack(points, weights);
  const Tensor outputs = trace.hidden[1].mm(layers_[2].weights.value().t());
  const Tensor by_points = trace.gradients[0].mm(layers_[0].weights.value());
  const at::AutoGradMode mode(with_gradient);
  const Tensor radial = compares_radii_ ? RadialDistance(scaled, weights) : points.new_zeros({});
  Measure measure{outputs.flatten().dot(weights.flatten()) + radial.detach()};
  if (!with_gradient) return measure;
  ((whitened * by_points).sum() + radial).backward();
  measure.gradient = codes.new_zeros(codes.sizes()).index_copy_(0, rows, sampled.grad());
  return measure;
}

Critic::Trace Critic::ForwardAndBack(const Tensor& inputs, const Tensor& output_weights) const {
  Trace trace;
  trace.hidden[0] = at::leaky_relu(layers_[0](inputs), kLeak);
  trace.hidden[1] = at::leaky_relu(layers_[1](trace.hidden[0]), kLeak);
  trace.gradients[1] = TimesSlopes(output_weights.mm(layers_[2].weights.value()), trace.hidden[1]);
  trace.gradients[0] =
      TimesSlopes(trace.gradients[1].mm(layers_[1].weights.value()), trace.hidden[0]);
  return trace;
}

// The penalty is the mean square of the amount by which a head's slope exceeds 1. The critic is
// piecewise linear, so that slope is a product of its weights. The penalty's gradient by the slope
// then runs forward through the same weights, and takes the place of each layer's input.
std::array<Tensor, 5> Critic::Gradients(const Tensor& inputs, const Tensor& output_weights,
                                        int64_t plain) const {
  const auto [hidden, gradients] = ForwardAndBack(inputs, output_weights);
  const Rows others{plain, inputs.size(0)};
  Tensor pull = others.Of(gradients[0]).mm(layers_[0].weights.value());
  const Tensor norms = at::linalg_vector_norm(pull, 2, 1, /*keepdim=*/true).clamp_min_(1);
  pull.mul_((norms - 1).div_(norms).mul_(2 * kPenaltyWeight / (others.end - others.begin)));
  others.Of(inputs).copy_(pull);
  for (const int layer : {0, 1}) {
    const Tensor outputs = others.Of(hidden[layer]);
    pull = outputs.copy_(TimesSlopes(pull.mm(layers_[layer].weights.value().t()), outputs));
  }
  return {gradients[0].t().mm(inputs), gradients[1].t().mm(hidden[0]),
          output_weights.t().mm(hidden[1]), gradients[0].slice(0, 0, plain).sum(0),
          gradients[1].slice(0, 0, plain).sum(0)};
}

void Critic::AppendState(std::vector<Tensor>& state) const {
  embedding::AppendState(layers_, state);
}

}  // namespace fairseed::embedding
