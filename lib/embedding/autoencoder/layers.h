// Dense layers, each with its own Adam state.
#ifndef FAIRSEED_LIB_EMBEDDING_AUTOENCODER_LAYERS_H_
#define FAIRSEED_LIB_EMBEDDING_AUTOENCODER_LAYERS_H_

#include <cstdint>
#include <vector>

#include "lib/embedding/autoencoder/tasks.h"
#include "lib/embedding/autoencoder/tensors.h"
#include "lib/embedding/kernels.h"

namespace fairseed::embedding {

// A tensor whose gradient autograd can collect.
class Parameter {
 public:
  explicit Parameter(const Tensor& initial);

  const Tensor& value() const { return value_; }
  void AppendState(std::vector<Tensor>& state) const;

  // Each uses up the gradient; the first takes autograd's. `count` is the number of this step, from
  // 1. On the CPU they use a fused kernel, and elsewhere StepWithOperators.
  void Step(const AdamStep& step, int64_t count);
  void Step(const Tensor& gradient, const AdamStep& step, int64_t count);
  void StepWithOperators(const Tensor& gradient, const AdamStep& step, int64_t count);

 private:
  Tensor value_;
  Tensor momentum_;
  Tensor mean_square_;
};

struct Layer {
  Parameter weights;  // One row for each output.
  Parameter biases;

  Tensor operator()(const Tensor& inputs) const;
};

using Layers = std::vector<Layer>;

// From widths[0] inputs to widths.back() outputs. Weights have variance 1 / inputs; biases are 0.
Layers MakeLayers(const std::vector<int64_t>& widths, uint64_t key, at::Device device);

// Applies the layers with tanh between them, and none after the last.
Tensor Apply(const Layers& layers, Tensor values);

// In place, and unseen by autograd.
void Tanh(const Tensor& values);
// Turns the gradient of tanh's `outputs` into that of its inputs.
void BackThroughTanh(Tensor gradient, const Tensor& outputs);

// Apply and its backpropagation, written out so that threads can share a batch's rows.
class Pass {
 public:
  Pass(Layers& layers, int64_t rows);

  // The caller fills the inputs before Forward, and the outputs' gradient before Backward.
  const Tensor& inputs() const { return values_.front(); }
  const Tensor& outputs() const { return values_.back(); }
  const Tensor& input_gradient() const { return gradients_.front(); }
  const Tensor& output_gradient() const { return gradients_.back(); }

  void Forward(Rows rows) const;
  void Backward(Rows rows) const;
  // A task for each layer, to run once all rows have been through Backward.
  void AddSteps(const AdamStep& step, int64_t count, Tasks& tasks) const;

 private:
  Layers& layers_;
  std::vector<Tensor> values_;     // What each layer reads, and then the outputs.
  std::vector<Tensor> gradients_;  // Of each of those, before its tanh.
};

// With autograd's gradients. Here and in a Pass, biases get no L1 or L2 penalty.
void Step(Layers& layers, const AdamStep& step, int64_t count);
void AppendState(const Layers& layers, std::vector<Tensor>& state);

}  // namespace fairseed::embedding

#endif  // FAIRSEED_LIB_EMBEDDING_AUTOENCODER_LAYERS_H_
