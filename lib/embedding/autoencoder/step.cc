// One step of training, in four stages of tasks (tasks.h):
//
//   1. Encode each part of the batch's rows, and group their entries by column.
//   2. Find each term's gradient by the codes: a task for each critic, one for the terms on edges,
//      and one for decoding each part.
//   3. Take each part back through the encoder, and update the decoders.
//   4. Update the encoder.

#include <ATen/TensorOperators.h>
#include <ATen/core/grad_mode.h>
#include <ATen/ops/stack.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "lib/embedding/autoencoder/autoencoder.h"
#include "lib/embedding/keys.h"

namespace fairseed::embedding {
namespace {

// A row of a table is used by few nodes and in few steps, so it learns faster than a dense layer.
// A step moves the output of a wider row further, so that gets the lesser rate.
constexpr double kNarrowTableRate = 10;
constexpr double kWideTableRate = 5;
// An encoder that outruns its critics overshoots, and leaves the attribute easier to read than
// before. So critics learn faster, and an encoder slows down against them if it is wider than
// this: a step of Adam moves a wider layer's output further.
constexpr double kCriticRate = 3;
constexpr double kFullRateWidth = 128;
// Matrix products of fewer rows spend much of their time on packing the weights.
constexpr int64_t kRowsInAPart = 128;
constexpr int64_t kTableWeightsInAPart = 1 << 16;  // About a tenth of a millisecond's work.

}  // namespace

class Autoencoder::Step {
 public:
  Step(Autoencoder& model, const Batch& batch, const StepPlan& plan)
      : model_(model),
        recipe_(model.recipe_),
        batch_(batch),
        plan_(plan),
        device_(model.device_),
        entries_(batch, model.columns_),
        decoded_{0, std::ssize(batch.weights)},
        parts_(SplitRows(std::ssize(batch.nodes), kRowsInAPart, device_)),
        decoded_parts_(SplitBlocks(batch, kRowsInAPart, device_)),
        encoder_(model.encoder_, std::ssize(batch.nodes)),
        decoder_(model.decoder_, decoded_.end),
        means_(encoder_.outputs().slice(1, 0, recipe_.dimensions)),
        terms_(kDistances + model.critics_.size(), means_.new_zeros({})),
        from_critics_(batch.critics.size()),
        kl_(decoded_parts_.size()) {}

  Tensor Take(const Tasks& meanwhile) {
    Tasks tasks;
    if (plan_.trains_autoencoder()) {
      tasks.emplace_back([this] { PrepareDecoding(); });
      tasks.emplace_back(
          [this] { by_input_ = model_.input_.Backward(entries_, encoder_.input_gradient()); });
    }
    for (const Rows rows : parts_) tasks.emplace_back([=, this] { Encode(rows); });
    RunTasks(std::exchange(tasks, {}), device_);

    for (size_t i = 0; i < batch_.critics.size(); ++i)
      tasks.emplace_back([=, this] { Criticize(i); });
    if (!batch_.edges.empty()) tasks.emplace_back([this] { ScoreEdges(); });
    tasks.insert(tasks.end(), meanwhile.begin(), meanwhile.end());
    for (size_t i = 0; i < decoded_parts_.size(); ++i) tasks.emplace_back([=, this] { Decode(i); });
    RunTasks(std::exchange(tasks, {}), device_);
    if (!plan_.trains_autoencoder()) return at::stack(terms_);

    terms_[kReconstruction] = reconstruction_->Finish();
    if (recipe_.variational) terms_[kKl] = at::stack(kl_).sum();
    for (const Rows rows : parts_) tasks.emplace_back([=, this] { BackThroughEncoder(rows); });
    AddDecoderUpdates(tasks);
    RunTasks(std::exchange(tasks, {}), device_);

    AddEncoderUpdates(tasks);
    RunTasks(tasks, device_);
    return at::stack(terms_);
  }

 private:
  void Encode(Rows rows) const {
    const Tensor first = rows.Of(encoder_.inputs());
    Tanh(first.copy_(model_.input_.Forward(entries_, rows)).add_(model_.input_biases_.value()));
    encoder_.Forward(rows);
  }

  void PrepareDecoding() {
    reconstruction_.emplace(model_.output_, entries_, decoded_parts_);
    if (!recipe_.variational) return;
    weights_ = Upload(batch_.weights, device_);
    noise_ = NormalLike(decoder_.inputs(), Key(recipe_.random_seed, Stream::kNoise, plan_.step));
  }

  Tensor LogVariances(Rows rows) const { return model_.LogVariances(rows.Of(encoder_.outputs())); }

  // What the decoders read: the means, or if variational a draw around them.
  Tensor Codes(Rows rows) const {
    if (!recipe_.variational) return rows.Of(means_);
    return rows.Of(means_).addcmul((LogVariances(rows) / 2).exp_(), rows.Of(noise_));
  }

  void Criticize(size_t critic) {
    const auto [distance, gradient] = model_.critics_[critic].TrainAndMeasure(
        means_, batch_.critics[critic], recipe_.critic_steps, plan_.critic_rounds,
        plan_.rate * kCriticRate, plan_.trains_autoencoder());
    terms_[kDistances + critic] = distance;
    if (gradient.defined()) from_critics_[critic] = gradient.mul_(recipe_.sensitive[critic].beta);
  }

  void Decode(size_t part) {
    const Rows rows = decoded_parts_[part];
    if (recipe_.variational)
      kl_[part] = KlLoss(rows.Of(weights_), rows.Of(means_), LogVariances(rows));
    rows.Of(decoder_.inputs()).copy_(Codes(rows));
    decoder_.Forward(rows);
    const Tensor hidden = rows.Of(decoder_.outputs());
    Tanh(hidden);
    BackThroughTanh(rows.Of(decoder_.output_gradient()).copy_(reconstruction_->Score(part, hidden)),
                    hidden);
    decoder_.Backward(rows);
  }

