#include <algorithm>
#include <cmath>
#include <latch>
#include <numeric>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "lib/embedding/embedder.h"
#include "lib/embedding/score.h"
#include "lib/evaluation/leakage.h"
#include "lib/graph/generators.h"
#include "tests/embedding/fixtures.h"
#include "tests/support/status.h"

namespace fairseed {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;

constexpr Preset kPresets[] = {Preset::kAutoencoder, Preset::kAdversarial, Preset::kElaine,
                               Preset::kFairElaine, Preset::kSdne};

TEST(TrainEmbedding, EveryPresetPredictsHiddenLinks) {
  const Graph graph = Communities();
  for (const Preset preset : kPresets) {
    const LinkPredictionReport report = Must(ScoreLinkPrediction(graph, Small(preset, 30), {}));
    EXPECT_GT(report.method.mean_average_precision,
              2.5 * report.random_vectors.mean_average_precision)
        << PresetName(preset);
  }
}

TEST(TrainEmbedding, CriticsHideTwoAttributesFromAFreshProbe) {
  const Graph graph = Communities();
  TrainOptions options = Small(Preset::kAutoencoder, 200);
  options.learning_rate = 0.004;
  options.random_seed = 3;
  const NodeVectors plain = Must(TrainEmbedding(graph, options)).model.vectors;
  options.preset = Preset::kAdversarial;
  options.sensitive = {{"b", 0.5}, {"a", 0.5}};
  const NodeVectors fair = Must(TrainEmbedding(graph, options)).model.vectors;
  for (const std::string attribute : {"a", "b"}) {
    EXPECT_GT(Must(EvaluateLeakage(graph, plain, attribute)).probes.linear, 0.95);
    EXPECT_LT(Must(EvaluateLeakage(graph, fair, attribute)).probes.linear, 0.65) << attribute;
  }
}

// Fair Selection divides the seeds as the people nearest to a center are divided. In the first
// paper's block model the small group has fewer ties, which alone would put it nearer.
TEST(TrainEmbedding, ASmallGroupHasItsShareOfThePeopleNearestToTheMean) {
  const Graph graph = Must(Generate({.nodes = 500, .shares = {0.3, 0.7}}, BlockModel{}));
  const TrainOptions options{
      .preset = Preset::kAdversarial, .sensitive = {{"group"}}, .device = TestDevice()};
  const NodeVectors z = Must(TrainEmbedding(graph, options)).model.vectors;
  std::vector<NodeId> people(graph.num_nodes());
  std::iota(people.begin(), people.end(), 0);
  std::ranges::sort(people, {}, [&](NodeId node) {
    return std::inner_product(z[node].begin(), z[node].end(), z[node].begin(), 0.0);
  });
  people.resize(100);
  const auto is_small = [&](NodeId node) { return graph.attributes()[0].codes[node] == 0; };
  EXPECT_NEAR(std::ranges::count_if(people, is_small), 30, 5);
}

TEST(TrainEmbedding, ASmallSampleOfTheZerosIsEnoughOnADenseGraph) {
  TestGraph ring{.nodes = 1000};  // Each of them knows those within 30 places.
  for (NodeId place = 0; place < 1000; ++place) {
    for (NodeId ahead = 1; ahead <= 30; ++ahead)
      ring.edges.push_back({place * 387 % 1000, (place + ahead) * 387 % 1000});
  }
  const TrainOptions options{
      .preset = Preset::kAutoencoder, .device = TestDevice(), .sampled_zeros = 16, .epochs = 100};
  // With all the zeros it is 0.99.
  EXPECT_GT(Must(ScoreLinkPrediction(ring.Build(), options, {})).method.mean_average_precision,
            0.85);
}

TEST(TrainEmbedding, AnEpochOfSdneGrowsWithThePeopleAndNotWithTheEdges) {
  Random random(1);
  const Graph graph = TestGraph{.nodes = 121, .edges = RandomEdges(121, 2000, random)}.Build();
  EXPECT_EQ(Must(TrainEmbedding(graph, Small(Preset::kSdne, 1))).last.steps, 5);  // 5 x 121 / 128.
}

TEST(TrainEmbedding, ReportsEachPhaseAndEveryTerm) {
  TrainOptions options = Small(Preset::kFairElaine);
  options.sensitive = {{"B", 0.25}, {"a"}};
  std::vector<TrainPhase> phases;
  const TrainControl control{.on_progress = [&](const TrainProgress& progress) {
    if (phases.empty() || phases.back() != progress.phase) phases.push_back(progress.phase);
    EXPECT_EQ(progress.critics.empty(), progress.phase < TrainPhase::kCritics);
  }};
  const TrainedEmbedding trained = Must(TrainEmbedding(Communities(), options, control));
  EXPECT_THAT(phases, ElementsAre(TrainPhase::kFeatures, TrainPhase::kAutoencoder,
                                  TrainPhase::kCritics, TrainPhase::kAdversarial));
  const TrainProgress& last = trained.last;
  EXPECT_EQ(last.step, last.steps);
  EXPECT_EQ(last.epoch, 10);
  EXPECT_THAT(last.critics, ElementsAre(Field(&CriticDistance::attribute, "a"),
                                        Field(&CriticDistance::attribute, "b")));
  EXPECT_EQ(trained.recipe.sensitive[1].beta, 0.25);
  for (const double term : {last.losses.reconstruction, last.losses.edge_attributes, last.losses.kl,
                            last.losses.l1, last.losses.l2, last.rows_per_second}) {
    EXPECT_GT(term, 0);
  }
}

TEST(TrainEmbedding, RepeatsExactlyWhileOtherRunsGoOn) {
  const Graph graph = Communities();
  std::vector<TrainOptions> runs(3, Small(Preset::kFairElaine, 4));
  runs[1].random_seed = 2;
  runs[2].threads = 2;
  std::vector<std::string> together(runs.size());
  {
    std::vector<std::jthread> threads(runs.size());
    for (size_t i = 0; i < runs.size(); ++i) {
      threads[i] = std::jthread([&, i] { together[i] = TrainedBytes(graph, runs[i]); });
    }
  }
  for (size_t i = 0; i < runs.size(); ++i) {
    EXPECT_TRUE(TrainedBytes(graph, runs[i]) == together[i]) << i;
  }
  EXPECT_FALSE(together[0] == together[1]);
}

TEST(TrainEmbedding, EveryPresetGivesTheSameBytesOnAnyNumberOfThreads) {
  const Graph graph = Communities(1201);
  for (int preset = 0; preset <= static_cast<int>(Preset::kSpectral); ++preset) {
    TrainOptions options = Small(static_cast<Preset>(preset), 1);
    options.walks_per_node = 2;
    options.batch_size = 600;
    const std::string on_all = TrainedBytes(graph, options);
    for (options.threads = 1; options.threads <= 3; options.threads += 2)
      EXPECT_TRUE(TrainedBytes(graph, options) == on_all) << PresetName(options.preset);
  }
}

TEST(TrainEmbedding, SdnesFirstOrderTermDrawsTheEndsOfEdgesTogether) {
  const Graph graph = Communities();
  const auto distance = [&](double weight) {
    TrainOptions options = Small(Preset::kSdne, 30);
    options.first_order_weight = weight;
    const NodeVectors z = Must(TrainEmbedding(graph, options)).model.vectors;
    double sum = 0;
    graph.ForEachEdge([&](NodeId a, NodeId b, ArcId) {
      for (size_t d = 0; d < z.dimensions; ++d) sum += std::pow(z[a][d] - z[b][d], 2);
    });
    return sum;
  };
  EXPECT_LT(distance(1), 0.8 * distance(1e-9));
}

TEST(TrainEmbedding, ResumesFromEveryCheckpointAsIfNeverInterrupted) {
  const Graph graph = Communities();
  TrainOptions options = Small(Preset::kFairElaine, 4);
  options.pretrain_epochs = 4;
  options.critic_epochs = 3;
  std::vector<std::string> checkpoints;
  const TrainControl saving{.on_checkpoint =
                                [&](std::string bytes) {
                                  checkpoints.push_back(std::move(bytes));
                                  return absl::OkStatus();
                                },
                            .checkpoint_interval = {}};
  const TrainedEmbedding whole = Must(TrainEmbedding(graph, options, saving));
  ASSERT_GE(checkpoints.size(), 5);
  for (const std::string& checkpoint : checkpoints) {
    std::set<TrainPhase> phases;
    const TrainedEmbedding resumed = Must(TrainEmbedding(
        graph, options,
        {.on_progress = [&](const TrainProgress& progress) { phases.insert(progress.phase); },
         .resume_from = checkpoint}));
    EXPECT_TRUE(EncodeEmbeddingModel(resumed.model) == EncodeEmbeddingModel(whole.model));
    EXPECT_EQ(resumed.last.losses.total, whole.last.losses.total);
    if (&checkpoint == &checkpoints.back()) {
      EXPECT_THAT(phases, ElementsAre(TrainPhase::kFeatures, TrainPhase::kAdversarial));
    }
  }

  const auto of_another_run = Fails(absl::StatusCode::kFailedPrecondition, "another graph");
  EXPECT_THAT(
      TrainEmbedding(Communities(121, /*directed=*/true), options, {.resume_from = checkpoints[0]}),
      of_another_run);
  options.kl_weight = 0.5;
  EXPECT_THAT(TrainEmbedding(graph, options, {.resume_from = checkpoints[0]}), of_another_run);
  checkpoints[0][100] ^= 1;
  EXPECT_THAT(TrainEmbedding(graph, options, {.resume_from = checkpoints[0]}),
              Fails(absl::StatusCode::kDataLoss, "checkpoint"));
  const auto full = [](const std::string&) { return absl::UnavailableError("disk full"); };
  EXPECT_THAT(TrainEmbedding(graph, options, {.on_checkpoint = full, .checkpoint_interval = {}}),
              Fails(absl::StatusCode::kUnavailable, "disk full"));
}

TEST(TrainEmbedding, StopsInAnyPhaseBeforeItsNextReport) {
  for (const TrainPhase phase : {TrainPhase::kFeatures, TrainPhase::kAutoencoder,
                                 TrainPhase::kCritics, TrainPhase::kAdversarial}) {
    std::stop_source source;
    const TrainControl control{.stop = source.get_token(),
                               .on_progress = [&](const TrainProgress& progress) {
                                 EXPECT_FALSE(source.stop_requested());
                                 if (progress.phase == phase) source.request_stop();
                               }};
    EXPECT_THAT(TrainEmbedding(Communities(), Small(Preset::kFairElaine), control),
                Fails(absl::StatusCode::kCancelled, ""));
  }
}

TEST(TrainEmbedding, ALossThatIsNotFiniteIsAnError) {
  TrainOptions options = Small(Preset::kElaine, 20);
  options.learning_rate = 1e6;
  options.kl_weight = 1e6;
  options.edge_weight = 1e6;
  const TrainControl control{.on_progress = [](const TrainProgress& progress) {
    EXPECT_TRUE(std::isfinite(progress.losses.total));
  }};
  EXPECT_THAT(TrainEmbedding(Communities(), options, control),
              Fails(absl::StatusCode::kOutOfRange, "diverged"));
}

TEST(TrainEmbedding, ALossThatEndsFarAboveItsStartIsAnError) {
  for (const Preset preset : kPresets) {
    for (const double rate : {10, 1000}) {
      TrainOptions options = Small(preset);
      options.learning_rate = rate;
      const auto diverged = Fails(absl::StatusCode::kOutOfRange, "training diverged");
      EXPECT_THAT(TrainEmbedding(Communities(), options), diverged) << PresetName(preset);
      options.l1_weight = options.l2_weight = options.kl_weight = 0;
      EXPECT_THAT(TrainEmbedding(Communities(), options), diverged) << PresetName(preset);
    }
  }
}

TEST(TrainEmbedding, VectorsThatAPenaltyHasCollapsedAreAnError) {
  const std::pair<Preset, std::optional<double> TrainOptions::*> cases[] = {
      {Preset::kAutoencoder, &TrainOptions::l1_weight},
      {Preset::kAdversarial, &TrainOptions::l2_weight},
      {Preset::kElaine, &TrainOptions::l2_weight},
      {Preset::kElaine, &TrainOptions::kl_weight}};
  for (const auto& [preset, weight] : cases) {
    TrainOptions options = Small(preset, 60);
    options.*weight = 1000;
    EXPECT_THAT(TrainEmbedding(Communities(), options),
                Fails(absl::StatusCode::kOutOfRange, "training collapsed"))
        << PresetName(preset);
  }
}

TEST(TrainEmbedding, RunsThatAreShortSlowOrUnusualAreNoError) {
  void (*const changes[])(TrainOptions&) = {
      [](TrainOptions& options) { options = Small(options.preset, 1); },
      [](TrainOptions& options) { options.learning_rate = 1e-9; },
      [](TrainOptions& options) { options.learning_rate = 0.03; },
      [](TrainOptions& options) { options.dimensions = 1; },
      [](TrainOptions& options) { options.edge_weight = 1e6; },
      [](TrainOptions& options) { options.sensitive[0].beta = 1e6; },
      [](TrainOptions& options) { options.l1_weight = options.l2_weight = 0; }};
  for (const Preset preset : kPresets) {
    for (const auto& change : changes) {
      TrainOptions options = Small(preset);
      change(options);
      EXPECT_THAT(TrainEmbedding(Communities(), options), IsOk())
          << PresetName(preset) << ", change " << &change - changes;
    }
  }
}

TEST(TrainEmbedding, EachAblationTrainsItsOwnVectorsOrIsRefused) {
  const Graph graph = Communities();
  const Graph bare({graph.ids(), graph.directed(), graph.out(), graph.attributes()});
  std::set<std::vector<float>> distinct;
  for (const Ablation row : {Ablation::kAe, Ablation::kVae, Ablation::kVaeHo, Ablation::kVaeHoRoles,
                             Ablation::kNaElaine, Ablation::kElaine}) {
    const TrainOptions options = WithAblation(Small(Preset::kElaine, 2), row);
    distinct.insert(Must(TrainEmbedding(graph, options)).model.vectors.values);
    if (row >= Ablation::kNaElaine) {
      EXPECT_THAT(TrainEmbedding(bare, options), IsInvalid("the graph has none"));
    } else {
      EXPECT_THAT(TrainEmbedding(bare, options), IsOk());
    }
  }
  EXPECT_EQ(distinct.size(), 6);
  EXPECT_THAT(TrainEmbedding(bare, Small(Preset::kElaine, 2)), IsOk());
}

// CTest and tools/check-gpu give this test a process of its own, so that these threads are the
// first to use the device and its linear algebra.
TEST(TrainEmbedding, RunsThatAreFirstOnADeviceTogetherAgree) {
  const Graph graph = Communities();
  TrainOptions options = Small(Preset::kAdversarial, 2);
  options.pretrain_epochs = 0;
  std::vector<std::string> models(4);
  {
    std::latch start(std::ssize(models));
    std::vector<std::jthread> threads;
    threads.reserve(models.size());
    for (std::string& model : models) {
      threads.emplace_back([&] {
        start.arrive_and_wait();
        model = TrainedBytes(graph, options);
      });
    }
  }
  EXPECT_EQ(std::set(models.begin(), models.end()).size(), 1);
  EXPECT_THAT(CheckDevicesInUse(), IsOk());
}

TEST(TrainEmbedding, CopesWithOneArcAmongIsolatedNodesInBatchesOfOne) {
  const Graph graph =
      TestGraph{
          .nodes = 5, .directed = true, .edges = {{0, 1, 0.5}}, .attributes = {{-1, -1, 0, 1, -1}}}
          .Build();
  for (const Preset preset : kPresets) {
    TrainOptions options = Small(preset);
    options.edge_columns = {"probability"};
    options.batch_size = 1;
    options.hidden_layers = {3};
    options.dimensions = 1;
    EXPECT_EQ(Must(TrainEmbedding(graph, options)).model.vectors.num_nodes(), 5);
  }
}

TEST(TrainEmbedding, AnAbsentGpuIsAnErrorAndAutoFindsADevice) {
  TrainOptions options = Small(Preset::kAutoencoder);
  options.device = "cuda:1000";
  EXPECT_THAT(TrainEmbedding(Communities(), options),
              Fails(absl::StatusCode::kFailedPrecondition, "\"cuda:1000\" is absent"));
  options.device = "auto";
  EXPECT_EQ(Must(TrainEmbedding(Communities(), options)).device,
            ResolveDevice("cuda").value_or("cpu"));
}

TEST(TrainOptions, BadValuesAreNamed) {
  const Graph graph = Communities();
  const std::pair<TrainOptions, std::string> cases[] = {
      {{.preset = Preset::kAdversarial}, "needs a group column"},
      {{.preset = Preset::kAdversarial, .sensitive = {{"z"}}}, "\"z\""},
      {{.preset = Preset::kAdversarial, .sensitive = {{"a"}, {"A"}}}, "twice"},
      {{.preset = Preset::kAdversarial, .sensitive = {{"a", NAN}}}, "beta"},
      {{.device = "cuda:-1"}, "unknown device"},
      {{.threads = -1}, "threads"},
      {{.preset = Preset::kHope, .dimensions = 7}, "must be even"},
      {{.preset = Preset::kNode2Vec, .q = 0}, "q is 0; it must be from 0.01 to 100"},
      {{.edge_columns = {"sport"}}, "\"sport\""},
      {{.dimensions = 5000}, "dimensions"},
      {{.hidden_layers = {8, 0}}, "hidden_layers"},
      {{.epochs = 0}, "epochs"},
      {{.learning_rate = 0}, "learning_rate"}};
  for (const auto& [options, text] : cases) {
    EXPECT_THAT(TrainEmbedding(graph, options), IsInvalid(text));
  }
  EXPECT_THAT(TrainEmbedding(TestGraph{.nodes = 3}.Build(), {}), IsInvalid("no edges"));
  EXPECT_THAT(
      TrainEmbedding(TestGraph{.nodes = 2, .edges = {{0, 1}}, .attributes = {{0, 0}}}.Build(),
                     Small(Preset::kAdversarial)),
      IsInvalid("one value"));
}

// The text is hashed into checkpoints, so those of earlier releases resume only while it stays.
TEST(Recipe, IsDescribedAsInStoredCheckpoints) {
  const TrainOptions options{.preset = Preset::kFairElaine,
                             .sensitive = {{"b", 0.5}, {"a"}},
                             .sampled_zeros = 512,
                             .batch_size = 512,
                             .epochs = 75,
                             .pretrain_epochs = 25,
                             .critic_epochs = 5};
  EXPECT_EQ(
      DescribeRecipe(MakeRecipe(options, {.nodes = 100, .edges = 1000, .edge_attributes = 1})),
      "random_seed=1 critics=a:0.02,b:0.5 input=walks walks_per_node=300 walk_length=6 "
      "max_row_entries=64 roles=true edge_attributes=decoder dimensions=128 "
      "hidden_layers=500,300 variational=true edge_hidden_units=0 link_score=decoder "
      "loss=squared-error observed_weight=10 edge_weight=0.3 kl_weight=0.0001 "
      "l1_weight=1e-05 l2_weight=0.03 batching=edges batch_size=512 sampled_zeros=512 "
      "epochs=75 pretrain_epochs=25 critic_epochs=5 critic_steps=3 learning_rate=0.002");
}

TEST(Recipe, ALargerGraphGetsLargerStepsAndNoMoreOfThem) {
  for (const Preset preset : kPresets) {
    const auto batch_size = [&](size_t nodes) {
      return MakeRecipe({.preset = preset}, {.nodes = nodes, .edges = 10 * nodes}).batch_size;
    };
    EXPECT_EQ(batch_size(500), 256);
    for (const int nodes : {30'000, 1'000'000, 8'000'000})
      EXPECT_THAT(nodes / batch_size(nodes), testing::AllOf(testing::Gt(100), testing::Le(128)));
    EXPECT_EQ(batch_size(50'000'000), kMaxBatchSize);
  }
}

TEST(Recipe, WorkAndMemoryGrowWithTheEdges) {
  for (const Preset preset : kPresets) {
    const TrainOptions options{.preset = preset, .sensitive = {{"a"}}};
    const GraphSize large{.nodes = 1'000'000, .edges = 10'000'000, .edge_attributes = 4};
    const GraphSize larger{.nodes = 10'000'000, .edges = 100'000'000, .edge_attributes = 4};
    EXPECT_EQ(MakeRecipe(options, large).epochs, MakeRecipe(options, larger).epochs);
    const double bytes = EstimateTrainingBytes(options, large);
    EXPECT_NEAR(EstimateTrainingBytes(options, larger) / bytes, 9.5, 0.5);
    EXPECT_GT(EstimateTrainingBytes(options, large, /*checkpoints=*/true), bytes);
  }
}

}  // namespace
}  // namespace fairseed
