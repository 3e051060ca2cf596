// Tokens, tenants and quotas.

#include <deque>
#include <map>

#include "absl/strings/substitute.h"
#include "google/protobuf/wrappers.pb.h"
#include "grpcpp/impl/client_unary_call.h"
#include "tests/services/fixture.h"

namespace fairseed {
namespace {

using absl::StatusCode;

std::string TokenJson(const std::string& token, const std::string& scope) {
  return absl::Substitute(R"({"name": "$0", "scope": "SCOPE_$1", "sha256": "$2"})", token, scope,
                          Digest(token));
}

class Tenants : public ServiceTest {
 protected:
  Tenants() {
    std::filesystem::create_directory(dir / "acme-files");
    dir.Write("acme-files/edges.csv", kStarEdges);
    WriteAccess("{}");
    Restart();
  }

  void WriteAccess(const std::string& quota, const std::string& admin = "boss") {
    settings.access_file = dir.Write(
        "access.json",
        absl::Substitute(
            R"({"tenants": [{"name": "acme", "tokens": [$0, $1, $2], "quota": $3, "importLocations": ["$4"]},
                                         {"name": "rival", "tokens": [$5]}]})",
            TokenJson(admin, "ADMIN"), TokenJson("app", "QUERY"), TokenJson("other-app", "QUERY"),
            quota, dir / "acme-files", TokenJson("rival", "ADMIN")));
  }

  // Gives acme a graph, an embedding, a report and a job.
  void Furnish() {
    const Client boss = As("boss");
    CHECK_OK(boss.Upload("graphs/stars", kStarEdges, kStarNodes, "item,id,time\nx,big,1\n"));
    probabilities = Must(boss.Call(&Stub::LearnInfluence, "graph: 'graphs/stars'")).probabilities();
    const auto trained =
        Must(boss.Call(&Stub::TrainEmbedding, "graph: 'graphs/stars' embedding { epochs: 1 }"));
    embedding = trained.embedding().name();
    report = trained.report();
    job = Must(As("app").Call(&Stub::SubmitJob, kSubmit)).name();
    CHECK_EQ(boss.Watch(job).state(), v1::Job::STATE_SUCCEEDED);
  }

  // Makes every call on acme's things, and last deletes them.
  std::map<std::string, absl::Status> CallAll(const Client& client) const {
    const std::string graph = "graph: 'graphs/stars' embedding { epochs: 1 } ";
    ClientCall watch = client.Begin();
    const auto reader =
        client.stub->WatchJob(watch.context(), FromText<v1::WatchJobRequest>(Named(job)));
    for (v1::Job seen; reader->Read(&seen);) {
    }
    return {
        {"FindFairSeeds", client.Call(&Stub::FindFairSeeds, "graph: 'graphs/stars' k: 1").status()},
        {"EvaluateSeeds",
         client.Call(&Stub::EvaluateSeeds, "graph: 'graphs/stars' seeds { id: 'big' }").status()},
        {"CompareMethods",
         client
             .Call(&Stub::CompareMethods,
                   "campaign { graph: 'graphs/stars' } k: 1 contenders { method: METHOD_DEGREE }")
             .status()},
        {"ReviewCampaign",
         client
             .Call(&Stub::ReviewCampaign,
                   "campaign { graph: 'graphs/stars' seeds { id: 'big' } } outcome { id: 'x1' }")
             .status()},
        {"LearnInfluence", client.Call(&Stub::LearnInfluence, "graph: 'graphs/stars'").status()},
        {"ExportProbabilities",
         client.Fetch(&Stub::ExportProbabilities, Named(probabilities)).status()},
        {"TrainEmbedding", client.Call(&Stub::TrainEmbedding, graph).status()},
        {"EvaluateEmbedding", client.Call(&Stub::EvaluateEmbedding, graph).status()},
        {"UploadEmbedding",
         client.UploadVectors("graphs/stars", "id,x\nbig,1\nsmall,2\nlone,3\nx1,4\nx2,5\nx3,6\n")
             .status()},
        {"ExportEmbedding", client.Fetch(&Stub::ExportEmbedding, Named(embedding)).status()},
        {"PredictLinks",
         client.Call(&Stub::PredictLinks, "ids: 'big' embedding: '" + embedding + "'").status()},
        {"DownloadArtifact", client.Fetch(&Stub::DownloadArtifact, Named(report)).status()},
        {"UploadGraph",
         client.Upload("graphs/uploaded", kStarEdges, kStarNodes, "item,id,time\nx,big,1\n")
             .status()},
        {"AppendGraph", client.Append("graphs/stars", "", "", "item,id,time\nx,big,1\n").status()},
        {"ImportGraph",
         client
             .Call(&Stub::ImportGraph, "name: 'graphs/imported' options { direction: 1 } edges: '" +
                                           dir / "acme-files/edges.csv'")
             .status()},
        {"GetGraph", client.Call(&Stub::GetGraph, Named("graphs/stars")).status()},
        {"ListGraphs", client.Call(&Stub::ListGraphs, "").status()},
        {"SubmitJob", client.Call(&Stub::SubmitJob, kSubmit).status()},
        {"GetJob", client.Call(&Stub::GetJob, Named(job)).status()},
        {"ListJobs", client.Call(&Stub::ListJobs, "").status()},
        {"WatchJob", FromGrpc(reader->Finish(), "the server")},
        {"CancelJob", client.Call(&Stub::CancelJob, Named(job)).status()},
        {"DeleteJob", client.Call(&Stub::DeleteJob, Named(job)).status()},
        {"ErasePeople", client.Call(&Stub::ErasePeople, "name: 'graphs/stars' ids: 'x6'").status()},
        {"ReadmitPeople",
         client.Call(&Stub::ReadmitPeople, "name: 'graphs/stars' all: true").status()},
        {"DeleteGraph",
         client.Call(&Stub::DeleteGraph, "name: 'graphs/stars' force: true").status()}};
  }

  static constexpr char kSubmit[] =
      "request_id: 'r' request { find_fair_seeds { graph: 'graphs/stars' k: 1 } }";
  std::string embedding;
  std::string probabilities;
  std::string report;
  std::string job;
};

