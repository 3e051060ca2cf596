// Graph names with their versions, and the life of each scope (one graph of one tenant, with all
// that was computed from it) in the artifact store.
//
// No transaction spans both stores, so a scope's row goes first and leaves last:
//
//   Hold, write the graph, refer to it by a version or a job   ...   no one refers to it,
//   BeginErasure, erase, EndErasure;   later once more, for what a late writer left.
//
// The epoch is a fencing token: each erasure changes it, and an older one is refused. So a
// crash at any point leaves neither a name without its files, nor files that nothing will erase.
#ifndef FAIRSEED_LIB_STORAGE_GRAPH_TABLE_H_
#define FAIRSEED_LIB_STORAGE_GRAPH_TABLE_H_

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/time/time.h"
#include "lib/storage/artifact_store.h"
#include "lib/storage/database.h"

namespace fairseed {

// A name that a client makes up for one use is this prefix and then digits. All of a tenant's such
// names share one series of version numbers, so that deleting them leaves one row in all.
inline constexpr std::string_view kOneOffPrefix = "one-off-";

struct GraphRow {
  std::string name;
  int version = 0;
  std::string digest;
  std::string description;  // Opaque to the store.
  absl::Time create_time;
  bool temporary = false;
};

class GraphTable {
 public:
  explicit GraphTable(Database& database) : database_(database) {}

  // Keeps the scope for an hour, and returns its epoch. kGraphDeleted while it is being erased, and
  // kQuotaExceeded if the tenant's graphs would take more than `max_bytes`.
  absl::StatusOr<int64_t> Hold(const Scope& scope, int64_t bytes, int64_t max_bytes);
  // Ends a hold early.
  absl::Status Drop(const Scope& scope);
  static void Drop(Sql& sql, const Scope& scope);
  // For the transaction that adds a reference, with the tenant locked. kGraphDeleted if not.
  static absl::Status CheckHeld(Sql& sql, const Scope& scope, int64_t epoch);

  // Makes `graph` the name's next version, unless the current one has its digest and description.
  // No number is given twice for a name: after a deletion, the count goes on.
  absl::StatusOr<GraphRow> AddVersion(const std::string& tenant, const GraphRow& graph,
                                      int64_t epoch, int64_t max_names);
  // Version 0 is the current one.
  absl::StatusOr<std::optional<GraphRow>> Find(const std::string& tenant, const std::string& name,
                                               int version);
  // Current versions, for the first `limit` names above `after`.
  absl::StatusOr<std::vector<GraphRow>> List(const std::string& tenant, const std::string& after,
                                             int limit);
  // Removes a name with its versions and jobs, and returns their scopes, to be erased.
  // kGraphHasJobs if there are jobs and `force` is false.
  absl::StatusOr<std::vector<Scope>> Delete(const std::string& tenant, const std::string& name,
                                            bool force);
  // The same for one version, which must not be the current one. Jobs stay if another version of
  // the name has the same content.
  absl::StatusOr<std::vector<Scope>> DeleteVersion(const std::string& tenant,
                                                   const std::string& name, int version,
                                                   bool force);

  // Ascending.
  absl::StatusOr<std::vector<GraphRow>> Versions(const std::string& tenant,
                                                 const std::string& name);
  // The graphs of the name's jobs, and the records of those on one graph.
  absl::StatusOr<std::vector<Scope>> ScopesOfJobs(const std::string& tenant,
                                                  const std::string& name);
  struct JobRecord {
    std::string id;
    std::string record;
    std::string result;  // An artifact's digest, or empty.
  };
  absl::StatusOr<std::vector<JobRecord>> JobRecords(const Scope& scope, const std::string& name);

  struct Purging {
    std::set<std::string> digests;            // The versions and jobs of these graphs go,
    std::vector<std::string> jobs;            // and so do these jobs.
    std::map<int, std::string> descriptions;  // New ones, by version.
    std::optional<GraphRow> next;             // A version to add, with the epoch of its hold.
    int64_t epoch = 0;
  };
  struct Purged {
    int versions = 0;
    int jobs = 0;
    std::set<std::string> other_names;                   // That still have one of the digests.
    std::vector<std::pair<Scope, std::string>> results;  // Of those single jobs.
  };
  // In one transaction. ABORTED unless the name's current version is still `current`.
  absl::StatusOr<Purged> Purge(const std::string& tenant, const GraphRow& current,
                               const Purging& purging);

  // Removes the versions that a newer one replaced before `cutoff`.
  absl::Status ExpireVersions(absl::Time cutoff);
  // Deletes the temporary graphs that have had no upload and no job since `cutoff`.
  absl::Status DeleteAbandoned(absl::Time cutoff);

  absl::StatusOr<std::vector<Scope>> Stored();
  absl::StatusOr<std::vector<Scope>> DueForErasure();

  struct Erasure {
    int64_t epoch = 0;
    bool last = false;
  };
  // Nothing if the scope is not due, or is in use again.
  absl::StatusOr<std::optional<Erasure>> BeginErasure(const Scope& scope);
  absl::Status EndErasure(const Scope& scope, const Erasure& erasure);

 private:
  Database& database_;
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_STORAGE_GRAPH_TABLE_H_
