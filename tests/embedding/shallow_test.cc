// The embedders without a neural network, and the kernels that all share, against dense or plain
// forms.
#include <Eigen/Eigenvalues>
#include <cmath>
#include <map>
#include <vector>

#include "hwy/targets.h"
#include "lib/embedding/factorization/svd.h"
#include "lib/embedding/kernels.h"
#include "lib/embedding/score.h"
#include "lib/embedding/walks/node2vec.h"
#include "tests/embedding/fixtures.h"

namespace fairseed::embedding {
namespace {

constexpr Preset kShallow[] = {Preset::kGf, Preset::kHope, Preset::kNode2Vec, Preset::kSpectral};

Eigen::MatrixXd AdjacencyOf(const Graph& graph) {
  Eigen::MatrixXd matrix = Eigen::MatrixXd::Zero(graph.num_nodes(), graph.num_nodes());
  for (NodeId node = 0; node < graph.num_nodes(); ++node) {
    for (const NodeId other : graph.out()[node]) matrix(node, other) = 1;
  }
  return matrix;
}

// Descending.
Eigen::VectorXd SingularValues(const Eigen::MatrixXd& matrix) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
      Eigen::MatrixXd(matrix.transpose() * matrix));
  return solver.eigenvalues().reverse().cwiseMax(0).cwiseSqrt();
}

template <typename Body>
void OnEveryInstructionSet(const Body& body) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const size_t width : {1, 7, 64, 141}) body(width);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(EmbeddingKernels, TheSparseProductEqualsTheDenseOne) {
  const Graph graph = Communities();
  OnEveryInstructionSet([&](size_t width) {
    const Dense in = RandomDense(graph.num_nodes(), width, 1, 1);
    Dense out = RandomDense(graph.num_nodes(), width, 1, 2);
    MultiplySparse(graph.out(), std::vector<float>(graph.num_arcs(), 0.5), in, out);
    const Eigen::MatrixXd expected = 0.5 * AdjacencyOf(graph) * Eigen::MatrixXd(in.cast<double>());
    EXPECT_TRUE(out.cast<double>().isApprox(expected, 1e-5)) << width;
  });
}

TEST(EmbeddingKernels, TanhAndTheLossesFollowTheirFormulas) {
  OnEveryInstructionSet([](size_t width) {
    const Dense logits = RandomDense(1, width, 50, 1).array().cube() / 2500;
    const Dense targets = RandomDense(1, width, 1, 2).cwiseAbs();
    Dense values = logits;
    TanhInPlace({values.data(), width});
    EXPECT_LT((values.array() - logits.array().tanh()).abs().maxCoeff(), 1e-6);
    for (const auto loss : {ReconstructionLoss::kCrossEntropy, ReconstructionLoss::kSquaredError}) {
      values = logits;
      const float sum = FitInPlace(loss, {values.data(), width}, targets.data(), targets.data());
      double expected = 0;
      for (size_t i = 0; i < width; ++i) {
        const double x = logits(i);
        const double t = targets(i);
        const double y = 1 / (1 + std::exp(-x));
        const bool squared = loss == ReconstructionLoss::kSquaredError;
        expected += t * (squared ? (y - t) * (y - t) : std::log1p(std::exp(x)) - t * x);
        EXPECT_NEAR(values(i), t * (y - t) * (squared ? 2 * y * (1 - y) : 1), 1e-6);
      }
      EXPECT_NEAR(sum, expected, 1e-5 * (1 + expected));
    }
  });
}

TEST(EmbeddingKernels, SkipGramTakesWord2VecsSteps) {
  OnEveryInstructionSet([](size_t width) {
    Dense vectors = RandomDense(7, width, 0.5, 1);
    Dense plain = vectors;
    constexpr int kOutputs[] = {2, 3, 2, 4, 5, 6};  // One negative sample is the center itself.
    std::array<float*, kNegatives + 1> outputs{};
    for (size_t o = 0; o < outputs.size(); ++o) outputs[o] = vectors.row(kOutputs[o]).data();
    SkipGramSteps({{vectors.row(0).data(), vectors.row(1).data()}}, outputs, width, 0.1);
    for (const int input : {0, 1}) {
      const Eigen::RowVectorXf before = plain.row(input);
      for (int output = 2; output < 7; ++output) {
        const float slope =
            0.1F * ((output == 2) - 1 / (1 + std::exp(-before.dot(plain.row(output)))));
        plain.row(input) += slope * plain.row(output);
        plain.row(output) += slope * before;
      }
    }
    EXPECT_TRUE(vectors.isApprox(plain, 1e-5)) << width;
  });
}

