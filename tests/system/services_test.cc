// The four binaries as separate processes on loopback, driven by grpcurl.

#include <csignal>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "fairseed/v1/fairseed_service.pb.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/client.h"
#include "tests/support/process.h"

namespace fairseed {
namespace {

using ::testing::HasSubstr;

Outcome Grpcurl(const std::string& address, const std::string& method, const std::string& json) {
  return RunProgram({FAIRSEED_GRPCURL, "-plaintext", "-d", "@", address, method}, json);
}

bool IsSelecting(const v1::Job& job) { return job.progress().activity().starts_with("selecting"); }

class Services : public testing::Test {
 protected:
  Outcome Call(const std::string& method, const std::string& json) const {
    return Grpcurl(orchestrator.address, "fairseed.v1.FairSeedService/" + method, json);
  }

  void UploadTown() const {
    const auto piece = [](const std::string& table, const std::string& file) {
      return absl::StrCat("{\"", table, R"(": {"data": ")", absl::Base64Escape(Contents(file)),
                          "\"}}");
    };
    const auto graph = ReplyOf<v1::Graph>(Call(
        "UploadGraph",
        R"({"header": {"name": "graphs/town", "options": {"direction": "DIRECTION_UNDIRECTED"}}})" +
            piece("edges", TownFiles()[1]) + piece("nodes", TownFiles()[3])));
    ASSERT_EQ(graph.node_count(), 300);
  }

  const ScratchDir data;
  Service trainer{{"fairseed-trainer"}, data};
  Service selector{{"fairseed-selector"}, data};
  Service first{{"fairseed-simulator"}, data};
  Service second{{"fairseed-simulator"}, data};
  Service orchestrator{
      {"fairseed-orchestrator", "--trainer", trainer.address, "--selector", selector.address,
       "--simulator", "ipv4:" + first.address + "," + second.address},
      data};
};

// All that a reply says of seeds and reach.
std::string SeedsAndReach(const v1::FindFairSeedsResponse& reply) {
  v1::FindFairSeedsResponse figures = reply;
  figures.clear_assumptions();
  figures.clear_graph();
  figures.clear_request();
  figures.clear_report();
  std::string json;
  CHECK_OK(google::protobuf::json::MessageToJsonString(figures, &json));
  return json;
}

v1::FindFairSeedsResponse FindByCli(const Arguments& more) {
  return ReplyOf<v1::FindFairSeedsResponse>(
      RunProgram(Arguments{"fairseed", "find", "--group", "age,language", "-k", "8", "--json"} +
                 TownFiles() + more));
}

TEST_F(Services, GivesWhatTheEmbeddedCliGivesOnOneThread) {
  UploadTown();
  const auto remote = ReplyOf<v1::FindFairSeedsResponse>(Call("FindFairSeeds", R"({
      "graph": "graphs/town", "k": 8, "groupAttributes": ["age", "language"],
      "diffusion": {"probability": 0.04}, "compareWith": ["METHOD_FAIR_EMBEDDING"]})"));
  ASSERT_EQ(remote.seeds_size(), 8);
  EXPECT_EQ(SeedsAndReach(remote),
            SeedsAndReach(FindByCli(
                {"--probability", "0.04", "--compare-with", "fair-embedding", "--threads", "1"})));

  // The log shows only a simulation's first shard. These have no other, so the replicas take turns.
  int seed = 0;
  EXPECT_TRUE(Eventually([&] {
    Call("EvaluateSeeds", absl::StrCat(R"({"graph": "graphs/town", "seeds": [{"id": "ada.ash"}],
        "simulation": {"cascades": 1}, "randomSeed": )",
                                       ++seed, "}"));
    return absl::StrContains(first.process.Log(), "\"simulated\"") &&
           absl::StrContains(second.process.Log(), "\"simulated\"");
  }));

