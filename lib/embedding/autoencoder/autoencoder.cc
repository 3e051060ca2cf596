#include "lib/embedding/autoencoder/autoencoder.h"

#include <ATen/TensorOperators.h>
#include <ATen/core/grad_mode.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/stack.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "lib/base/status_macros.h"
#include "lib/embedding/keys.h"

namespace fairseed::embedding {
namespace {
// Starting with little noise, a deviation of exp(-3) = 0.05, lets the means take shape.
constexpr double kInitialLogVariance = -6;

// Bounds the temporary tensors of Norms and Export: to a core's cache, or to a GPU's largest step.
int64_t RowsAtOnce(at::Device device) { return UsesHostKernels(device) ? 1024 : kMaxBatchSize; }

uint64_t WeightKey(const Recipe& recipe, int part) {
  return Key(recipe.random_seed, Stream::kWeights, part);
}

// The hidden widths in the encoder's order, then `last`.
std::vector<int64_t> Widths(const Recipe& recipe, int64_t last) {
  std::vector<int64_t> widths(recipe.hidden_layers.begin(), recipe.hidden_layers.end());
  widths.push_back(last);
  return widths;
}

std::vector<int64_t> Reversed(const std::vector<int64_t>& widths) {
  return {widths.rbegin(), widths.rend()};
}

std::vector<DenseLayer> DownloadLayers(const Layers& layers) {
  std::vector<DenseLayer> result;
  for (const Layer& layer : layers) {
    result.push_back({Download(layer.weights.value()), Download(layer.biases.value())});
  }
  return result;
}

}  // namespace

Autoencoder::Autoencoder(const Recipe& recipe, const Features& features, const EdgeTable& edges,
                         const std::vector<Members>& sensitive, at::Device device,
                         const std::stop_token& stop)
    : recipe_(recipe),
      edges_(edges),
      num_nodes_(features.num_nodes()),
      device_(device),
      columns_(Upload(features.columns, device)),
      input_(features, recipe.hidden_layers.front(), WeightKey(recipe, 0), device, stop),
      input_biases_(input_.weights.weights().new_zeros({recipe.hidden_layers.front()})),
      encoder_(MakeLayers(Widths(recipe, recipe.dimensions * (recipe.variational ? 2 : 1)),
                          WeightKey(recipe, 1), device)),
      decoder_(
          MakeLayers(Reversed(Widths(recipe, recipe.dimensions)), WeightKey(recipe, 2), device)),
      output_(features, recipe, WeightKey(recipe, 3), device, stop) {
  encoder_.back().biases.value().detach().slice(0, recipe.dimensions).fill_(kInitialLogVariance);
  if (recipe.has_edge_decoder()) {
    std::vector<int64_t> widths = {2 * recipe.dimensions, std::ssize(edges.attributes)};
    if (recipe.edge_hidden_units > 0) widths.insert(widths.begin() + 1, recipe.edge_hidden_units);
    edge_decoder_ = MakeLayers(widths, WeightKey(recipe, 4), device);
    // It starts by predicting each attribute's mean.
    edge_decoder_.back().weights.value().detach().zero_();
    edge_decoder_.back().biases.value().detach().copy_(Upload(edges.means, device));
    edge_values_ = Upload(edges.values, device).view({-1, widths.back()});
  }
  for (size_t i = 0; i < sensitive.size(); ++i) {
    critics_.emplace_back(recipe.dimensions, NumHeads(sensitive[i]),
                          /*compares_radii=*/!recipe.variational,
                          Key(recipe.random_seed, Stream::kCriticWeights, i), device);
  }
}

Assessment Autoencoder::Assess(const Batch& batch) const {
  const at::NoGradGuard no_gradient;
  const Entries entries(batch, columns_);
  const Rows all{0, std::ssize(batch.nodes)};
  const Tensor encoded = Encode(input_.Forward(entries, all));
  const Tensor codes = encoded.slice(1, 0, recipe_.dimensions);
  const Tensor center = codes.mean(0).expand_as(codes).contiguous();
  const Tensor zero = codes.new_zeros({});
  const auto reconstruction_loss = [&](const Tensor& from) {
    Reconstruction reconstruction(output_, entries, {all});
    reconstruction.Score(0, Apply(decoder_, from).tanh_());
    return reconstruction.Finish();
  };
  const auto edge_loss = [&](const Tensor& from) {
    return edge_decoder_.empty() ? zero : EdgeLoss(batch, from);
  };
  const Tensor norms = Norms();

  // Each figure with its place, so that one wait brings them all.
  LossTerms terms;
  Assessment result;
  const std::pair<double*, Tensor> figures[] = {
      {&terms.reconstruction, reconstruction_loss(codes)},
      {&terms.edge_attributes, edge_loss(codes)},
      {&terms.l1, norms[0]},
      {&terms.l2, norms[1]},
      {&terms.kl, recipe_.variational
                      ? KlLoss(Upload(batch.weights, device_), codes, LogVariances(encoded))
                      : zero},
      {&terms.first_order, recipe_.first_order_weight > 0 ? FirstOrderLoss(batch, codes) : zero},
      {&result.error_from_mean, reconstruction_loss(center) + edge_loss(center)},
      {&result.spread, (codes - center).square().sum(1).mean().sqrt()}};
  std::vector<Tensor> scalars;
  for (const auto& [place, scalar] : figures) scalars.push_back(scalar);
  for (size_t i = 0; const float value : Download(at::stack(scalars))) *figures[i++].first = value;
  result.loss = terms.Weighted(recipe_);
  result.error = terms.reconstruction + terms.edge_attributes;
  result.squared_weights = terms.l2;
  return result;
}

Tensor Autoencoder::Encode(const Tensor& sums) const {
  Tanh(sums.add_(input_biases_.value()));
  return Apply(encoder_, sums);
}

Tensor Autoencoder::LogVariances(const Tensor& encoded) const {
  return encoded.slice(1, recipe_.dimensions).clamp_max(kMostLogVariance);
}

// The divergence of each row's normal distribution from the standard one.
Tensor Autoencoder::KlLoss(const Tensor& weights, const Tensor& means,
                           const Tensor& log_variances) {
  return (means.square() + log_variances.exp() - log_variances - 1).sum(1).dot(weights) / 2;
}

// 1 for a decoder that predicts each attribute's mean.
Tensor Autoencoder::EdgeLoss(const Batch& batch, const Tensor& codes) const {
  const Tensor ends = at::cat({codes.index_select(0, Upload(batch.sources, device_)),
                               codes.index_select(0, Upload(batch.targets, device_))},
                              1);
  const Tensor values = edge_values_.index_select(0, Upload(batch.edges, device_));
  const Tensor errors = (Apply(edge_decoder_, ends) - values).masked_fill(values.isnan(), 0);
  return errors.square().sum() * (batch.edge_weight / edges_.variance);
}

// The mean squared distance between the ends of an edge, for each dimension.
Tensor Autoencoder::FirstOrderLoss(const Batch& batch, const Tensor& codes) const {
  const Tensor differences = codes.index_select(0, Upload(batch.sources, device_)) -
                             codes.index_select(0, Upload(batch.targets, device_));
  return differences.square().sum() * (batch.edge_weight / recipe_.dimensions);
}

Tensor Autoencoder::Norms() const {
  const at::NoGradGuard no_gradient;
  const int64_t at_once = RowsAtOnce(device_);
  std::vector<Tensor> parts = input_.weights.weights().split(at_once);
  for (const Tensor& part : output_.weights.weights().split(at_once)) parts.push_back(part);
  for (const Layers* layers : {&encoder_, &decoder_, &edge_decoder_}) {
    for (const Layer& layer : *layers) parts.push_back(layer.weights.value());
  }
  Tasks tasks;
  for (Tensor& part : parts) {
    tasks.emplace_back([&part] { part = at::stack({part.abs().sum(), part.square().sum()}); });
  }
  RunTasks(tasks, device_);
  return at::stack(parts).sum(0) / num_nodes_;
}

std::vector<Tensor> Autoencoder::State() const {
  std::vector<Tensor> state;
  for (const RowTable* table : {&input_.weights, &output_.weights, &output_.biases}) {
    table->AppendState(state);
  }
  input_biases_.AppendState(state);
  for (const Layers* layers : {&encoder_, &decoder_, &edge_decoder_}) AppendState(*layers, state);
  for (const Critic& critic : critics_) critic.AppendState(state);
  return state;
}

absl::StatusOr<EmbeddingModel> Autoencoder::Export(const BatchPlanner& planner,
                                                   const Control& control) const {
  const at::NoGradGuard no_gradient;
  const Tensor codes = input_biases_.value().new_empty({num_nodes_, recipe_.dimensions});
  Tasks tasks;
  const int64_t at_once = RowsAtOnce(device_);
  for (int64_t first = 0; first < num_nodes_; first += at_once) {
    tasks.emplace_back([&, nodes = Rows{first, std::min(first + at_once, num_nodes_)}] {
      if (control.stopped()) return;
      const Batch batch = planner.PlanRange(nodes.begin, nodes.end);
      const Tensor sums = input_.Forward(Entries(batch, columns_), {0, nodes.end - nodes.begin});
      nodes.Of(codes).copy_(Encode(sums).slice(1, 0, recipe_.dimensions));
    });
  }
  RunTasks(tasks, device_);
  FS_RETURN_IF_ERROR(control.Check());
  const Tensor center = codes.mean(0);
  // A variational code has a scale of its own, and standardizing would blow up the dimensions
  // that it leaves unused.
  const Tensor scale = recipe_.variational ? center.new_ones(center.sizes())
                                           : codes.std(0, /*unbiased=*/false).clamp_min(1e-6);
  EmbeddingModel model{.directed = edges_.directed,
                       .vectors = {.dimensions = static_cast<size_t>(recipe_.dimensions),
                                   .values = Download(codes.sub_(center).div_(scale))},
                       .center = Download(center),
                       .scale = Download(scale),
                       .row_decoder = DownloadLayers(decoder_),
                       .edge_decoder = DownloadLayers(edge_decoder_)};
  if (!edge_decoder_.empty()) model.edge_attributes = edges_.attributes;
  model.row_decoder.push_back({Download(output_.weights.weights().slice(0, 0, num_nodes_)),
                               Download(output_.biases.weights().slice(0, 0, num_nodes_))});
  return model;
}

}  // namespace fairseed::embedding
