// Several embeddings side by side, uploaded vectors, and repeated runs.

#include <cmath>

#include "tests/services/fixture.h"

namespace fairseed {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

class Scoring : public ServiceTest {
 protected:
  Scoring() { CHECK_OK(UploadTown()); }

  auto Score(const std::string& fields) {
    return Call(&Stub::EvaluateEmbedding, "graph: 'graphs/town' " + fields);
  }
  std::string Train(const std::string& options) {
    return Must(Call(&Stub::TrainEmbedding, "graph: 'graphs/town' embedding {" + options + "}"))
        .embedding()
        .name();
  }
  std::string Export(const std::string& name, const std::string& format) {
    return Must(Fetch(&Stub::ExportEmbedding, Named(name) + " format: FORMAT_" + format));
  }
};

TEST_F(Scoring, EachOfSeveralEmbeddingsScoresAsItDoesAloneWithThatRandomSeed) {
  const std::string hope = " { preset: PRESET_HOPE dimensions: 8 } ";
  const std::string links = " tasks: EMBEDDING_TASK_LINKS ";
  const auto both = Must(Score("embedding { preset: PRESET_SPECTRAL dimensions: 8 } compare_with" +
                               hope + links + "repeats: 2 random_seed: 5"));
  const auto map = [](const v1::EmbeddingScores& scores) {
    return scores.links().embedding().mean_average_precision();
  };
  const auto& result = both.results(1);
  EXPECT_EQ(result.name(), "hope");
  const double first = map(result.runs(0));
  const double second = map(result.runs(1));
  EXPECT_EQ(second, map(Must(Score("embedding" + hope + links + "random_seed: 6")).scores()));
  EXPECT_NE(first, second);
  EXPECT_NEAR(map(result.mean()), (first + second) / 2, 1e-12);
  EXPECT_NEAR(map(result.deviation()), std::abs(first - second) / std::sqrt(2), 1e-12);
  EXPECT_THAT(Score("repeats: 101"), IsInvalid("repeats"));
}

TEST_F(Scoring, SeveralEmbeddingsGiveTheCurveOverDimensions) {
  const auto reply = Must(
      Score("embedding { preset: PRESET_SPECTRAL } compare_with { preset: PRESET_GF epochs: 2 }"));
  const auto& curve = reply.results(0).mean().by_dimensions();
  ASSERT_EQ(curve.size(), 8);
  EXPECT_EQ(std::pair(curve[0].value(), curve[7].value()), std::pair(2.0, 256.0));
  EXPECT_GT(curve[4].mean_average_precision(), curve[0].mean_average_precision());
  EXPECT_THAT(Must(Fetch(&Stub::DownloadArtifact, Named(reply.report()))), HasSubstr("<svg"));
}

TEST_F(Scoring, ExportedVectorsScoreTheSameWhenUploadedAgain) {
  const std::string name = Train("preset: PRESET_SPECTRAL dimensions: 8");
  const auto f1 = [&](const std::string& embedding) {
    return Must(Score("label_attributes: 'age' tasks: EMBEDDING_TASK_CLASSIFICATION embedding { "
                      "stored: '" +
                      embedding + "' }"))
        .scores()
        .classification(7)
        .embedding()
        .micro();
  };
  const auto from_csv = Must(UploadVectors("graphs/town", Export(name, "CSV")));
  EXPECT_TRUE(from_csv.uploaded());
  EXPECT_NEAR(f1(from_csv.name()), f1(name), 0.01);
  EXPECT_EQ(Must(UploadVectors("graphs/town", Export(name, "PARQUET"))).name(), from_csv.name());
  EXPECT_EQ(Must(UploadVectors("graphs/town", Export(name, "NPY"), Export(name, "IDS"))).name(),
            from_csv.name());
  EXPECT_THAT(Call(&Stub::FindFairSeeds,
                   "graph: 'graphs/town' k: 4 group_attributes: 'age' method: "
                   "METHOD_FAIR_EMBEDDING embedding { stored: '" +
                       from_csv.name() + "' }"),
              IsOk());
  EXPECT_THAT(Score("repeats: 2 embedding { stored: '" + from_csv.name() + "' }"),
              IsInvalid("each run hides other edges"));
  EXPECT_THAT(UploadVectors("graphs/town", "id,x\nada.ash,1\nstranger,2\n"),
              IsInvalid("for 1 of the graph's 300 people"));
}

TEST_F(Scoring, VectorsFitAlsoIfTheirToolKeptTheGuardOfAnId) {
  ASSERT_THAT(Upload("graphs/at", "source,target\n@ann,@bo\n", ""), IsOk());
  EXPECT_EQ(Must(UploadVectors("graphs/at", "id,x\n''@ann,1\n'@bo,2\n")).people_without_vector(),
            0);
}

TEST_F(Scoring, AFactorizationOfTooManyDimensionsIsRefused) {
  EXPECT_THAT(Score("embedding { preset: PRESET_SPECTRAL dimensions: 1025 }"), IsInvalid("1024"));
}

TEST_F(Scoring, OnlyAnAdminUploadsVectorsOrGetsTheTrainingEdges) {
  const std::string request =
      "graph: 'graphs/town' embedding { preset: PRESET_SPECTRAL } training_edges: true";
  SetAccess(
      "tenants { name: 'default' tokens { name: 'boss' scope: SCOPE_ADMIN } "
      "tokens { name: 'app' scope: SCOPE_QUERY } }");
  const auto denied = Fails(absl::StatusCode::kPermissionDenied, "");
  EXPECT_THAT(As("app").UploadVectors("graphs/town", "id,x\nada.ash,1\n"), denied);
  EXPECT_THAT(As("app").Call(&Stub::EvaluateEmbedding, request), denied);
  const auto reply = Must(As("boss").Call(&Stub::EvaluateEmbedding, request));
  EXPECT_THAT(Must(As("boss").Fetch(&Stub::DownloadArtifact, Named(reply.training_edges()))),
              StartsWith("source,target\n"));
}

TEST_F(Scoring, RepeatsOfAComparisonGiveTheSpreadOfItsRuns) {
  const auto reply = Must(Call(&Stub::CompareMethods, R"(
      campaign { graph: "graphs/town" group_attributes: "age" diffusion { probability: 0.04 } }
      k: [3, 6] contenders { method: METHOD_RANDOM } repeats: 3)"));
  const auto& curve = reply.curves(0);
  ASSERT_EQ(curve.further_runs_size(), 2);
  std::vector<double> totals = {curve.points(1).reach().total().fraction()};
  for (const auto& run : curve.further_runs())
    totals.push_back(run.points(1).reach().total().fraction());
  const auto& spread = curve.spreads(1).total();
  EXPECT_NEAR(spread.mean(), (totals[0] + totals[1] + totals[2]) / 3, 1e-12);
  EXPECT_EQ(spread.least(), std::ranges::min(totals));
  EXPECT_EQ(spread.most(), std::ranges::max(totals));
  EXPECT_GT(spread.deviation(), 0);
}

TEST_F(Scoring, TheHybridNeverGivesTheWorstGroupLessThanGreedyEvenOnPoorVectors) {
  const auto reply = Must(Call(&Stub::CompareMethods, R"(
      campaign { graph: "graphs/town" group_attributes: ["age", "language"] effort: EFFORT_QUICK
                 diffusion { probability: 0.04 } embedding { preset: PRESET_GF epochs: 1 } }
      k: 12 repeats: 3
      contenders [{ method: METHOD_GREEDY }, { method: METHOD_FAIR_EMBEDDING_GREEDY }])"));
  EXPECT_GT(reply.curves(1).spreads(0).worst_group().least(),
            reply.curves(0).spreads(0).worst_group().most());
}

}  // namespace
}  // namespace fairseed
