#include "lib/storage/graph_table.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "lib/base/reason.h"

namespace fairseed {
namespace {

// The states of a scope, as they are stored.
constexpr int64_t kStored = 0;
constexpr int64_t kErasing = 1;
constexpr int64_t kErased = 2;

constexpr int64_t kHoldMicros = 3'600'000'000;  // An hour, to write a graph and refer to it.
// Two minutes from the start of one erasure to the next, for writes under way to land.
constexpr int64_t kErasureMicros = 120'000'000;

// Of a row of `scopes`, at the time $1.
constexpr char kDue[] =
    "due_micros <= $1 "
    "AND NOT EXISTS (SELECT 1 FROM graphs WHERE tenant = scopes.tenant AND digest = scopes.graph) "
    "AND NOT EXISTS (SELECT 1 FROM jobs WHERE tenant = scopes.tenant AND graph = scopes.graph)";

// Of a row of `graphs`. Its parenthesis is left open for more conditions.
constexpr char kReplaced[] =
    "EXISTS (SELECT 1 FROM graphs newer WHERE newer.tenant = graphs.tenant "
    "AND newer.name = graphs.name AND newer.version > graphs.version";

constexpr char kSelectGraphs[] =
    "SELECT name, version, digest, description, create_micros, temporary FROM graphs ";

GraphRow ToGraph(const Row& row) {
  return {row[0], static_cast<int>(row.Number(1)),     row[2],
          row[3], absl::FromUnixMicros(row.Number(4)), row.Number(5) != 0};
}

std::optional<GraphRow> SelectGraph(Sql& sql, const std::string& tenant, const std::string& name,
                                    int version) {
  const auto rows = sql.Run(absl::StrCat(kSelectGraphs,
                                         "WHERE tenant = $1 AND name = $2 AND (version = $3 OR $3 "
                                         "= 0) ORDER BY version DESC LIMIT 1"),
                            {tenant, name, version});
  return rows.empty() ? std::nullopt : std::optional(ToGraph(rows[0]));
}

std::vector<Scope> ToScopes(const std::vector<Row>& rows) {
  std::vector<Scope> scopes(rows.size());
  std::ranges::transform(rows, scopes.begin(),
                         [](const Row& row) { return Scope{row[0], row[1]}; });
  return scopes;
}

// The key of a name in `retired_versions`, which has the highest version that was deleted with it.
// It is a digest because the name itself must not outlast the deletion. Expiry needs no entry, as
// it never takes a name's highest version.
std::string NameDigest(const std::string& tenant, std::string_view name) {
  std::string_view rest = name;
  const bool is_one_off =
      absl::ConsumePrefix(&rest, kOneOffPrefix) && std::ranges::all_of(rest, absl::ascii_isdigit);
  return Digest(absl::StrCat(tenant, "/", is_one_off ? kOneOffPrefix : name));
}

int64_t LastRetiredVersion(Sql& sql, const std::string& tenant, const std::string& name) {
  return sql.Count(
      "SELECT coalesce(max(last_version), 0) FROM retired_versions WHERE name_digest = $1",
      {NameDigest(tenant, name)});
}

// With the tenant locked.
void RetireVersions(Sql& sql, const std::string& tenant, const std::string& name) {
  const std::optional<GraphRow> current = SelectGraph(sql, tenant, name, 0);
  if (!current) return;
  sql.Run(
      "INSERT INTO retired_versions VALUES ($1, $2) ON CONFLICT (name_digest) "
      "DO UPDATE SET last_version = $2 WHERE retired_versions.last_version < $2",
      {NameDigest(tenant, name), current->version});
}

std::vector<Scope> DeleteName(Sql& sql, const std::string& tenant, const std::string& name) {
  RetireVersions(sql, tenant, name);
  const auto run = [&](const char* statement) { return sql.Run(statement, {tenant, name}); };
  const auto scopes =
      run("UPDATE scopes SET due_micros = 0 WHERE tenant = $1 AND state = 0 AND graph IN ("
          "SELECT digest FROM graphs WHERE tenant = $1 AND name = $2 UNION "
          "SELECT graph FROM jobs WHERE tenant = $1 AND graph_name = $2) RETURNING tenant, graph");
  run("DELETE FROM jobs WHERE tenant = $1 AND graph_name = $2");
  run("DELETE FROM graphs WHERE tenant = $1 AND name = $2");
  return ToScopes(scopes);
}

void InsertVersion(Sql& sql, const std::string& tenant, const GraphRow& graph, int64_t version,
                   bool temporary) {
  sql.Run("INSERT INTO graphs VALUES ($1, $2, $3, $4, $5, $6, $7)",
          {tenant, graph.name, version, graph.digest, Blob{graph.description}, sql.Now(),
           temporary ? 1 : 0});
}

// Returns how many there were.
size_t DeleteJobs(Sql& sql, const Scope& scope, const std::string& name) {
  GraphTable::Drop(sql, scope);
  return sql
      .Run("DELETE FROM jobs WHERE tenant = $1 AND graph = $2 AND graph_name = $3 RETURNING id",
           {scope.tenant, scope.graph, name})
      .size();
}

absl::Status HasJobs() {
  return kGraphHasJobs(
      "this graph has jobs, whose results would go with it; set force to delete them too");
}

}  // namespace

absl::StatusOr<int64_t> GraphTable::Hold(const Scope& scope, int64_t bytes, int64_t max_bytes) {
  return database_.Get<int64_t>([&](Sql& sql) -> absl::StatusOr<int64_t> {
    sql.Lock(scope.tenant);
    const int64_t now = sql.Now();
    const auto known =
        sql.Run("SELECT state, due_micros FROM scopes WHERE tenant = $1 AND graph = $2",
                {scope.tenant, scope.graph});
    if (!known.empty() && known[0].Number(0) == kErasing && known[0].Number(1) > now) {
      return kGraphDeleted("a graph with the same content is being erased; try again");
    }
    if ((known.empty() || known[0].Number(0) != kStored) &&
        bytes >
            max_bytes -
                sql.Count(
                    "SELECT coalesce(sum(bytes), 0) FROM scopes WHERE tenant = $1 AND state = $2",
                    {scope.tenant, kStored})) {
      return kQuotaExceeded("the tenant's graphs may take ", max_bytes >> 20, " MiB; delete some");
    }
    return sql.Count(
        "INSERT INTO scopes VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (tenant, graph) "
        "DO UPDATE SET bytes = $3, state = $4, due_micros = $6 RETURNING epoch",
        {scope.tenant, scope.graph, bytes, kStored, now, now + kHoldMicros});
  });
}

void GraphTable::Drop(Sql& sql, const Scope& scope) {
  sql.Run("UPDATE scopes SET due_micros = 0 WHERE tenant = $1 AND graph = $2 AND state = $3",
          {scope.tenant, scope.graph, kStored});
}

absl::Status GraphTable::Drop(const Scope& scope) {
  return database_.Transact([&](Sql& sql) {
    Drop(sql, scope);
    return absl::OkStatus();
  });
}

absl::Status GraphTable::CheckHeld(Sql& sql, const Scope& scope, int64_t epoch) {
  const int64_t held = sql.Count(
      "SELECT count(*) FROM scopes WHERE tenant = $1 AND graph = $2 AND epoch = $3 AND state = $4",
      {scope.tenant, scope.graph, epoch, kStored});
  return held > 0 ? absl::OkStatus() : kGraphDeleted("the graph was erased while it was stored");
}

absl::StatusOr<GraphRow> GraphTable::AddVersion(const std::string& tenant, const GraphRow& graph,
                                                int64_t epoch, int64_t max_names) {
  return database_.Get<GraphRow>([&](Sql& sql) -> absl::StatusOr<GraphRow> {
    sql.Lock(tenant);
    FS_RETURN_IF_ERROR(CheckHeld(sql, {tenant, graph.digest}, epoch));
    const std::optional<GraphRow> current = SelectGraph(sql, tenant, graph.name, 0);
    if (current && current->digest == graph.digest && current->description == graph.description) {
      if (current->temporary) {  // Its hour begins again.
        sql.Run(
            "UPDATE graphs SET create_micros = $4 WHERE tenant = $1 AND name = $2 AND version = $3",
            {tenant, graph.name, current->version, sql.Now()});
      }
      return *current;
    }
    if (!current && sql.Count("SELECT count(DISTINCT name) FROM graphs WHERE tenant = $1",
                              {tenant}) >= max_names) {
      return kQuotaExceeded("the tenant may have ", max_names, " graphs; delete some");
    }
    const int64_t last = current ? current->version : LastRetiredVersion(sql, tenant, graph.name);
    InsertVersion(sql, tenant, graph, last + 1, graph.temporary && !current);
    return *SelectGraph(sql, tenant, graph.name, 0);
  });
}

absl::StatusOr<std::optional<GraphRow>> GraphTable::Find(const std::string& tenant,
                                                         const std::string& name, int version) {
  return database_.Get<std::optional<GraphRow>>(
      [&](Sql& sql) { return SelectGraph(sql, tenant, name, version); });
}

absl::StatusOr<std::vector<GraphRow>> GraphTable::List(const std::string& tenant,
                                                       const std::string& after, int limit) {
  return database_.Get<std::vector<GraphRow>>([&](Sql& sql) {
    const auto rows =
        sql.Run(absl::StrCat(kSelectGraphs, "WHERE tenant = $1 AND name > $2 AND NOT ", kReplaced,
                             ") ORDER BY name LIMIT $3"),
                {tenant, after, limit});
    std::vector<GraphRow> graphs(rows.size());
    std::ranges::transform(rows, graphs.begin(), ToGraph);
    return graphs;
  });
}

absl::StatusOr<std::vector<Scope>> GraphTable::Delete(const std::string& tenant,
                                                      const std::string& name, bool force) {
  return database_.Get<std::vector<Scope>>([&](Sql& sql) -> absl::StatusOr<std::vector<Scope>> {
    sql.Lock(tenant);
    if (!force && sql.Count("SELECT count(*) FROM jobs WHERE tenant = $1 AND graph_name = $2",
                            {tenant, name}) > 0) {
      return HasJobs();
    }
    return DeleteName(sql, tenant, name);
  });
}

absl::StatusOr<std::vector<Scope>> GraphTable::DeleteVersion(const std::string& tenant,
                                                             const std::string& name, int version,
                                                             bool force) {
  return database_.Get<std::vector<Scope>>([&](Sql& sql) -> absl::StatusOr<std::vector<Scope>> {
    sql.Lock(tenant);
    const std::optional<GraphRow> row = SelectGraph(sql, tenant, name, version);
    if (!row) return std::vector<Scope>();
    if (SelectGraph(sql, tenant, name, 0)->version == version) {
      return absl::InvalidArgumentError(
          "this is the current version; upload a newer one first, or delete the whole graph");
    }
    const auto count = [&](const char* query) {
      return sql.Count(query, {tenant, name, row->digest});
    };
    const Scope scope{tenant, row->digest};
    if (count("SELECT count(*) FROM graphs WHERE tenant = $1 AND name = $2 AND digest = $3") == 1) {
      if (!force &&
          count("SELECT count(*) FROM jobs WHERE tenant = $1 AND graph_name = $2 AND graph = $3") >
              0)
        return HasJobs();
      DeleteJobs(sql, scope, name);
    }
    sql.Run("DELETE FROM graphs WHERE tenant = $1 AND name = $2 AND version = $3",
            {tenant, name, version});
    return std::vector{scope};
  });
}

absl::StatusOr<std::vector<GraphRow>> GraphTable::Versions(const std::string& tenant,
                                                           const std::string& name) {
  FS_ASSIGN_OR_RETURN(
      const auto rows,
      database_.Query(
          absl::StrCat(kSelectGraphs, "WHERE tenant = $1 AND name = $2 ORDER BY version"),
          {tenant, name}));
  std::vector<GraphRow> graphs(rows.size());
  std::ranges::transform(rows, graphs.begin(), ToGraph);
  return graphs;
}

absl::StatusOr<std::vector<Scope>> GraphTable::ScopesOfJobs(const std::string& tenant,
                                                            const std::string& name) {
  FS_ASSIGN_OR_RETURN(
      const auto rows,
      database_.Query(
          "SELECT DISTINCT tenant, graph FROM jobs WHERE tenant = $1 AND graph_name = $2",
          {tenant, name}));
  return ToScopes(rows);
}

absl::StatusOr<std::vector<GraphTable::JobRecord>> GraphTable::JobRecords(const Scope& scope,
                                                                          const std::string& name) {
  FS_ASSIGN_OR_RETURN(const auto rows,
                      database_.Query("SELECT id, record, result FROM jobs WHERE tenant = $1 AND "
                                      "graph = $2 AND graph_name = $3",
                                      {scope.tenant, scope.graph, name}));
  std::vector<JobRecord> records(rows.size());
  std::ranges::transform(rows, records.begin(),
                         [](const Row& row) { return JobRecord{row[0], row[1], row[2]}; });
  return records;
}

absl::StatusOr<GraphTable::Purged> GraphTable::Purge(const std::string& tenant,
                                                     const GraphRow& current,
                                                     const Purging& purging) {
  return database_.Get<Purged>([&](Sql& sql) -> absl::StatusOr<Purged> {
    sql.Lock(tenant);
    const std::string& name = current.name;
    const std::optional<GraphRow>& next = purging.next;
    if (next) FS_RETURN_IF_ERROR(CheckHeld(sql, {tenant, next->digest}, purging.epoch));
    if (SelectGraph(sql, tenant, name, 0).value_or(GraphRow()).version != current.version)
      return absl::AbortedError("the graph changed meanwhile; try again");
    Purged purged;
    for (const std::string& job : purging.jobs) {
      for (const Row& row :
           sql.Run("DELETE FROM jobs WHERE tenant = $1 AND id = $2 RETURNING graph, result",
                   {tenant, job})) {
        ++purged.jobs;
        if (!row[1].empty()) purged.results.emplace_back(Scope{tenant, row[0]}, row[1]);
      }
    }
    for (const auto& [version, description] : purging.descriptions) {
      sql.Run("UPDATE graphs SET description = $4 WHERE tenant = $1 AND name = $2 AND version = $3",
              {tenant, name, version, Blob{description}});
    }
    for (const std::string& digest : purging.digests) {
      purged.jobs += DeleteJobs(sql, {tenant, digest}, name);
      purged.versions += sql.Run(
                                "DELETE FROM graphs WHERE tenant = $1 AND name = $2 AND digest = "
                                "$3 RETURNING version",
                                {tenant, name, digest})
                             .size();
      for (const Row& row : sql.Run(
               "SELECT name FROM graphs WHERE tenant = $1 AND digest = $2 UNION "
               "SELECT graph_name FROM jobs WHERE tenant = $1 AND graph = $2 AND graph_name != ''",
               {tenant, digest}))
        purged.other_names.insert(row[0]);
    }
    if (next) InsertVersion(sql, tenant, *next, current.version + 1, current.temporary);
    return purged;
  });
}

absl::Status GraphTable::ExpireVersions(absl::Time cutoff) {
  return database_.Transact([&](Sql& sql) {
    const int64_t micros = absl::ToUnixMicros(cutoff);
    sql.Run(absl::StrCat("DELETE FROM graphs WHERE ", kReplaced, " AND newer.create_micros < $1)"),
            {micros});
    // No hold outlasts the retention.
    sql.Run("UPDATE scopes SET due_micros = 0 WHERE state = $1 AND due_micros BETWEEN 1 AND $2",
            {kStored, micros + kHoldMicros});
    return absl::OkStatus();
  });
}

absl::Status GraphTable::DeleteAbandoned(absl::Time cutoff) {
  const std::string select = absl::StrCat(
      "SELECT tenant, name FROM graphs WHERE temporary = 1 AND create_micros < $1 AND NOT ",
      kReplaced,
      ") AND NOT EXISTS (SELECT 1 FROM jobs WHERE tenant = graphs.tenant AND graph_name = "
      "graphs.name "
      "AND (state < 3 OR end_micros >= $1))");
  const int64_t micros = absl::ToUnixMicros(cutoff);
  FS_ASSIGN_OR_RETURN(const auto names, database_.Query(select, {micros}));
  for (const Row& name : names) {
    FS_RETURN_IF_ERROR(database_.Transact([&](Sql& sql) {
      sql.Lock(name[0]);
      if (!sql.Run(select + " AND tenant = $2 AND name = $3", {micros, name[0], name[1]}).empty())
        DeleteName(sql, name[0], name[1]);
      return absl::OkStatus();
    }));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Scope>> GraphTable::Stored() {
  return database_.Get<std::vector<Scope>>([&](Sql& sql) {
    return ToScopes(sql.Run("SELECT tenant, graph FROM scopes WHERE state = $1", {kStored}));
  });
}

absl::StatusOr<std::vector<Scope>> GraphTable::DueForErasure() {
  return database_.Get<std::vector<Scope>>([&](Sql& sql) {
    return ToScopes(
        sql.Run(absl::StrCat("SELECT tenant, graph FROM scopes WHERE ", kDue), {sql.Now()}));
  });
}

absl::StatusOr<std::optional<GraphTable::Erasure>> GraphTable::BeginErasure(const Scope& scope) {
  return database_.Get<std::optional<Erasure>>([&](Sql& sql) -> std::optional<Erasure> {
    sql.Lock(scope.tenant);
    const int64_t now = sql.Now();
    const auto due = sql.Run(
        absl::StrCat("SELECT state FROM scopes WHERE tenant = $2 AND graph = $3 AND ", kDue),
        {now, scope.tenant, scope.graph});
    if (due.empty()) return std::nullopt;
    sql.Run(
        "UPDATE scopes SET state = $3, epoch = $4, due_micros = $5 WHERE tenant = $1 AND graph = "
        "$2",
        {scope.tenant, scope.graph, kErasing, now, now + kErasureMicros});
    sql.Run("DELETE FROM steps WHERE tenant = $1 AND graph = $2", {scope.tenant, scope.graph});
    return Erasure{now, due[0].Number(0) == kErased};
  });
}

absl::Status GraphTable::EndErasure(const Scope& scope, const Erasure& erasure) {
  const std::string statement = absl::StrCat(
      erasure.last ? "DELETE FROM scopes" : absl::StrCat("UPDATE scopes SET state = ", kErased),
      " WHERE tenant = $1 AND graph = $2 AND epoch = $3 AND state = $4");
  return database_.Execute(statement, {scope.tenant, scope.graph, erasure.epoch, kErasing});
}

}  // namespace fairseed
