// The finished steps of all jobs: from a step's key to the digest of its output.
#ifndef FAIRSEED_LIB_STORAGE_STEP_TABLE_H_
#define FAIRSEED_LIB_STORAGE_STEP_TABLE_H_

#include <optional>
#include <string>

#include "absl/time/time.h"
#include "lib/storage/artifact_store.h"
#include "lib/storage/database.h"

namespace fairseed {

class StepTable {
 public:
  explicit StepTable(Database& database) : database_(database) {}

  absl::StatusOr<std::optional<std::string>> Find(const Scope& scope, const std::string& key);
  // The first write wins; returns its digest.
  absl::StatusOr<std::string> Record(const Scope& scope, const std::string& key,
                                     const std::string& digest);
  absl::Status Forget(const Scope& scope, const std::string& key);
  absl::Status Expire(absl::Time cutoff);

 private:
  Database& database_;
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_STORAGE_STEP_TABLE_H_
