#include <csignal>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "lib/campaign/contender.h"
#include "lib/embedding/embedder.h"
#include "lib/graph/codec.h"
#include "lib/io/import.h"
#include "services/common/versions.h"
#include "tests/services/fixture.h"
#include "tests/support/graphs.h"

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
  auto FindFair(const std::string& fields) {
    return Call(&Stub::FindFairSeeds,
                "graph: 'graphs/clubs' k: 2 group_attributes: 'club' " + fields);
  }

  // One call straight to a trainer, with options in text format.
  absl::Status TrainOn(Trainer& trainer, const std::string& options) {
    const auto host = Must(Server::Start("", {&trainer}));
    auto request =
        FromText<internal::TrainRequest>("step { tenant: 'default' } options {" + options + "}");
    request.mutable_step()->set_graph(Must(Call(&Stub::GetGraph, Named("graphs/clubs"))).digest());
    request.mutable_step()->set_algorithm_version(kTrainerVersion);
    ClientCall call;
    const auto reader =
        internal::TrainerService::NewStub(host->InProcessChannel())->Train(call.context(), request);
    for (internal::TrainResponse response; reader->Read(&response);) {
    }
    return FromGrpc(reader->Finish(), "the trainer");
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

TEST_F(Embeddings, ARunThatDivergesLeavesNoCheckpoint) {
  const size_t artifacts = CountArtifacts();
  Trainer trainer(*workspace, {.device = "cpu", .checkpoint_seconds = 0});
  EXPECT_THAT(TrainOn(trainer, "preset: PRESET_AUTOENCODER epochs: 40 learning_rate: 1000"),
              Fails(absl::StatusCode::kOutOfRange, "the loss rose from"));
  EXPECT_EQ(CountArtifacts(), artifacts);
}

TEST_F(Embeddings, ATrainerTellsABrokenDeviceFromABadRequest) {
  absl::Status device = absl::OkStatus();
  std::vector<absl::Status> told;
  const TrainerOptions options{
      .device = "cpu",
      .check_devices = [&] { return device; },
      .on_broken_device = [&](const absl::Status& error) { told.push_back(error); }};
  const auto fail = [&] {
    Trainer trainer(*workspace, options);
    return TrainOn(trainer, "preset: PRESET_AUTOENCODER device: 'cuda:63'");
  };
  EXPECT_THAT(fail(), Fails(absl::StatusCode::kFailedPrecondition, "is absent"));
  EXPECT_THAT(told, testing::IsEmpty());
  device = absl::FailedPreconditionError("an illegal memory access");
  EXPECT_THAT(fail(), HasReason(kWorkerLost));
  EXPECT_THAT(told, ElementsAre(device));
}

// Release 0.1.0 wrote it, and these were its options.
TEST(StoredCheckpoint, Resumes) {
  const std::string folder = FAIRSEED_ROOT "tests/stored/checkpoint_1/";
  const std::string checkpoint = Contents(folder + "checkpoint");
  int64_t first_step = 0;
  const TrainControl control{.on_progress =
                                 [&](const TrainProgress& progress) {
                                   if (first_step == 0) first_step = progress.step;
                                 },
                             .resume_from = checkpoint};
  const TrainOptions options{.preset = Preset::kAdversarial,
                             .sensitive = {{"group"}},
                             .dimensions = 2,
                             .hidden_layers = {8},
                             .batch_size = 512,
                             .epochs = 600,
                             .pretrain_epochs = 20,
                             .critic_epochs = 5};
  EXPECT_THAT(TrainEmbedding(Must(DecodeGraph(Contents(folder + "graph"))), options, control),
              IsOk());
  EXPECT_GT(first_step, 16);
}

TEST(HostTrainer, ServesOnlyOnADeviceThatWorksAndEndsWhenItBreaks) {
  static volatile std::sig_atomic_t terminations = 0;
  const auto handler = std::signal(SIGTERM, [](int) { terminations = terminations + 1; });
  const absl::Status broken = absl::FailedPreconditionError("an illegal memory access");
  const auto serve = [&](const TrainerOptions& options) {
    options.on_broken_device(broken);
    options.on_broken_device(broken);
    return absl::OkStatus();
  };
  EXPECT_THAT(HostTrainer({.device = "cuda:63"}, serve),
              Fails(absl::StatusCode::kFailedPrecondition, "is absent"));
  EXPECT_TRUE(terminations == 0);
  EXPECT_EQ(HostTrainer({.device = "cpu"}, serve), broken);
  EXPECT_TRUE(terminations == 1);
  std::signal(SIGTERM, handler);
}

TEST(EmbeddingMethods, TheFairOnesTrainAModelWithCriticsAndTheBaselineWithout) {
  const std::pair<std::string, bool> cases[] = {{"", false},
                                                {"preset: PRESET_AUTOENCODER", false},
                                                {"preset: PRESET_ADVERSARIAL", false},
                                                {"preset: PRESET_ELAINE", true},
                                                {"preset: PRESET_FAIR_ELAINE", true},
                                                {"ablation: ABLATION_VAE", true}};
  const Graph graph =
      TestGraph{.nodes = 4, .edges = {{0, 1}, {2, 3}}, .attributes = {{0, 0, 1, 1}}}.Build();
  for (const auto& [options, elaine] : cases) {
    auto request =
        FromText<v1::FindFairSeedsRequest>("group_attributes: 'a' embedding {" + options + "}");
    const Campaign campaign = Must(Campaign::Resolve(request, {{1}}, {graph}));
    const auto training_of = [&](v1::Method method) {
      return Must(Contender::Resolve({method, 1}, request, campaign, graph))
          .training.value_or(internal::TrainRequest());
    };
    const internal::TrainRequest plain = training_of(v1::METHOD_NORMAL_EMBEDDING);
    EXPECT_EQ(plain.options().preset(), elaine ? v1::PRESET_ELAINE : v1::PRESET_AUTOENCODER);
    EXPECT_THAT(plain.sensitive_attributes(), testing::IsEmpty());
    for (const auto method : {v1::METHOD_FAIR_EMBEDDING, v1::METHOD_FAIR_EMBEDDING_GREEDY}) {
      const internal::TrainRequest fair = training_of(method);
      EXPECT_EQ(fair.options().preset(), elaine ? v1::PRESET_FAIR_ELAINE : v1::PRESET_ADVERSARIAL);
      EXPECT_THAT(fair.sensitive_attributes(), ElementsAre("a"));
    }
  }
}

TEST_F(Embeddings, AFairMethodAndItsBaselineEachGetTheirOwn) {
  const std::string options =
      " embedding { preset: PRESET_ADVERSARIAL epochs: 3 pretrain_epochs: 1 } ";
  const std::string found =
      Must(
          FindFair("method: METHOD_FAIR_EMBEDDING compare_with: METHOD_NORMAL_EMBEDDING" + options))
          .report();
  const std::string compared =
      Must(Call(&Stub::CompareMethods,
                "k: 2 campaign { graph: 'graphs/clubs' group_attributes: 'club'" + options + "}"))
          .report();
  for (const std::string& report : {found, compared}) {
    // A report shows each distinct embedding once.
    EXPECT_THAT(Must(Fetch(&Stub::DownloadArtifact, Named(report))),
                testing::AllOf(HasSubstr("Training for fair-embedding"),
                               HasSubstr("Training for normal-embedding")));
  }
}

TEST_F(Embeddings, OptionsThatWouldMakeAMethodAnotherAreRefused) {
  const std::string fair = "method: METHOD_FAIR_EMBEDDING ";
  EXPECT_THAT(FindFair(fair + "embedding { preset: PRESET_ELAINE }"), IsInvalid("use fair-elaine"));
  EXPECT_THAT(
      FindFair("compare_with: METHOD_NORMAL_EMBEDDING embedding { preset: PRESET_ADVERSARIAL }"),
      IsInvalid("use autoencoder"));
  EXPECT_THAT(FindFair(fair + "embedding { betas { attribute: 'Club' beta: 0 } }"),
              IsInvalid("a beta above 0"));
  const std::string stored = "embedding { stored: '" + Train("epochs: 1") + "' }";
  EXPECT_THAT(FindFair(fair + stored), IsInvalid("trained against a critic"));
  EXPECT_THAT(FindFair(fair + "compare_with: METHOD_NORMAL_EMBEDDING " + stored),
              IsInvalid("trained against a critic"));
  EXPECT_THAT(
      Call(&Stub::CompareMethods,
           "k: 2 campaign { graph: 'graphs/clubs' group_attributes: 'club' " + stored + "}"),
      IsInvalid("trained against a critic"));
}

TEST(EmbeddingMethods, AStoredEmbeddingMustBeOfTheMethodsKind) {
  const auto request = FromText<v1::FindFairSeedsRequest>("group_attributes: ['age', 'club']");
  const auto check = [&](const std::string& critics, v1::Method method) {
    return CheckEmbeddingFits(
        FromText<internal::TrainRequest>(
            "options { preset: PRESET_ADVERSARIAL } sensitive_attributes: " + critics),
        *Must(FindMethod(method)), request.group_attributes());
  };
  EXPECT_THAT(check("[]", v1::METHOD_NORMAL_EMBEDDING), IsOk());
  EXPECT_THAT(check("'age'", v1::METHOD_NORMAL_EMBEDDING), IsInvalid("needs a plain embedding"));
  EXPECT_THAT(check("[]", v1::METHOD_FAIR_EMBEDDING), IsInvalid("against a critic"));
  EXPECT_THAT(check("'age'", v1::METHOD_FAIR_EMBEDDING), IsInvalid("fair to \"club\""));
  EXPECT_THAT(check("['age', 'club', 'town']", v1::METHOD_FAIR_EMBEDDING), IsOk());
}

TEST_F(Embeddings, AnAblationOfEdgeAttributesNeedsAGraphWithSome) {
  ASSERT_THAT(Upload("graphs/stars"), IsOk());
  for (const std::string options : {"ablation: ABLATION_NA_ELAINE", "ablation: ABLATION_ELAINE",
                                    "edge_attributes: EDGE_ATTRIBUTES_DECODER"}) {
    EXPECT_THAT(Call(&Stub::EvaluateEmbedding, "graph: 'graphs/stars' embedding {" + options + "}"),
                IsInvalid("vae-ho-roles"));
  }
}

}  // namespace
}  // namespace fairseed
