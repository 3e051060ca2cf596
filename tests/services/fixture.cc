#include "tests/services/fixture.h"

#include <fstream>

#include "google/protobuf/json/json.h"

namespace fairseed {

void ServiceTest::Restart() {
  stub.reset();  // If the new server gets the same port, gRPC would reuse the failed connection.
  server.reset();
  services.reset();
  workspace = Must(Workspace::Open({.data_dir = dir.path(),
                                    .memory_mib = memory_mib,
                                    .cache_mib = cache_mib,
                                    .share_cores = true}));
  services = Must(Embedded::Start(*workspace, settings, {}));
  server = Must(Server::Start("127.0.0.1:0", {services->orchestrator()}));
  stub = Client(server->address()).stub;
}

void ServiceTest::SetAccess(const std::string& text) {
  auto access = FromText<v1::Access>(text);
  for (v1::Access::Tenant& tenant : *access.mutable_tenants()) {
    for (v1::Access::Token& one : *tenant.mutable_tokens()) one.set_sha256(Digest(one.name()));
  }
  std::string json;
  CHECK_OK(google::protobuf::json::MessageToJsonString(access, &json));
  settings.access_file = dir.Write("access.json", json);
  Restart();
}

void ServiceTest::RewriteRecord(const std::string& job,
                                const std::function<void(internal::JobRecord&)>& change) {
  server.reset();
  services.reset();
  const std::string id = job.substr(job.find('/') + 1);
  CHECK_OK(Must(Database::OpenSqlite(dir / "jobs.sqlite"))->Transact([&](Sql& sql) {
    internal::JobRecord record;
    CHECK(record.ParseFromString(sql.Run("SELECT record FROM jobs WHERE id = $1", {id})[0][0]));
    change(record);
    sql.Run("UPDATE jobs SET record = $2 WHERE id = $1", {id, Blob{record.SerializeAsString()}});
    return absl::OkStatus();
  }));
  Restart();
}

void ServiceTest::DamageArtifacts() const {
  for (const auto& file : std::filesystem::recursive_directory_iterator(dir / "artifacts")) {
    if (file.is_regular_file() && file.path().filename() != file.path().parent_path().filename()) {
      std::ofstream(file.path()) << "damaged";
    }
  }
}

size_t ServiceTest::CountArtifacts() const {
  std::error_code error;  // The janitor may be at work.
  size_t count = 0;
  for (std::filesystem::recursive_directory_iterator entry(dir / "artifacts", error), end;
       entry != end; entry.increment(error)) {
    count += entry->is_regular_file(error);
  }
  return count;
}

}  // namespace fairseed
