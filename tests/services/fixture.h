// A real server on loopback, with all four services behind it.
#ifndef FAIRSEED_TESTS_SERVICES_FIXTURE_H_
#define FAIRSEED_TESTS_SERVICES_FIXTURE_H_

#include <memory>
#include <string>

#include "google/protobuf/text_format.h"
#include "gtest/gtest.h"
#include "lib/rpc/client.h"
#include "services/embedded/embedded.h"
#include "tests/support/files.h"
#include "tests/support/status.h"

namespace fairseed {

template <typename Message>
Message FromText(const std::string& text) {
  Message message;
  CHECK(google::protobuf::TextFormat::ParseFromString(text, &message)) << text;
  return message;
}

// Two stars. The hub "big" leads to all of group x, and the hub "small" to all of group y.
inline constexpr char kStarEdges[] =
    "source,target\nbig,x1\nbig,x2\nbig,x3\nbig,x4\nx1,x2\nsmall,y1\nlone,x5\nlone,x6\nlone,x4\n";
inline constexpr char kStarNodes[] =
    "id,team,fee,kind\nbig,x,9,hub\nx1,x,1,leaf\nx2,x,1,leaf\nx3,x,1,leaf\nx4,x,1,leaf\n"
    "x5,x,1,leaf\nx6,x,1,leaf\nlone,x,0.2,hub\nsmall,y,0.1,hub\ny1,y,1,leaf\n";

template <typename Result>
std::vector<std::string> Ids(const Result& result) {
  std::vector<std::string> ids;
  for (const v1::Seed& seed : result.seeds()) ids.push_back(seed.id());
  return ids;
}

class ServiceTest : public testing::Test {
 protected:
  using Stub = v1::FairSeedService::Stub;

  ServiceTest() { Restart(); }

  // Stops everything, if it runs, and starts again on the same folder.
  void Restart();

  // Makes a unary call with a request in text format.
  template <typename Request, typename Reply>
  absl::StatusOr<Reply> Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                          Reply*),
                             const std::string& request) {
    Reply reply;
    const grpc::Status status =
        (*stub.*method)(ClientCall().context(), FromText<Request>(request), &reply);
    if (!status.ok()) return FromGrpc(status, "the server");
    return reply;
  }

  // Sends the files in pieces of a few bytes. Each source influences its target.
  absl::StatusOr<v1::Graph> Upload(const std::string& name, const std::string& edges = kStarEdges,
                                   const std::string& nodes = kStarNodes);

  // Watches a job until `done` says so or it ends, and returns the last that was seen of it.
  v1::Job Watch(const std::string& name, const std::function<bool(const v1::Job&)>& done = nullptr);

  // The file that a streaming call sends.
  template <typename Request>
  absl::StatusOr<std::string> Fetch(std::unique_ptr<grpc::ClientReader<v1::Chunk>> (Stub::*method)(
                                        grpc::ClientContext*, const Request&),
                                    const std::string& request) {
    ClientCall call;
    const auto reader = (*stub.*method)(call.context(), FromText<Request>(request));
    std::string file;
    for (v1::Chunk chunk; reader->Read(&chunk);) file += chunk.data();
    FS_RETURN_IF_ERROR(FromGrpc(reader->Finish(), "the server"));
    return file;
  }

  size_t CountArtifacts() const;

  const ScratchDir dir;
  std::unique_ptr<Workspace> workspace;
  std::unique_ptr<Embedded> services;
  std::unique_ptr<Server> server;
  std::unique_ptr<Stub> stub;
};

// With the stars uploaded as graphs/stars.
class StarsTest : public ServiceTest {
 protected:
  StarsTest() { CHECK_OK(Upload("graphs/stars")); }

  auto Find(const std::string& fields) {
    return Call(&Stub::FindFairSeeds, "graph: 'graphs/stars' " + fields);
  }
  auto Evaluate(const std::string& fields) {
    return Call(&Stub::EvaluateSeeds, "graph: 'graphs/stars' " + fields);
  }
};

}  // namespace fairseed

#endif  // FAIRSEED_TESTS_SERVICES_FIXTURE_H_
