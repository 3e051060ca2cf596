#include "tests/services/fixture.h"

#include <algorithm>

namespace fairseed {

void ServiceTest::Restart() {
  server.reset();
  services.reset();
  workspace = Must(Workspace::Open(dir.path(), 64));
  services = Must(Embedded::Start(*workspace));
  CHECK_OK(services->orchestrator()->ResumeJobs());
  server = Must(Server::Start("127.0.0.1:0", {services->orchestrator()}));
  stub = v1::FairSeedService::NewStub(Dial(server->address(), false));
}

absl::StatusOr<v1::Graph> ServiceTest::Upload(const std::string& name, const std::string& edges,
                                              const std::string& nodes) {
  ClientCall call;
  v1::Graph graph;
  const auto writer = stub->UploadGraph(call.context(), &graph);
  auto message = FromText<v1::UploadGraphRequest>(
      "header { name: '" + name + "' options { direction: DIRECTION_INFLUENCES } }");
  writer->Write(message);
  for (size_t at = 0; at <= std::max(edges.size(), nodes.size()); at += 7) {
    if (at <= edges.size()) {
      message.mutable_edges()->set_data(edges.substr(at, 7));
      writer->Write(message);
    }
    if (at < nodes.size()) {
      message.mutable_nodes()->set_data(nodes.substr(at, 7));
      writer->Write(message);
    }
  }
  writer->WritesDone();
  FS_RETURN_IF_ERROR(FromGrpc(writer->Finish(), "the server"));
  return graph;
}

v1::Job ServiceTest::Watch(const std::string& name,
                           const std::function<bool(const v1::Job&)>& done) {
  v1::WatchJobRequest request;
  request.set_name(name);
  ClientCall call;
  const auto reader = stub->WatchJob(call.context(), request);
  v1::Job job;
  while (reader->Read(&job) && !(done && done(job))) {
  }
  call.context()->TryCancel();
  for (v1::Job unread; reader->Read(&unread);) {
  }
  reader->Finish();
  return job;
}

size_t ServiceTest::CountArtifacts() const {
  return std::ranges::count_if(std::filesystem::recursive_directory_iterator(dir / "artifacts"),
                               [](const auto& entry) { return entry.is_regular_file(); });
}

}  // namespace fairseed