  for (Service* service : {&orchestrator, &trainer, &selector, &first, &second}) {
    EXPECT_THAT(Grpcurl(service->address, "grpc.health.v1.Health/Check", "{}").out,
                HasSubstr("\"SERVING\""));
    service->process.Signal(SIGTERM);
    const Outcome end = service->process.Wait();
    EXPECT_EQ(end.status, 0);
  }
}

TEST_F(Services, OutlivesASimulatorAndKeepsNothingOfAOneOffCommand) {
  first.process.Signal(SIGKILL);
  EXPECT_EQ(SeedsAndReach(FindByCli({"--model", "lt", "--server", orchestrator.address})),
            SeedsAndReach(FindByCli({"--model", "lt"})));
  EXPECT_TRUE(std::filesystem::is_empty(data / "artifacts/default"));
}

TEST_F(Services, TheSimulatorsDrawALargeGraphsSamplesAndTheLossOfOneChangesNothing) {
  Succeed({"fairseed", "generate", "power-law", "--people", "20000", "--output", data / "files"});
  const Arguments files = {"--edges", data / "files/edges.csv", "--nodes",
                           data / "files/nodes.csv"};
  Succeed(Arguments{"fairseed", "graphs", "upload", "g", "--server", orchestrator.address} + files);
  const Client client(orchestrator.address);
  // So that the orchestrator is connected to both.
  ASSERT_THAT(client.Call(&Stub::EvaluateSeeds, "graph: 'graphs/g' seeds { id: '0' }"), IsOk());
  for (const Service* simulator : {&first, &second}) simulator->process.Signal(SIGSTOP);
  const std::string name = Must(client.Call(&Stub::SubmitJob,
                                            "request { find_fair_seeds { graph: 'graphs/g' k: 20 "
                                            "group_attributes: 'group' } }"))
                               .name();
  client.Watch(name, IsSelecting);
  absl::SleepFor(absl::Seconds(1));
  const v1::Job waiting = Must(client.Call(&Stub::GetJob, Named(name)));
  EXPECT_TRUE(IsSelecting(waiting) && waiting.progress().done() == 0)
      << waiting.progress().activity();

  first.process.Signal(SIGKILL);
  second.process.Signal(SIGCONT);
  const v1::Job job = client.Watch(name);
  ASSERT_EQ(job.state(), v1::Job::STATE_SUCCEEDED);
  auto embedded = ReplyOf<v1::FindFairSeedsResponse>(
      RunProgram(Arguments{"fairseed", "find", "--group", "group", "-k", "20", "--json"} + files));
  EXPECT_EQ(SeedsAndReach(job.result().find_fair_seeds()), SeedsAndReach(embedded));
}

TEST(Selector, SaysThatItDrainsWhileItWaitsForSamples) {
  const ScratchDir data;
  const Service simulator({"fairseed-simulator"}, data);
  Service selector({"fairseed-selector", "--grace", "0"}, data);
  Service orchestrator(
      {"fairseed-orchestrator", "--selector", selector.address, "--simulator", simulator.address},
      data);
  Succeed({"fairseed", "generate", "power-law", "--people", "20000", "--output", data / "files"});
  Succeed({"fairseed", "graphs", "upload", "g", "--server", orchestrator.address, "--edges",
           data / "files/edges.csv"});
  const Client client(orchestrator.address);
  ASSERT_THAT(client.Call(&Stub::EvaluateSeeds, "graph: 'graphs/g' seeds { id: '0' }"), IsOk());
  simulator.process.Signal(SIGSTOP);
  client.Watch(
      Must(client.Call(&Stub::SubmitJob, "request { find_fair_seeds { graph: 'graphs/g' k: 2 } }"))
          .name(),
      IsSelecting);
  absl::SleepFor(absl::Seconds(1));
  selector.process.Signal(SIGTERM);
  EXPECT_THAT(orchestrator.process.AwaitLog("step retried"), HasSubstr("DRAINING"));
}

TEST_F(Services, ARepeatedCallNeedsNoWorker) {
  UploadTown();
  const auto find = [&](const std::string& k) {
    return Call("FindFairSeeds", R"({"graph": "graphs/town", "method": "METHOD_NORMAL_EMBEDDING",
                                     "embedding": {"epochs": 3}, "k": )" +
                                     k + "}");
  };
  const Outcome before = find("4");
  ASSERT_EQ(before.status, 0) << before.err;
  trainer.process.Signal(SIGKILL);
  EXPECT_EQ(find("5").status, 0);
  for (Service* worker : {&selector, &first, &second}) worker->process.Signal(SIGKILL);
  EXPECT_EQ(find("4").out, before.out);
  EXPECT_THAT(find("6").err, HasSubstr("the selector is unavailable"));
}

TEST(Serve, LoadsLibTorchOnlyToTrainANeuralModel) {
  const ScratchDir data;
  const Service server({"fairseed", "serve"}, data);
  const auto loaded_after = [&](const Arguments& more) {
    FindByCli(Arguments{"--server", server.address} + more);
    return Contents(absl::StrCat("/proc/", server.process.pid(), "/maps"));
  };
  EXPECT_THAT(loaded_after({}), testing::Not(HasSubstr("libtorch")));
  EXPECT_THAT(loaded_after({"--method", "normal-embedding", "--epochs", "2"}),
              HasSubstr("libtorch"));
}

TEST(Serve, FinishesTheCallsUnderWayAfterSigterm) {
  const ScratchDir data;
  Service server({"fairseed", "serve"}, data);
  EXPECT_THAT(
      RunProgram({"fairseed-selector", "--listen", server.address, "--data-dir", data.path()}).err,
      HasSubstr("cannot listen"));
  Process client(Arguments{"fairseed", "find", "-k", "3", "--method", "greedy", "--cascades",
                           "400000", "--graph", "town", "--server", server.address} +
                     TownFiles(),
                 "", /*terminal=*/true);
  client.AwaitLog("simulating");
  server.process.Signal(SIGTERM);
  EXPECT_THAT(client.Wait().out, HasSubstr("Seeds by greedy"));
  EXPECT_EQ(server.process.Wait().status, 0);
}

TEST(Serve, ReportsThatItIsNotServingWhileItDrains) {
  const ScratchDir data;
  Service server({"fairseed", "serve", "--health-listen", "127.0.0.1:0", "--grace", "300"}, data);
  const auto health = [&] {
    return Grpcurl(server.Listening("health"), "grpc.health.v1.Health/Check", "{}").out;
  };
  Process client(Arguments{"fairseed", "find", "-k", "1", "--cascades", "1000000000", "--server",
                           server.address} +
                     TownFiles(),
                 "", /*terminal=*/true);
  client.AwaitLog("simulating");
  EXPECT_THAT(health(), HasSubstr("\"SERVING\""));
  server.process.Signal(SIGTERM);
  server.process.AwaitLog("draining");
  EXPECT_THAT(health(), HasSubstr("NOT_SERVING"));
}

}  // namespace
}  // namespace fairseed