TEST_F(Tenants, EveryCallNeedsAKnownTokenOfItsScope) {
  Furnish();
  const auto without = CallAll(As(""));
  const auto wrong = CallAll(As(Digest("boss")));
  const auto query = CallAll(As("app"));
  const auto admin = CallAll(As("boss"));
  const auto* service =
      google::protobuf::DescriptorPool::generated_pool()->FindServiceByName(Orchestrator::kName);
  const std::set<std::string> for_admins = {
      "ExportEmbedding", "PredictLinks",    "DownloadArtifact", "UploadGraph",
      "ImportGraph",     "DeleteGraph",     "DeleteJob",        "ExportProbabilities",
      "ErasePeople",     "UploadEmbedding", "ReadmitPeople",    "AppendGraph"};
  for (int i = 0; i < service->method_count(); ++i) {
    const std::string method(service->method(i)->name());
    SCOPED_TRACE(method);
    EXPECT_THAT(without.at(method), HasReason(kTokenMissing));
    EXPECT_THAT(wrong.at(method), HasReason(kTokenInvalid));
    EXPECT_THAT(admin.at(method), IsOk());
    EXPECT_EQ(Reason::Of(query.at(method)), for_admins.contains(method) ? "ADMIN_REQUIRED" : "OK");
  }
}

TEST_F(Tenants, AnotherTenantGetsTheSameAnswersWhetherOrNotTheyExist) {
  Furnish();
  const auto beside = CallAll(As("rival"));
  EXPECT_EQ(Must(As("rival").Call(&Stub::ListJobs, "")).jobs_size(), 0);
  EXPECT_EQ(Must(As("rival").Call(&Stub::ListGraphs, "")).graphs_size(), 1);
  // By now the rival has a graph with the same digest, and none of what acme computed from it.
  EXPECT_EQ(CallAll(As("rival")), beside);
  ASSERT_THAT(As("boss").Call(&Stub::DeleteGraph, "name: 'graphs/stars' force: true"), IsOk());
  EXPECT_EQ(CallAll(As("rival")), beside);
  for (const auto& [method, status] : beside) {
    const bool own = method == "UploadGraph" || method.starts_with("List");
    EXPECT_EQ(status.code(), own                       ? StatusCode::kOk
                             : method == "ImportGraph" ? StatusCode::kPermissionDenied
                                                       : StatusCode::kNotFound)
        << method;
  }
}

TEST_F(Tenants, AQueryTokenSeesOnlyItsOwnJobs) {
  Furnish();
  const Client other = As("other-app");
  EXPECT_THAT(other.Call(&Stub::GetJob, Named(job)), Fails(StatusCode::kNotFound, job));
  EXPECT_THAT(other.Call(&Stub::CancelJob, Named(job)), Fails(StatusCode::kNotFound, job));
  EXPECT_NE(Must(other.Call(&Stub::SubmitJob, kSubmit)).name(), job);
  EXPECT_EQ(Must(other.Call(&Stub::ListJobs, "")).jobs_size(), 1);
  EXPECT_EQ(Must(As("boss").Call(&Stub::ListJobs, "")).jobs_size(), 4);
}