TEST(Hope, AgreesWithADenseDecomposition) {
  for (const bool directed : {false, true}) {
    for (const int rank : {3, 12, 200}) {
      const Graph graph = Communities(121, directed);
      const Eigen::MatrixXd adjacency = AdjacencyOf(graph);
      const Eigen::MatrixXd step = 0.5 / SingularValues(adjacency)[0] * adjacency;
      Eigen::MatrixXd katz = step;
      for (int term = 0; term < 40; ++term) katz = step + Eigen::MatrixXd(step * katz);
      const Eigen::VectorXd exact = SingularValues(katz);

      const EmbeddingModel model =
          Must(TrainEmbedding(graph, {.preset = Preset::kHope, .dimensions = 2 * rank})).model;
      Eigen::MatrixXd halves(graph.num_nodes(), 2 * rank);
      for (NodeId node = 0; node < graph.num_nodes(); ++node) {
        for (int d = 0; d < 2 * rank; ++d)
          halves(node, d) = model.vectors[node][d] * model.scale[d] + model.center[d];
      }
      const Eigen::MatrixXd sources = halves.leftCols(rank);
      const Eigen::MatrixXd product = sources * Eigen::MatrixXd(halves.rightCols(rank).transpose());
      const Eigen::Index kept = std::min<Eigen::Index>(rank, exact.size());
      for (Eigen::Index i = 0; i < kept; ++i)
        EXPECT_NEAR(sources.col(i).squaredNorm(), exact[i], 0.01 * exact[i] + 1e-3)
            << rank << " " << i;
      // No matrix of this rank is nearer (Eckart and Young).
      EXPECT_NEAR((product - katz).norm(), exact.tail(exact.size() - kept).norm(),
                  0.003 * katz.norm())
          << rank;
      std::vector<float> scores(graph.num_nodes());
      ModelScorer(model)(5, scores);
      EXPECT_NEAR(scores[11], (product(5, 11) + product(11, 5)) / 2, 1e-5);
    }
  }
}

TEST(Node2Vec, StepsFollowPAndQ) {
  // From 0 to 1, a walk may go back, to 2 which is beside 0, or on to 3 or 4.
  const Graph graph =
      TestGraph{.nodes = 5, .edges = {{0, 1}, {0, 2}, {1, 2}, {1, 3}, {1, 4}}}.Build();
  for (const auto& [p, q] : {std::pair(1.0, 1.0), {0.1, 4.0}, {4.0, 0.25}, {0.02, 0.5}}) {
    Random random(1);
    std::map<NodeId, double> counts;
    double total = 0;
    for (int i = 0; i < 40'000; ++i) {
      std::array<NodeId, 3> walk = {0};
      BiasedWalk(graph.out(), p, q, random, walk);
      counts[walk[2]] += walk[1] == 1;
      total += walk[1] == 1;
    }
    const double sum = 1 / p + 1 + 2 / q;
    EXPECT_NEAR(counts[0] / total, 1 / p / sum, 0.012);
    EXPECT_NEAR(counts[2] / total, 1 / sum, 0.012);
    EXPECT_NEAR(counts[4] / total, 1 / q / sum, 0.012);
  }
}

TEST(ShallowEmbedders, EachPredictsHiddenLinks) {
  for (const Preset preset : kShallow) {
    const LinkPredictionReport report =
        Must(ScoreLinkPrediction(Communities(), {.preset = preset, .dimensions = 12}, {}));
    EXPECT_GT(report.method.mean_average_precision,
              3 * report.random_vectors.mean_average_precision)
        << PresetName(preset);
  }
}

TEST(ShallowEmbedders, CopeWithGraphsOfLowRankAndFewPeople) {
  TestGraph star{.nodes = 400};
  for (NodeId leaf = 1; leaf < 390; ++leaf) star.edges.push_back({0, leaf});
  for (const Graph& graph : {star.Build(), TestGraph{.nodes = 2, .edges = {{0, 1}}}.Build(),
                             TestGraph{.nodes = 5, .directed = true, .edges = {{3, 1}}}.Build()}) {
    for (const Preset preset : kShallow) {
      const TrainedEmbedding trained =
          Must(TrainEmbedding(graph, {.preset = preset, .walk_length = 5}));
      const EmbeddingModel model = Must(DecodeEmbeddingModel(EncodeEmbeddingModel(trained.model)));
      EXPECT_EQ(model.vectors.values.size(), 128 * graph.num_nodes());
      EXPECT_THAT(model.vectors.values, testing::Each(testing::FloatNear(0, 1000)))
          << PresetName(preset);
      EXPECT_EQ(trained.last.step, trained.last.steps);
    }
  }
}

TEST(ShallowEmbedders, StopAtTheirNextReportAndRefuseToDiverge) {
  for (const Preset preset : kShallow) {
    std::stop_source source;
    const TrainControl control{source.get_token(),
                               [&](const TrainProgress&) { EXPECT_TRUE(source.request_stop()); }};
    EXPECT_THAT(TrainEmbedding(Communities(), {.preset = preset}, control),
                Fails(absl::StatusCode::kCancelled, ""));
  }
  for (const Preset preset : {Preset::kGf, Preset::kNode2Vec}) {
    EXPECT_THAT(TrainEmbedding(Communities(), {.preset = preset, .learning_rate = 100}),
                Fails(absl::StatusCode::kOutOfRange, "diverged"));
  }
}

}  // namespace
}  // namespace fairseed::embedding
