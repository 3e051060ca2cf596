#include "lib/storage/step_table.h"

namespace fairseed {

absl::StatusOr<std::optional<std::string>> StepTable::Find(const Scope& scope,
                                                           const std::string& key) {
  return database_.Get<std::optional<std::string>>([&](Sql& sql) {
    const auto rows =
        sql.Run("SELECT digest FROM steps WHERE tenant = $1 AND graph = $2 AND key = $3",
                {scope.tenant, scope.graph, key});
    return rows.empty() ? std::nullopt : std::optional(rows[0][0]);
  });
}

absl::StatusOr<std::string> StepTable::Record(const Scope& scope, const std::string& key,
                                              const std::string& digest) {
  return database_.Get<std::string>([&](Sql& sql) {
    return sql.Run(
        "INSERT INTO steps VALUES ($1, $2, $3, $4, $5) ON CONFLICT (tenant, graph, key) "
        "DO UPDATE SET digest = steps.digest RETURNING digest",
        {scope.tenant, scope.graph, key, digest, sql.Now()})[0][0];
  });
}

absl::Status StepTable::Forget(const Scope& scope, const std::string& key) {
  return database_.Transact([&](Sql& sql) {
    sql.Run("DELETE FROM steps WHERE tenant = $1 AND graph = $2 AND key = $3",
            {scope.tenant, scope.graph, key});
    return absl::OkStatus();
  });
}

absl::Status StepTable::Expire(absl::Time cutoff) {
  return database_.Transact([&](Sql& sql) {
    sql.Run("DELETE FROM steps WHERE create_micros < $1", {absl::ToUnixMicros(cutoff)});
    return absl::OkStatus();
  });
}

}  // namespace fairseed
