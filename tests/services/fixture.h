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
    "id,team\nbig,x\nx1,x\nx2,x\nx3,x\nx4,x\nx5,x\nx6,x\nlone,x\nsmall,y\ny1,y\n";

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

  size_t CountArtifacts() const;

  const ScratchDir dir;
  std::unique_ptr<Workspace> workspace;
  std::unique_ptr<Embedded> services;
  std::unique_ptr<Server> server;
  std::unique_ptr<Stub> stub;
};

}  // namespace fairseed

#endif  // FAIRSEED_TESTS_SERVICES_FIXTURE_H_