  void ScoreEdges() {
    const Tensor codes = Codes(decoded_).detach().requires_grad_();
    const at::AutoGradMode gradients(true);
    Tensor loss = codes.new_zeros({});
    const auto add = [&](Term term, double weight, const Tensor& value) {
      terms_[term] = value.detach();
      loss = loss + weight * value;
    };
    if (recipe_.has_edge_decoder())
      add(kEdgeAttributes, recipe_.edge_weight, model_.EdgeLoss(batch_, codes));
    if (recipe_.first_order_weight > 0)
      add(kFirstOrder, recipe_.first_order_weight, model_.FirstOrderLoss(batch_, codes));
    loss.backward();
    from_edges_ = codes.grad();
  }

  // Fills the gradient of the encoder's outputs for these decoded rows, but for the critics' part.
  void BackThroughCodes(Rows rows) const {
    const Tensor by_codes = rows.Of(decoder_.input_gradient());
    if (from_edges_.defined()) by_codes.add_(rows.Of(from_edges_));
    const Tensor gradient = rows.Of(encoder_.output_gradient());
    const Tensor by_means = gradient.slice(1, 0, recipe_.dimensions).copy_(by_codes);
    if (!recipe_.variational) return;
    const Tensor kl_weights = (rows.Of(weights_) * recipe_.kl_weight).unsqueeze(1);
    const Tensor log_variances = LogVariances(rows);
    const Tensor deviations = (log_variances / 2).exp_();
    by_means.addcmul_(kl_weights, rows.Of(means_));
    gradient.slice(1, recipe_.dimensions)
        .addcmul_(by_codes * rows.Of(noise_), deviations, 0.5)
        .addcmul_(kl_weights, deviations.square().sub_(1), 0.5)
        .masked_fill_(log_variances >= kMostLogVariance, 0);
  }

  void BackThroughEncoder(Rows rows) const {
    const Tensor gradient = rows.Of(encoder_.output_gradient()).zero_();
    if (rows.begin < decoded_.end) BackThroughCodes({rows.begin, std::min(rows.end, decoded_.end)});
    for (const Tensor& part : from_critics_)
      gradient.slice(1, 0, recipe_.dimensions).add_(rows.Of(part));
    encoder_.Backward(rows);
    BackThroughTanh(rows.Of(encoder_.input_gradient()), rows.Of(encoder_.inputs()));
  }

  // Adam adds the gradients of L1 and L2.
  AdamStep Adam(double speed) const {
    return {.rate = speed * plan_.rate,
            .l1 = recipe_.l1_weight / model_.num_nodes_,
            .l2 = recipe_.l2_weight / model_.num_nodes_};
  }

  double TableRate() const {
    return recipe_.hidden_layers.front() > kFullRateWidth ? kWideTableRate : kNarrowTableRate;
  }

  std::vector<Rows> TableParts(const RowGradient& gradient) const {
    return SplitRows(gradient.rows.numel(), kTableWeightsInAPart / recipe_.hidden_layers.front(),
                     device_);
  }

  void AddDecoderUpdates(Tasks& tasks) const {
    const int64_t count = plan_.autoencoder_steps + 1;
    decoder_.AddSteps(Adam(1), count, tasks);
    const auto [weights, biases] = reconstruction_->Gradients();
    for (const Rows part : TableParts(weights)) {
      tasks.emplace_back([this, weights = weights.Part(part), biases = biases.Part(part)] {
        model_.output_.weights.Step(weights, Adam(TableRate()));
        model_.output_.biases.Step(biases, Adam(TableRate()).WithoutPenalties());
      });
    }
    tasks.emplace_back([=, this] { embedding::Step(model_.edge_decoder_, Adam(1), count); });
  }

  void AddEncoderUpdates(Tasks& tasks) const {
    const int64_t count = plan_.autoencoder_steps + 1;
    const double width = std::ranges::max(recipe_.hidden_layers);
    const double speed =
        plan_.trains_critics() ? std::min(1.0, std::pow(kFullRateWidth / width, 1.5)) : 1;
    encoder_.AddSteps(Adam(speed), count, tasks);
    for (const Rows part : TableParts(by_input_)) {
      tasks.emplace_back([=, this] {
        model_.input_.weights.Step(by_input_.Part(part), Adam(speed * TableRate()));
      });
    }
    tasks.emplace_back([=, this] {
      model_.input_biases_.Step(encoder_.input_gradient().sum(0), Adam(speed).WithoutPenalties(),
                                count);
    });
  }

  Autoencoder& model_;
  const Recipe& recipe_;
  const Batch& batch_;
  const StepPlan& plan_;
  at::Device device_;
  Entries entries_;
  Rows decoded_;  // The other rows are there for the critics.
  std::vector<Rows> parts_;
  std::vector<Rows> decoded_parts_;
  Pass encoder_;
  Pass decoder_;
  Tensor means_;
  std::vector<Tensor> terms_;

  std::optional<Reconstruction> reconstruction_;
  RowGradient by_input_;              // Of the input layer's weights.
  std::vector<Tensor> from_critics_;  // Gradients by the means.
  Tensor from_edges_;                 // By the codes; undefined if the batch has no edge.
  // If variational.
  Tensor weights_;
  Tensor noise_;
  std::vector<Tensor> kl_;  // By decoded part.
};

Tensor Autoencoder::Train(const Batch& batch, const StepPlan& plan, const Tasks& meanwhile) {
  const at::NoGradGuard no_gradient;
  return Step(*this, batch, plan).Take(meanwhile);
}

}  // namespace fairseed::embedding
