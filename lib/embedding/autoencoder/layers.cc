#include "lib/embedding/autoencoder/layers.h"

#include <ATen/ops/addmm.h>
#include <ATen/ops/mm.h>
#include <ATen/ops/tanh_backward.h>

#include <cmath>

#include "lib/base/random.h"

namespace fairseed::embedding {

Parameter::Parameter(const Tensor& initial)
    : value_(initial.detach().requires_grad_()),
      momentum_(initial.new_zeros(initial.sizes())),
      mean_square_(initial.new_zeros(initial.sizes())) {}

void Parameter::AppendState(std::vector<Tensor>& state) const {
  state.insert(state.end(), {value_, momentum_, mean_square_});
}

void Parameter::Step(const AdamStep& step, int64_t count) {
  Tensor& gradient = value_.mutable_grad();
  if (gradient.defined()) Step(gradient, step, count);
  gradient.reset();
}

void Parameter::Step(const Tensor& gradient, const AdamStep& step, int64_t count) {
  if (!UsesHostKernels(value_.device())) return StepWithOperators(gradient, step, count);
  DenseAdam(step, count, Floats(gradient.contiguous()).data(), Floats(value_),
            Floats(momentum_).data(), Floats(mean_square_).data());
}

void Parameter::StepWithOperators(const Tensor& gradient, const AdamStep& step, int64_t count) {
  const Tensor value = value_.detach();
  if (step.l1 > 0) gradient.add_(value.sign(), step.l1);
  if (step.l2 > 0) gradient.add_(value, 2 * step.l2);
  momentum_.lerp_(gradient, 1 - step.beta1);
  mean_square_.lerp_(gradient.square_(), 1 - step.beta2);
  const double correction = std::sqrt(1 - std::pow(step.beta2, count));
  value.addcdiv_(momentum_, mean_square_.sqrt().add_(AdamStep::kEpsilon * correction),
                 -step.rate * correction / (1 - std::pow(step.beta1, count)));
}

Tensor Layer::operator()(const Tensor& inputs) const {
  return biases.value().addmm(inputs, weights.value().t());
}

Layers MakeLayers(const std::vector<int64_t>& widths, uint64_t key, at::Device device) {
  Layers layers;
  for (size_t i = 1; i < widths.size(); ++i) {
    const Tensor weights =
        Uniform(widths[i], widths[i - 1], 1 / std::sqrt(widths[i - 1]), SubKey(key, i), device);
    layers.push_back({Parameter(weights), Parameter(weights.new_zeros({widths[i]}))});
  }
  return layers;
}

Tensor Apply(const Layers& layers, Tensor values) {
  for (const Layer& layer : layers) {
    values = layer(values);
    if (&layer == &layers.back()) break;
    if (values.requires_grad()) {
      values = values.tanh_();
    } else {
      Tanh(values);
    }
  }
  return values;
}

void Tanh(const Tensor& values) {
  if (UsesHostKernels(values.device())) return TanhInPlace(Floats(values));
  values.tanh_();
}

void BackThroughTanh(Tensor gradient, const Tensor& outputs) {
  at::tanh_backward_out(gradient, gradient, outputs);
}

Pass::Pass(Layers& layers, int64_t rows) : layers_(layers) {
  const auto add = [&](const Tensor& weights, int side) {
    for (std::vector<Tensor>* tensors : {&values_, &gradients_})
      tensors->push_back(weights.new_empty({rows, weights.size(side)}));
  };
  add(layers.front().weights.value(), 1);
  for (const Layer& layer : layers) add(layer.weights.value(), 0);
}

void Pass::Forward(Rows rows) const {
  for (size_t i = 0; i < layers_.size(); ++i) {
    Tensor out = rows.Of(values_[i + 1]);
    at::addmm_out(out, layers_[i].biases.value(), rows.Of(values_[i]),
                  layers_[i].weights.value().t());
    if (i + 1 < layers_.size()) Tanh(out);
  }
}

void Pass::Backward(Rows rows) const {
  for (size_t i = layers_.size(); i-- > 0;) {
    Tensor out = rows.Of(gradients_[i]);
    at::mm_out(out, rows.Of(gradients_[i + 1]), layers_[i].weights.value());
    if (i > 0) BackThroughTanh(out, rows.Of(values_[i]));
  }
}

void Pass::AddSteps(const AdamStep& step, int64_t count, Tasks& tasks) const {
  for (size_t i = 0; i < layers_.size(); ++i) {
    tasks.emplace_back([=, this] {
      layers_[i].weights.Step(gradients_[i + 1].t().mm(values_[i]), step, count);
      layers_[i].biases.Step(gradients_[i + 1].sum(0), step.WithoutPenalties(), count);
    });
  }
}

void Step(Layers& layers, const AdamStep& step, int64_t count) {
  for (Layer& layer : layers) {
    layer.weights.Step(step, count);
    layer.biases.Step(step.WithoutPenalties(), count);
  }
}

void AppendState(const Layers& layers, std::vector<Tensor>& state) {
  for (const Layer& layer : layers) {
    layer.weights.AppendState(state);
    layer.biases.AppendState(state);
  }
}

}  // namespace fairseed::embedding