TEST_F(Tenants, QuotasBindOneTenantAlone) {
  WriteAccess(R"({"jobs": 1, "graphs": 1, "graphMib": 1})");
  Restart();
  const Client boss = As("boss");
  ASSERT_THAT(boss.Upload("graphs/stars"), IsOk());
  EXPECT_THAT(boss.Upload("graphs/second", "1,2\n", ""), HasReason(kQuotaExceeded));
  std::string large;
  for (int i = 0; i < 100'000; ++i) absl::StrAppend(&large, i, ",", i + 1, "\n");
  EXPECT_THAT(boss.Upload("graphs/stars", large, ""),
              Fails(StatusCode::kResourceExhausted, "1 MiB"));
  EXPECT_EQ(CountArtifacts(), 1U);
  const std::string endless =
      absl::StrCat("request { find_fair_seeds { graph: 'graphs/stars' k: 1", kEndless, "} }");
  ASSERT_THAT(boss.Call(&Stub::SubmitJob, endless), IsOk());
  EXPECT_THAT(As("app").Call(&Stub::SubmitJob, endless), HasReason(kQuotaExceeded));
  ASSERT_THAT(As("rival").Upload("graphs/stars"), IsOk());
  EXPECT_THAT(As("rival").Call(&Stub::SubmitJob, endless), IsOk());
}

TEST_F(Tenants, OneTenantsLongWorkLeavesRoomForAnothers) {
  WriteAccess(R"({"calls": 1})");
  settings.job_threads = 1;
  Restart();
  const Client boss = As("boss");
  const Client rival = As("rival");
  ASSERT_THAT(boss.Upload("graphs/stars"), IsOk());
  ASSERT_THAT(rival.Upload("graphs/stars"), IsOk());
  const std::string endless = absl::StrCat("graph: 'graphs/stars' k: 1", kEndless);
  const auto submit = [&] {
    return Must(boss.Call(&Stub::SubmitJob, "request { find_fair_seeds {" + endless + "} }"))
        .name();
  };
  const auto count = [&](const std::string& state) {
    return Must(boss.Call(&Stub::ListJobs, "state: STATE_" + state)).jobs_size();
  };
  boss.Watch(submit(), IsSimulating);
  submit();
  EXPECT_EQ(rival.Watch(Must(rival.Call(&Stub::SubmitJob, kSubmit)).name()).state(),
            v1::Job::STATE_SUCCEEDED);
  EXPECT_EQ(count("QUEUED"), 1);

  const std::jthread caller([&](const std::stop_token& stop) {
    v1::FindFairSeedsResponse reply;
    boss.stub->FindFairSeeds(boss.Begin(stop).context(),
                             FromText<v1::FindFairSeedsRequest>(endless), &reply);
  });
  ASSERT_TRUE(Eventually([&] { return count("RUNNING") == 2; }));
  EXPECT_THAT(boss.Upload("graphs/stars"), HasReason(kQuotaExceeded));
  EXPECT_THAT(rival.Upload("graphs/stars"), IsOk());
}

TEST_F(Tenants, AStrangerCostsNeitherParsingNorTheServersThreads) {
  using google::protobuf::Empty;
  using grpc::internal::RpcMethod;
  const auto channel = Must(Dial(server->address(), {}));
  google::protobuf::BytesValue malformed;
  malformed.set_value("\xff");  // As a GetGraphRequest, a name that is not UTF-8.
  const auto send = [&](const std::string& bearer) {
    Empty reply;
    const RpcMethod method("/fairseed.v1.FairSeedService/GetGraph", RpcMethod::NORMAL_RPC);
    return FromGrpc(grpc::internal::BlockingUnaryCall(
                        channel.get(), method, ClientCall({}, bearer).context(), malformed, &reply),
                    "");
  };
  EXPECT_THAT(send(""), HasReason(kTokenMissing));
  EXPECT_THAT(send("app"), IsInvalid("cannot be read"));

  const RpcMethod reflection("/grpc.reflection.v1.ServerReflection/ServerReflectionInfo",
                             RpcMethod::BIDI_STREAMING);
  std::deque<grpc::ClientContext> contexts(700);
  std::vector<std::unique_ptr<grpc::ClientReaderWriter<Empty, Empty>>> idle;
  idle.reserve(contexts.size());
  for (grpc::ClientContext& context : contexts) {
    idle.emplace_back(grpc::internal::ClientReaderWriterFactory<Empty, Empty>::Create(
        channel.get(), reflection, &context));
  }
  Empty none;
  EXPECT_FALSE(idle.back()->Read(&none));
  EXPECT_TRUE(Eventually([&] { return As("app").Call(&Stub::ListGraphs, "").ok(); }));
  for (grpc::ClientContext& context : contexts) context.TryCancel();
}

TEST_F(Tenants, AChangedFileTakesEffectAndABrokenOneAdmitsNoOne) {
  const auto reason = [&](const std::string& bearer) {
    return Reason::Of(As(bearer).Call(&Stub::ListGraphs, "").status());
  };
  WriteAccess("{}", "successor");
  EXPECT_TRUE(Eventually([&] { return reason("boss") == "TOKEN_INVALID"; }));
  EXPECT_EQ(reason("successor"), "OK");
  dir.Write("access.json", "{");
  EXPECT_TRUE(Eventually([&] { return reason("successor") == "STORE_UNAVAILABLE"; }));
  EXPECT_THAT(CallersOf(FromText<v1::Access>("tenants { name: '../x' }")),
              IsInvalid("tenant name"));
  const auto listing = [](const std::string& fields) {
    return CallersOf(FromText<v1::Access>("tenants { name: 'x' tokens { name: 'x' sha256: '" +
                                          Digest("x") + "' " + fields + " } }"));
  };
  EXPECT_THAT(listing("scope: SCOPE_ADMIN attributes: 'age'"), IsInvalid("takes no list"));
  EXPECT_THAT(listing("scope: SCOPE_QUERY attributes: ' '"), IsInvalid("without a name"));
}

}  // namespace
}  // namespace fairseed
