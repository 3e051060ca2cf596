// The path that a GPU takes through the trainer, run on the CPU: what it computes, and how often it
// calls LibTorch and waits.
#include <ATen/TensorOperators.h>

#include <vector>

#include "lib/embedding/autoencoder/autoencoder.h"
#include "lib/embedding/autoencoder/training_data.h"
#include "tests/embedding/call_counter.h"
#include "tests/embedding/fixtures.h"
#include "tests/support/status.h"

namespace fairseed::embedding {
namespace {

TEST(GpuPath, AStepOfSeveralBlocksGivesWhatTheHostsKernelsGive) {
  for (const Preset preset : {Preset::kAdversarial, Preset::kFairElaine, Preset::kSdne}) {
    TrainOptions options = Small(preset);
    options.batch_size = 700;
    options.sampled_zeros = 50;
    options.walks_per_node = 2;
    const TrainingData data = Must(PrepareTraining(Communities(700), options, {}));
    const bool critics = !data.sensitive.empty();
    const Batch batch =
        BatchPlanner(data.recipe, data.features, data.edges, data.sensitive).Plan(0, true, critics);
    ASSERT_EQ(batch.zeros.size(), 3 * 50);
    // At a rate of 0 the weights stay, and the moments take in every gradient.
    const auto step = [&] {
      Autoencoder model(data.recipe, data.features, data.edges, data.sensitive, at::kCPU, {});
      std::vector<Tensor> results = model.State();
      results.push_back(model.Train(
          batch, {.phase = critics ? TrainPhase::kAdversarial : TrainPhase::kAutoencoder}));
      return results;
    };
    const std::vector<Tensor> expected = step();
    const GpuPathOnCpu path;
    const std::vector<Tensor> actual = step();
    for (size_t i = 0; i < expected.size(); ++i) {
      EXPECT_LE((actual[i] - expected[i]).abs().max().item<float>(),
                1e-3 * expected[i].abs().max().item<float>())
          << PresetName(preset) << ", tensor " << i;
    }
  }
}

CallCounts CountCalls(Preset preset, NodeId people, int batch_size, int epochs) {
  Random random(1);
  TestGraph graph{.nodes = people, .edges = RandomEdges(people, 3 * people, random)};
  std::vector<int32_t>& values = graph.attributes.emplace_back();
  for (NodeId node = 0; node < people; ++node) values.push_back(node % 3 == 0);
  TrainOptions options = Small(preset, epochs);
  options.device = "cpu";
  options.walks_per_node = 1;
  options.sampled_zeros = 16;
  options.batch_size = batch_size;
  options.pretrain_epochs = options.critic_epochs = 0;
  Must(ResolveDevice(options.device));  // Its first use is tested, with calls of its own.
  const GpuPathOnCpu path;
  const CallCounter counter;
  Must(TrainEmbedding(graph.Build(), options));
  return counter.counts();
}

TEST(GpuPath, LargerStepsMakeNoMoreCalls) {
  for (const Preset preset : {Preset::kAdversarial, Preset::kElaine}) {
    const CallCounts small = CountCalls(preset, 1024, 512, 1);
    const CallCounts large = CountCalls(preset, 8192, 4096, 1);
    EXPECT_GT(small.operators, 0);
    EXPECT_EQ(large.operators, small.operators) << PresetName(preset);
    EXPECT_EQ(large.waits, small.waits) << PresetName(preset);
  }
}

TEST(GpuPath, OnlyAReportWaits) {
  for (const Preset preset : {Preset::kAdversarial, Preset::kElaine}) {
    const int64_t in_16_steps = CountCalls(preset, 256, 16, 1).waits;
    EXPECT_EQ(CountCalls(preset, 256, 256, 1).waits, in_16_steps) << PresetName(preset);
    EXPECT_EQ(CountCalls(preset, 256, 4, 1).waits, in_16_steps + 3) << PresetName(preset);
  }
}

}  // namespace
}  // namespace fairseed::embedding
