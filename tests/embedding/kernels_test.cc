// The sparse layers and the optimizers, against dense formulas that autograd differentiates.
#include <ATen/Context.h>
#include <ATen/TensorOperators.h>
#include <ATen/core/grad_mode.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/eye.h>
#include <ATen/ops/leaky_relu.h>
#include <ATen/ops/zeros.h>

#include <cmath>
#include <numeric>
#include <vector>

#include "lib/embedding/autoencoder/autoencoder.h"
#include "lib/embedding/autoencoder/critic.h"
#include "lib/embedding/autoencoder/device.h"
#include "lib/embedding/autoencoder/sparse_ends.h"
#include "lib/embedding/autoencoder/training_data.h"
#include "tests/embedding/fixtures.h"
#include "tests/support/status.h"

namespace fairseed::embedding {
namespace {

constexpr int64_t kNodes = 301;  // Two blocks, of unequal lengths.
constexpr int64_t kWidth = 32;

at::Device Device() { return Must(OpenDevice(TestDevice())); }

// The largest difference, relative to the largest value of `expected`.
float Error(const Tensor& actual, const Tensor& expected) {
  return ((actual - expected).abs().max() / expected.abs().max()).item<float>();
}

Tensor ToDense(const RowGradient& gradient, int64_t rows) {
  return gradient.dense.new_zeros({rows, gradient.dense.size(1)})
      .index_copy(
          0, gradient.rows,
          SparseProduct(gradient.offsets, gradient.sources, gradient.coefficients, gradient.dense));
}

// The batch's rows of `values`, with `absent` where there is no entry.
Tensor DenseRows(const Features& features, const std::vector<float>& values, const Batch& batch,
                 float absent = 0) {
  std::vector<float> cells(batch.nodes.size() * features.num_columns, absent);
  for (size_t row = 0; row < batch.nodes.size(); ++row) {
    const NodeId node = batch.nodes[row];
    for (int64_t entry = features.offsets[node]; entry < features.offsets[node + 1]; ++entry) {
      cells[row * features.num_columns + features.columns[entry]] = values[entry];
    }
  }
  return Upload(cells, Device()).clone().view({std::ssize(batch.nodes), -1});
}

// One batch is an epoch. The rows hold walks, roles, and attributes that the isolated node lacks.
TrainingData WholeGraph(ReconstructionLoss loss, int sampled_zeros) {
  TrainOptions options = WithAblation(Small(Preset::kElaine), Ablation::kNaElaine);
  options.loss = loss;
  options.batch_size = kNodes;
  options.walks_per_node = 2;  // So that most of a row is zeros.
  TrainingData data = Must(PrepareTraining(Communities(kNodes), options, {}));
  data.recipe.sampled_zeros = sampled_zeros;
  return data;
}

// The relative errors of the loss and its three gradients, averaged over `draws` batches.
std::vector<float> SampledAgainstDense(ReconstructionLoss loss, int sampled_zeros, int draws) {
  const TrainingData data = WholeGraph(loss, sampled_zeros);
  const auto columns = static_cast<int64_t>(data.features.num_columns);
  BatchPlanner planner(data.recipe, data.features, data.edges, data.sensitive);
  const OutputLayer layer(data.features, data.recipe, 1, Device());
  layer.weights.weights().copy_(Uniform(columns, kWidth, 0.2, 2, Device()));
  const Tensor hidden = Uniform(kNodes, kWidth, 0.5, 3, Device()).requires_grad_();

  const Tensor weights = layer.weights.weights().clone().requires_grad_();
  const Tensor biases = layer.biases.weights().clone().requires_grad_();
  const Tensor entries =
      DenseRows(data.features, data.features.targets, planner.PlanRange(0, kNodes), NAN);
  const Tensor x = entries.nan_to_num(0);
  const Tensor b = 1 + (data.recipe.observed_weight - 1) * (x > 0);
  b.slice(1, kNodes).masked_fill_(entries.slice(1, kNodes).isnan(), 0);
  const Tensor y = (hidden.mm(weights.t()) + biases.t()).sigmoid();
  const Tensor losses = loss == ReconstructionLoss::kSquaredError
                            ? (y - x).square()
                            : -(x * y.log() + (1 - x) * (1 - y).log());
  const Tensor dense = (b * losses).sum() / (b * x * x).sum();
  dense.backward();

  const std::vector<Tensor> expected = {dense.detach(), hidden.grad(), weights.grad(),
                                        biases.grad()};
  std::vector<Tensor> sums = expected;
  for (Tensor& sum : sums) sum = sum * 0;
  for (int draw = 0; draw < draws; ++draw) {
    const Batch batch = planner.Plan(draw, /*reconstruct=*/true, /*criticize=*/false);
    const Indices nodes(batch.nodes.begin(), batch.nodes.end());
    const Tensor order = Upload(nodes, Device());
    const Entries on_device(batch, Upload(data.features.columns, Device()));
    const std::vector<Rows> parts = SplitBlocks(batch, 25, Device());
    Reconstruction sampled(layer, on_device, parts);
    for (size_t i = 0; i < parts.size(); ++i) {
      const Tensor own = parts[i].Of(order);
      sums[1].index_add_(0, own, sampled.Score(i, hidden.detach().index_select(0, own)));
    }
    sums[0] += sampled.Finish();
    const auto [by_weights, by_biases] = sampled.Gradients();
    sums[2] += ToDense(by_weights, columns);
    sums[3] += ToDense(by_biases, columns);
  }
  std::vector<float> errors(sums.size());
  for (size_t i = 0; i < sums.size(); ++i) errors[i] = Error(sums[i] / draws, expected[i]);
  return errors;
}

TEST(OutputLayer, EqualsTheDenseFormulaWhenEveryColumnIsSampled) {
  for (const auto loss : {ReconstructionLoss::kCrossEntropy, ReconstructionLoss::kSquaredError}) {
    EXPECT_THAT(SampledAgainstDense(loss, kNodes, 1), testing::Each(testing::Lt(1e-5)));
  }
}

TEST(OutputLayer, SampledLossAndGradientsAverageToTheDenseOnes) {
  for (const auto loss : {ReconstructionLoss::kCrossEntropy, ReconstructionLoss::kSquaredError}) {
    const std::vector<float> once = SampledAgainstDense(loss, 25, 1);
    const std::vector<float> mean = SampledAgainstDense(loss, 25, 1000);
    EXPECT_LT(mean[0], 0.002);
    // Without bias the error falls thirtyfold.
    for (size_t i = 1; i < mean.size(); ++i) EXPECT_LT(mean[i], once[i] / 10) << i;
  }
}

TEST(InputLayer, EqualsTheDenseProductAndItsGradient) {
  const TrainingData data = WholeGraph(ReconstructionLoss::kSquaredError, 8);
  const Batch batch = BatchPlanner(data.recipe, data.features, data.edges, data.sensitive)
                          .Plan(0, /*reconstruct=*/true, /*criticize=*/false);
  const Entries entries(batch, Upload(data.features.columns, Device()));
  const InputLayer layer(data.features, kWidth, 1, Device());
  const Tensor rows = DenseRows(data.features, data.features.inputs, batch);
  const Rows some{7, 30};
  EXPECT_LT(Error(layer.Forward(entries, some), some.Of(rows).mm(layer.weights.weights())), 1e-5);
  const Tensor gradient = Uniform(kNodes, kWidth, 1, 2, Device());
  EXPECT_LT(Error(ToDense(layer.Backward(entries, gradient), rows.size(1)), rows.t().mm(gradient)),
            1e-5);
}

TEST(RowTable, BothKernelsAgreeAndLeaveOtherRowsAlone) {
  const Tensor initial = Uniform(300, 141, 1, 1, Device());
  RowTable fused(initial.clone());
  RowTable plain(initial.clone());
  Random random(1);
  for (int step = 0; step < 6; ++step) {
    Indices rows(290);
    std::iota(rows.begin(), rows.end(), 0);
    random.Shuffle(std::span(rows));
    rows.resize(200);
    Indices offsets = {0};
    for (size_t i = 0; i < rows.size(); ++i)
      offsets.push_back(offsets.back() + 1 + random.Below(9));
    Indices sources(offsets.back());
    for (int64_t& source : sources) source = random.Below(20);
    const RowGradient gradient{Upload(rows, Device()), Upload(offsets, Device()),
                               Upload(sources, Device()),
                               Uniform(offsets.back(), 1, 1, random.Next(), Device()).flatten(),
                               Uniform(20, 141, 1, random.Next(), Device())};
    const AdamStep adam{.rate = 0.1, .l1 = 0.3 * (step % 2), .l2 = 0.2 * (step % 2)};
    fused.Step(gradient, adam);
    plain.StepWithOperators(gradient, adam);
  }
  EXPECT_LT(Error(fused.weights(), plain.weights()), 1e-5);
  EXPECT_GT(Error(fused.weights(), initial), 0.1);
  EXPECT_TRUE(fused.weights().slice(0, 290).equal(initial.slice(0, 290)));
}

TEST(Adam, DenseAndRowWiseFollowTheTextbookOnOneWeight) {
  const Tensor one = at::zeros({1, 1}, Device()) + 1;
  Parameter parameter(one.clone());
  RowTable table(one.clone());
  const Indices zero = {0};
  const Indices offsets = {0, 1};
  const AdamStep adam{.rate = 0.3, .l1 = 0.2, .l2 = 0.1};
  double weight = 1;
  double momentum = 0;
  double mean_square = 0;
  for (int count = 1; count <= 8; ++count) {
    const double slope = std::sin(count) + 0.5;
    (parameter.value() * slope).sum().backward();
    parameter.Step(adam, count);
    table.Step({Upload(zero, Device()), Upload(offsets, Device()), Upload(zero, Device()),
                one.flatten(), one * slope},
               adam);
    const double gradient = slope + std::copysign(adam.l1, weight) + 2 * adam.l2 * weight;
    momentum = adam.beta1 * momentum + (1 - adam.beta1) * gradient;
    mean_square = adam.beta2 * mean_square + (1 - adam.beta2) * gradient * gradient;
    weight -= adam.rate * momentum / (1 - std::pow(adam.beta1, count)) /
              std::sqrt(mean_square / (1 - std::pow(adam.beta2, count)));
  }
  EXPECT_NEAR(parameter.value().item<float>(), weight, 1e-5);
  EXPECT_NEAR(table.weights().item<float>(), weight, 1e-5);
}

TEST(Adam, BothDenseKernelsAgree) {
  Parameter fused(Uniform(7, 13, 1, 1, Device()));
  Parameter plain(Uniform(7, 13, 1, 1, Device()));
  for (int count = 1; count <= 5; ++count) {
    const AdamStep adam{.rate = 0.1, .l1 = 0.3, .l2 = 0.2};
    fused.Step(Uniform(7, 13, 1, 1 + count, Device()), adam, count);
    plain.StepWithOperators(Uniform(7, 13, 1, 1 + count, Device()), adam, count);
  }
  EXPECT_LT(Error(fused.value(), plain.value()), 1e-5);
}

TEST(Critic, ItsWrittenOutGradientsAreAutograds) {
  constexpr int64_t kPlain = 20;
  const Critic critic(5, 3, /*compares_radii=*/false, 1, Device());
  std::vector<Tensor> state;  // For each layer: the weights and the biases, each with two moments.
  critic.AppendState(state);
  const Tensor inputs = Uniform(kPlain + 3, 5, 1, 2, Device());
  state[12].detach().mul_(5);  // So that some slopes exceed 1.
  const Tensor weights =
      at::cat({Uniform(kPlain, 3, 1, 3, Device()), at::eye(3, inputs.options())});

  const Tensor first = inputs.mm(state[0].t()) + state[3];
  const Tensor second = at::leaky_relu(first, 0.2).mm(state[6].t()) + state[9];
  const Tensor outputs = at::leaky_relu(second, 0.2).mm(state[12].t()) * weights;
  const auto slopes = [&](const Tensor& sums) { return 0.2 + 0.8 * (sums.slice(0, kPlain) > 0); };
  const Tensor norms = ((state[12] * slopes(second)).mm(state[6]) * slopes(first))
                           .mm(state[0])
                           .square()
                           .sum(1)
                           .sqrt();
  ASSERT_GT(norms.max().item<float>(), 1);
  (outputs.slice(0, 0, kPlain).sum() + 10 * (norms - 1).relu().square().mean()).backward();

  const at::NoGradGuard no_gradient;
  const std::array<Tensor, 5> gradients = critic.Gradients(inputs.clone(), weights, kPlain);
  for (size_t i = 0; const int place : {0, 6, 12, 3, 9})
    EXPECT_LT(Error(gradients[i++], state[place].grad()), 1e-4) << place;
}

// After the first step, a weight's momentum is a tenth of its gradient.
TEST(Autoencoder, AStepsGradientsMatchTheChangeInItsLoss) {
  TrainOptions options = Small(Preset::kFairElaine);
  options.batch_size = 10'000;  // Of 301 people, and so in several parts.
  options.l1_weight = options.l2_weight = 0;
  options.kl_weight = options.first_order_weight = 0.05;
  options.sensitive[0].beta = 0.5;
  const TrainingData data = Must(PrepareTraining(Communities(301), options, {}));
  const Batch batch =
      BatchPlanner(data.recipe, data.features, data.edges, data.sensitive).Plan(0, true, true);
  Autoencoder model(data.recipe, data.features, data.edges, data.sensitive, Device(), {});
  const std::vector<Tensor> state = model.State();
  state[39].detach().copy_(
      Uniform(2, 16, 0.3, 1, Device()));  // The edge decoder's weights begin at 0.
  const auto loss = [&] {
    const std::vector<float> terms =
        Download(model.Train(batch, {.phase = TrainPhase::kAdversarial}));
    return terms[Autoencoder::kReconstruction] + 0.3 * terms[Autoencoder::kEdgeAttributes] +
           0.05 * (terms[Autoencoder::kKl] + terms[Autoencoder::kFirstOrder]) +
           0.5 * terms[Autoencoder::kDistances];
  };
  loss();
  // The three tables, the first biases, and the weights and biases of five dense layers.
  std::vector<std::pair<int, Tensor>> gradients;
  for (const int place : {0, 4, 8, 12, 15, 18, 21, 24, 27, 30, 33, 36, 39, 42})
    gradients.emplace_back(place, 10 * state[place + 1]);
  for (const auto& [place, gradient] : gradients) {
    constexpr double kLength = 0.01;
    const double norm = gradient.norm().item<float>();
    const Tensor step = gradient * (kLength / norm);
    state[place].detach().add_(step);
    const double above = loss();
    state[place].detach().sub_(step, 2);
    const double below = loss();
    state[place].detach().add_(step);
    EXPECT_NEAR((above - below) / (2 * kLength) / norm, 1, 0.05) << place;
  }
}

TEST(Critic, FindsTheWassersteinDistanceAtAnyScale) {
  const Graph graph = Communities();
  const TrainingData data = Must(PrepareTraining(graph, Small(Preset::kAdversarial), {}));
  const Batch batch = BatchPlanner(data.recipe, data.features, data.edges, data.sensitive)
                          .Plan(0, /*reconstruct=*/false, /*criticize=*/true);
  std::vector<float> codes(batch.nodes.size());
  for (size_t row = 0; row < codes.size(); ++row) {
    codes[row] = 5 + 0.01F * graph.attributes()[0].codes[batch.nodes[row]];
  }
  Critic critic(1, 1, /*compares_radii=*/false, 1, Device());
  double distance = 0;  // The mean of the last 50 rounds, as single ones swing around it.
  for (int round = 0; round < 150; ++round) {
    const Critic::Measure measure =
        critic.TrainAndMeasure(Upload(codes, Device()).view({-1, 1}), batch.critics[0], 3, round,
                               0.002, /*with_gradient=*/false);
    if (round >= 100) distance += measure.distance.item<double>() / 50;
  }
  // Two points, with a third of the people on one, lie 1 / sqrt(1/3 x 2/3) deviations apart. The
  // penalty is soft, so a critic overstates the distance somewhat.
  EXPECT_GT(distance, std::sqrt(4.5));
  EXPECT_LT(distance, 1.4 * std::sqrt(4.5));
}

TEST(Critic, AddsTheExactDistanceBetweenTheRadiiAndItsGradient) {
  // Both values have a mean radius of 3, and the standard deviation is sqrt(11).
  const std::vector<float> codes = {-1, 1, -5, 5, -3, 3, -3, 3};
  const CriticSample sample{.rows = {0, 1, 2, 3, 4, 5, 6, 7},
                            .contrast = {0.25, 0.25, 0.25, 0.25, -0.25, -0.25, -0.25, -0.25},
                            .shares = std::vector<float>(8, 0.125),
                            .heads = {0},
                            .from = {0},
                            .to = {4},
                            .mix = {0.5}};
  const auto measure = [&](bool compares_radii) {
    return Critic(1, 1, compares_radii, 1, Device())
        .TrainAndMeasure(Upload(codes, Device()).view({-1, 1}), sample, 1, 0, /*rate=*/0,
                         /*with_gradient=*/true);
  };
  const Critic::Measure with = measure(true);
  const Critic::Measure without = measure(false);
  EXPECT_NEAR((with.distance - without.distance).item<float>(), 2 / std::sqrt(11), 1e-5);
  const std::vector<float> gradient = Download(with.gradient - without.gradient);
  EXPECT_LT(gradient[1], 0);  // The one at 1 is pushed out, and the one at 5 pulled in.
  EXPECT_GT(gradient[3], 0);
}

TEST(Autoencoder, ReportsTheKlAndEdgeTermsOfKnownWeights) {
  TrainOptions options = Small(Preset::kElaine);
  options.batch_size = 10'000;
  const TrainingData data = Must(PrepareTraining(Communities(), options, {}));
  BatchPlanner planner(data.recipe, data.features, data.edges, data.sensitive);
  Autoencoder autoencoder(data.recipe, data.features, data.edges, data.sensitive, Device(), {});
  const Batch batch = planner.Plan(0, /*reconstruct=*/true, /*criticize=*/false);
  // A new edge decoder predicts the means.
  EXPECT_NEAR(Download(autoencoder.Train(batch, {}))[Autoencoder::kEdgeAttributes], 1, 1e-4);
  // With weights of 0 and biases of 2, each code has mean 2 and log-variance 2.
  for (const Tensor& tensor : autoencoder.State()) tensor.detach().fill_(tensor.dim() == 1 ? 2 : 0);
  EXPECT_NEAR(Download(autoencoder.Train(batch, {}))[Autoencoder::kKl],
              8 * (4 + std::exp(2) - 2 - 1) / 2, 1e-3);
}

TEST(Devices, OneThatCannotRunKernelsFailsItsTest) {
  EXPECT_THAT(TestKernels(Device()), IsOk());
  EXPECT_THAT(OpenedDevices(), testing::Contains(Device()));
  // LibTorch's meta device has tensors with shapes and no values.
  EXPECT_THAT(TestKernels(at::Device(at::kMeta)),
              Fails(absl::StatusCode::kFailedPrecondition, "\"meta\" does not work"));
}

TEST(Devices, TheGradientOfRowsThatRepeatIsTheSameEveryTime) {
  const Tensor weights = Uniform(100'000, 4, 1, /*key=*/1, Device());
  const std::vector<int64_t> rows(100'000, 0);
  const auto gradient = [&] {
    const Tensor codes = weights.new_zeros({1, 4}).requires_grad_();
    (codes.index_select(0, Upload(rows, Device())) * weights).sum().backward();
    return Download(codes.grad());
  };
  const std::vector<float> first = gradient();
  for (int i = 0; i < 5; ++i) EXPECT_EQ(gradient(), first);
}

// A process that has opened a GPU may still be asked to train on the CPU.
TEST(Devices, DeterministicKernelsChangeNoResultOnTheCpu) {
  TrainOptions options = Small(Preset::kFairElaine, 3);
  options.device = "cpu";
  at::globalContext().setDeterministicAlgorithms(false, /*warn_only=*/false);
  const std::string plain = TrainedBytes(Communities(), options);
  UseDeterministicKernels();
  EXPECT_TRUE(at::globalContext().deterministicAlgorithms());
  EXPECT_TRUE(TrainedBytes(Communities(), options) == plain);
}

}  // namespace
}  // namespace fairseed::embedding
