#include "lib/storage/job_store.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <sqlite3.h>

#include <array>
#include <utility>

#include "absl/strings/str_cat.h"
#include "lib/base/text.h"

namespace fairseed {
namespace {

// Step i takes the schema from version i to i + 1. A released step never changes.
constexpr std::array kMigrations = {R"sql(
  CREATE TABLE graphs (
    tenant TEXT NOT NULL, name TEXT NOT NULL, version INTEGER NOT NULL,
    digest TEXT NOT NULL, description BLOB NOT NULL, create_micros INTEGER NOT NULL,
    PRIMARY KEY (tenant, name, version));
  CREATE INDEX graphs_by_digest ON graphs (tenant, digest);
  CREATE TABLE steps (
    tenant TEXT NOT NULL, graph TEXT NOT NULL, key TEXT NOT NULL, digest TEXT NOT NULL,
    PRIMARY KEY (tenant, graph, key)) WITHOUT ROWID;
  CREATE TABLE jobs (
    id TEXT NOT NULL, tenant TEXT NOT NULL, graph TEXT NOT NULL, graph_name TEXT NOT NULL,
    record BLOB NOT NULL, background INTEGER NOT NULL, create_micros INTEGER NOT NULL,
    state INTEGER NOT NULL, attempts INTEGER NOT NULL, result TEXT NOT NULL,
    error_code INTEGER NOT NULL, error_message TEXT NOT NULL,
    PRIMARY KEY (tenant, id));
  CREATE INDEX jobs_by_name ON jobs (tenant, graph_name);
  CREATE INDEX jobs_by_graph ON jobs (tenant, graph);
  CREATE INDEX jobs_unfinished ON jobs (create_micros) WHERE state < 3;
)sql"};

struct Blob {
  const std::string& bytes;
};

void Bind(SQLite::Statement& statement, int index, Blob blob) {
  statement.bind(index, blob.bytes.data(), static_cast<int>(blob.bytes.size()));
}
template <typename Value>
void Bind(SQLite::Statement& statement, int index, const Value& value) {
  statement.bind(index, value);
}

template <typename... Values>
SQLite::Statement Query(SQLite::Database& database, const char* sql, const Values&... values) {
  SQLite::Statement statement(database, sql);
  [[maybe_unused]] int index = 0;
  (Bind(statement, ++index, values), ...);
  return statement;
}

template <typename Row>
std::vector<Row> All(SQLite::Statement statement, Row (*read)(SQLite::Statement&)) {
  std::vector<Row> rows;
  while (statement.executeStep()) rows.push_back(read(statement));
  return rows;
}

template <typename Row>
std::optional<Row> First(SQLite::Statement statement, Row (*read)(SQLite::Statement&)) {
  return statement.executeStep() ? std::optional(read(statement)) : std::nullopt;
}

std::string ReadText(SQLite::Statement& row) { return row.getColumn(0).getString(); }
int ReadInt(SQLite::Statement& row) { return row.getColumn(0).getInt(); }

GraphRow ReadGraph(SQLite::Statement& row) {
  return {.name = row.getColumn("name").getString(),
          .version = row.getColumn("version").getInt(),
          .digest = row.getColumn("digest").getString(),
          .description = row.getColumn("description").getString(),
          .create_time = absl::FromUnixMicros(row.getColumn("create_micros").getInt64())};
}

JobRow ReadJob(SQLite::Statement& row) {
  return {.id = row.getColumn("id").getString(),
          .scope = {row.getColumn("tenant").getString(), row.getColumn("graph").getString()},
          .graph_name = row.getColumn("graph_name").getString(),
          .record = row.getColumn("record").getString(),
          .background = row.getColumn("background").getInt() != 0,
          .create_time = absl::FromUnixMicros(row.getColumn("create_micros").getInt64()),
          .state = static_cast<JobState>(row.getColumn("state").getInt()),
          .attempts = row.getColumn("attempts").getInt(),
          .result = row.getColumn("result").getString(),
          .error = {static_cast<absl::StatusCode>(row.getColumn("error_code").getInt()),
                    row.getColumn("error_message").getString()}};
}

std::optional<GraphRow> SelectGraph(SQLite::Database& database, const std::string& tenant,
                                    const std::string& name, int version) {
  return First(Query(database,
                     "SELECT * FROM graphs WHERE tenant = ? AND name = ? AND ?3 IN (0, version) "
                     "ORDER BY version DESC",
                     tenant, name, version),
               ReadGraph);
}

std::optional<std::string> SelectStep(SQLite::Database& database, const Scope& scope,
                                      const std::string& key) {
  return First(
      Query(database, "SELECT digest FROM steps WHERE tenant = ? AND graph = ? AND key = ?",
            scope.tenant, scope.graph, key),
      ReadText);
}

absl::Status ToStatus(const SQLite::Exception& error) {
  const std::string message = absl::StrCat("the job store failed: ", error.what());
  switch (error.getErrorCode()) {
    case SQLITE_BUSY:
      return absl::FailedPreconditionError(
          "another fairseed is using this data folder; reach it with --server");
    case SQLITE_FULL:
      return absl::ResourceExhaustedError(message);
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
      return absl::DataLossError(message);
    default:
      return absl::InternalError(message);
  }
}

}  // namespace

JobStore::JobStore() = default;
JobStore::~JobStore() = default;

template <typename Body>
auto JobStore::Transact(const Body& body) -> decltype(body()) {
  const std::scoped_lock lock(mutex_);
  try {
    SQLite::Transaction transaction(*database_);
    auto result = body();
    if (result.ok()) transaction.commit();
    return result;
  } catch (const SQLite::Exception& error) {
    return ToStatus(error);
  }
}

absl::StatusOr<std::unique_ptr<JobStore>> JobStore::Open(const std::filesystem::path& file) {
  std::unique_ptr<JobStore> store(new JobStore);
  try {
    store->database_ = std::make_unique<SQLite::Database>(
        file.native(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE);
    SQLite::Database& database = *store->database_;
    std::error_code ignored;
    std::filesystem::permissions(file, std::filesystem::perms{0600}, ignored);
    // The lock is kept until the store closes. Deleted rows are overwritten, and no journal of
    // them stays behind.
    database.exec(
        "PRAGMA locking_mode = EXCLUSIVE; PRAGMA secure_delete = ON;"
        "PRAGMA journal_mode = TRUNCATE; PRAGMA journal_size_limit = 0");
    SQLite::Transaction transaction(database, SQLite::TransactionBehavior::EXCLUSIVE);
    const size_t version = *First(Query(database, "PRAGMA user_version"), ReadInt);
    if (version > kMigrations.size()) {
      return absl::FailedPreconditionError(absl::StrCat(
          Printable(file.native()), " has schema version ", version,
          ", and this program reads up to ", kMigrations.size(), "; upgrade fairseed"));
    }
    for (size_t i = version; i < kMigrations.size(); ++i) database.exec(kMigrations[i]);
    database.exec(absl::StrCat("PRAGMA user_version = ", kMigrations.size()));
    transaction.commit();
  } catch (const SQLite::Exception& error) {
    return ToStatus(error);
  }
  return store;
}

absl::StatusOr<GraphRow> JobStore::AddGraphVersion(const std::string& tenant, GraphRow graph) {
  return Transact([&]() -> absl::StatusOr<GraphRow> {
    const std::optional<GraphRow> current = SelectGraph(*database_, tenant, graph.name, 0);
    if (current && current->digest == graph.digest && current->description == graph.description) {
      return *current;
    }
    graph.version = current ? current->version + 1 : 1;
    Query(*database_, "INSERT INTO graphs VALUES (?, ?, ?, ?, ?, ?)", tenant, graph.name,
          graph.version, graph.digest, Blob{graph.description},
          absl::ToUnixMicros(graph.create_time))
        .exec();
    return *SelectGraph(*database_, tenant, graph.name, 0);
  });
}

absl::StatusOr<std::optional<GraphRow>> JobStore::FindGraph(const std::string& tenant,
                                                            const std::string& name, int version) {
  return Transact([&]() -> absl::StatusOr<std::optional<GraphRow>> {
    return SelectGraph(*database_, tenant, name, version);
  });
}

absl::StatusOr<std::vector<GraphRow>> JobStore::ListGraphs(const std::string& tenant,
                                                           const std::string& after, int limit) {
  return Transact([&]() -> absl::StatusOr<std::vector<GraphRow>> {
    return All(Query(*database_,
                     "SELECT * FROM graphs g WHERE tenant = ? AND name > ? AND version = "
                     "(SELECT max(version) FROM graphs WHERE tenant = g.tenant AND name = g.name) "
                     "ORDER BY name LIMIT ?",
                     tenant, after, limit),
               ReadGraph);
  });
}

absl::StatusOr<std::vector<std::string>> JobStore::DeleteGraph(const std::string& tenant,
                                                               const std::string& name,
                                                               bool force) {
  return Transact([&]() -> absl::StatusOr<std::vector<std::string>> {
    const auto query = [&](const char* sql) { return Query(*database_, sql, tenant, name); };
    const std::optional<int> least_state =
        First(query("SELECT state FROM jobs WHERE tenant = ? AND graph_name = ? ORDER BY state"),
              ReadInt);
    if (least_state && *least_state < static_cast<int>(JobState::kSucceeded)) {
      return absl::FailedPreconditionError("a job on this graph has not ended; cancel it first");
    }
    if (least_state && !force) {
      return absl::FailedPreconditionError(
          "this graph has jobs, whose results would go with it; "
          "set force to delete them too");
    }
    query("DELETE FROM jobs WHERE tenant = ? AND graph_name = ?").exec();
    std::vector<std::string> unused =
        All(query("SELECT DISTINCT digest FROM graphs g WHERE tenant = ?1 AND name = ?2 "
                  "AND NOT EXISTS (SELECT 1 FROM jobs WHERE tenant = ?1 AND graph = g.digest) "
                  "AND NOT EXISTS (SELECT 1 FROM graphs "
                  "                WHERE tenant = ?1 AND digest = g.digest AND name != ?2)"),
            ReadText);
    query("DELETE FROM graphs WHERE tenant = ? AND name = ?").exec();
    for (const std::string& digest : unused) {
      Query(*database_, "DELETE FROM steps WHERE tenant = ? AND graph = ?", tenant, digest).exec();
    }
    return unused;
  });
}

absl::StatusOr<std::optional<std::string>> JobStore::FindStep(const Scope& scope,
                                                              const std::string& key) {
  return Transact([&]() -> absl::StatusOr<std::optional<std::string>> {
    return SelectStep(*database_, scope, key);
  });
}

absl::StatusOr<std::string> JobStore::RecordStep(const Scope& scope, const std::string& key,
                                                 const std::string& digest) {
  return Transact([&]() -> absl::StatusOr<std::string> {
    Query(*database_, "INSERT INTO steps VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", scope.tenant,
          scope.graph, key, digest)
        .exec();
    return *SelectStep(*database_, scope, key);
  });
}

absl::Status JobStore::ForgetStep(const Scope& scope, const std::string& key) {
  return Transact([&] {
    Query(*database_, "DELETE FROM steps WHERE tenant = ? AND graph = ? AND key = ?", scope.tenant,
          scope.graph, key)
        .exec();
    return absl::OkStatus();
  });
}

absl::Status JobStore::AddJob(const JobRow& job) {
  return Transact([&] {
    Query(*database_, "INSERT INTO jobs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, '', 0, '')", job.id,
          job.scope.tenant, job.scope.graph, job.graph_name, Blob{job.record},
          static_cast<int>(job.background), absl::ToUnixMicros(job.create_time),
          static_cast<int>(job.state), job.attempts)
        .exec();
    return absl::OkStatus();
  });
}

absl::Status JobStore::UpdateJob(const JobRow& job) {
  return Transact([&] {
    Query(*database_,
          "UPDATE jobs SET state = ?, attempts = ?, result = ?, error_code = ?, error_message = ? "
          "WHERE tenant = ? AND id = ? AND state < 3",
          static_cast<int>(job.state), job.attempts, job.result, job.error.raw_code(),
          std::string(job.error.message()), job.scope.tenant, job.id)
        .exec();
    return absl::OkStatus();
  });
}

absl::StatusOr<std::optional<JobRow>> JobStore::FindJob(const std::string& tenant,
                                                        const std::string& id) {
  return Transact([&]() -> absl::StatusOr<std::optional<JobRow>> {
    return First(Query(*database_, "SELECT * FROM jobs WHERE tenant = ? AND id = ?", tenant, id),
                 ReadJob);
  });
}

absl::StatusOr<std::vector<JobRow>> JobStore::UnfinishedJobs() {
  return Transact([&]() -> absl::StatusOr<std::vector<JobRow>> {
    return All(Query(*database_, "SELECT * FROM jobs WHERE state < 3 ORDER BY create_micros"),
               ReadJob);
  });
}

}  // namespace fairseed
