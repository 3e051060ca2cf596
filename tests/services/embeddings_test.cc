#include <cstring>

#include "absl/strings/str_cat.h"
#include "lib/io/import.h"
#include "tests/services/fixture.h"

namespace fairseed {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

// Two cliques of 12. One talks of sport, the other of music; the topics of s0 -> s1 are blank.
class Embeddings : public ServiceTest {
 protected:
  Embeddings() {
    std::string edges = "source,target,sport,music\n";
    std::string nodes = "id,club\n";
    for (const std::string club : {"s", "m"}) {
      for (int a = 0; a < 12; ++a) {
        absl::StrAppend(&nodes, club, a, ",", club, "\n");
        for (int b = a + 1; b < 12; ++b) {
          if (a == 2 && b == 3) continue;
          absl::StrAppend(&edges, club, a, ",", club, b,
                          club == "m" ? ",0,1\n"
                          : b == 1    ? ",,\n"
                                      : ",1,0\n");
        }
      }
    }
    CHECK_OK(Upload("graphs/clubs", edges, nodes));
  }

  std::string Train(const std::string& options) {
    return Must(Call(&Stub::TrainEmbedding, "graph: 'graphs/clubs' embedding {" + options + "}"))
        .embedding()
        .name();
  }
  auto Export(const std::string& name, const std::string& format) {
    return Fetch(&Stub::ExportEmbedding, "name: '" + name + "' format: FORMAT_" + format);
  }
};

TEST_F(Embeddings, EveryFormatHoldsTheSameVectors) {
  const std::string name = Train("dimensions: 2 epochs: 3");
  const std::string csv = Must(Export(name, "CSV"));
  ASSERT_THAT(csv, StartsWith("id,x1,x2\nm0,"));
  EXPECT_THAT(Must(Export(name, "IDS")), StartsWith("id\nm0\nm1\n"));
  const std::string npy = Must(Export(name, "NPY"));
  ASSERT_EQ(npy.size(), 128U + 24 * 2 * 4);
  EXPECT_THAT(npy, HasSubstr("'shape': (24, 2)"));
  float first = 0;
  std::memcpy(&first, &npy[128], sizeof first);
  EXPECT_EQ(first, std::stof(csv.substr(12)));
  const Graph from_parquet = Must(ImportFiles({{"edges", "source,target\nm0,m1\n"}},
                                              {{"vectors", Must(Export(name, "PARQUET"))}}, {}))
                                 .graph;
  const Attribute& x1 = *from_parquet.FindAttribute("x1");
  EXPECT_EQ(from_parquet.num_nodes(), 24U);
  EXPECT_EQ(std::stof(x1.values[x1.codes[0]]), first);
  EXPECT_THAT(Export(name, "EDGE_ATTRIBUTES"), IsInvalid("no edge decoder"));
  EXPECT_THAT(Export("embeddings/none", "CSV"),
              Fails(absl::StatusCode::kNotFound, "embeddings/none"));
}

TEST_F(Embeddings, AStoredOneGivesTheSeedsOfItsOptionsAndFitsOnlyItsGraph) {
  const std::string options = "preset: PRESET_ELAINE hidden_layers: 16 dimensions: 4 epochs: 5";
  const auto find = [&](const std::string& graph, const std::string& embedding) {
    return Call(&Stub::FindFairSeeds, "graph: 'graphs/" + graph +
                                          "' k: 4 method: METHOD_NORMAL_EMBEDDING embedding {" +
                                          embedding + "}");
  };
  const std::string stored = "stored: '" + Train(options) + "'";
  EXPECT_EQ(Ids(Must(find("clubs", stored))), Ids(Must(find("clubs", options))));
  EXPECT_THAT(find("clubs", stored + " epochs: 1"), IsInvalid("no other option"));
  ASSERT_THAT(Upload("graphs/stars"), IsOk());
  EXPECT_THAT(find("stars", stored), IsInvalid("another graph"));
}

TEST_F(Embeddings, ElainePredictsMissingLinksAndTopics) {
  const std::string name = Train("preset: PRESET_ELAINE hidden_layers: 32 dimensions: 8");
  const auto links =
      Must(Call(&Stub::PredictLinks, "embedding: '" + name + "' ids: 's2' count: 1"));
  EXPECT_EQ(links.links(0).target(), "s3");
  const Graph completed = Must(ImportFiles({{"edges", Must(Export(name, "EDGE_ATTRIBUTES"))}}, {},
                                           {.direction = Direction::kInfluences}))
                              .graph;
  const ArcId blank = completed.out().offsets[*completed.ids().Find("s0")];
  EXPECT_GT(completed.FindEdgeColumn("sport")->values[blank], 0.8);
  EXPECT_LT(completed.FindEdgeColumn("music")->values[blank], 0.2);
}

TEST_F(Embeddings, ACampaignSpreadsAlongTheEdgesOfItsTopic) {
  for (const auto& [topic, seed] : {std::pair{"sport", "s0"}, {"music", "m0"}}) {
    const auto reply = Must(Call(
        &Stub::FindFairSeeds,
        absl::StrCat("graph: 'graphs/clubs' k: 1 diffusion { probability: 1 topics { column: '",
                     topic, "' share: 1 } }")));
    EXPECT_THAT(Ids(reply), ElementsAre(seed));
    EXPECT_NEAR(reply.reach().total().fraction(), 0.5, 0.01);
    EXPECT_THAT(reply.assumptions().summary(), HasSubstr("predicted by ELAINE"));
  }
}

TEST_F(Embeddings, ScoringRunsEveryTaskThatApplies) {
  const auto scores = Must(Call(&Stub::EvaluateEmbedding, R"(
      graph: "graphs/clubs" group_attributes: "club" label_attributes: "club"
      embedding { preset: PRESET_ELAINE ablation: ABLATION_ELAINE hidden_layers: 32 dimensions: 8 })"))
                          .scores();
  EXPECT_GT(scores.links().embedding().mean_average_precision(),
            scores.links().random_vectors().mean_average_precision());
  EXPECT_EQ(scores.classification_size(), 8);
  EXPECT_GT(scores.classification(7).embedding().micro(), 0.9);
  EXPECT_GT(scores.leakage(0).embedding().linear(), 0.9);
  EXPECT_LT(scores.edge_attributes().embedding(), scores.edge_attributes().column_mean());
}

TEST_F(Embeddings, AnAbsentGpuAndALossThatIsNotFiniteAreErrorsThatStoreNothing) {
  const size_t artifacts = CountArtifacts();
  EXPECT_THAT(Call(&Stub::TrainEmbedding, "graph: 'graphs/clubs' embedding { device: 'cuda:63' }"),
              Fails(absl::StatusCode::kFailedPrecondition, "cuda:63"));
  EXPECT_THAT(Call(&Stub::TrainEmbedding,
                   "graph: 'graphs/clubs' embedding { preset: PRESET_ELAINE learning_rate: 1e6 }"),
              Fails(absl::StatusCode::kOutOfRange, "diverged"));
  EXPECT_EQ(CountArtifacts(), artifacts);
}

}  // namespace
}  // namespace fairseed
