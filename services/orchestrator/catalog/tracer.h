// Finds what holds some people among one name's versions and jobs, and so what their erasure must
// change. Callers see no effect of it until that change is committed.
#ifndef FAIRSEED_SERVICES_ORCHESTRATOR_CATALOG_TRACER_H_
#define FAIRSEED_SERVICES_ORCHESTRATOR_CATALOG_TRACER_H_

#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "lib/storage/erasure_table.h"
#include "services/common/workspace.h"
#include "services/orchestrator/catalog/erased_people.h"

namespace fairseed {

class Tracer {
 public:
  // `ids` are distinct, and in the form of ExactId. The references must outlive the tracer.
  Tracer(Workspace& workspace, ErasureTable& table, ErasedPeople& list, std::string tenant,
         std::string name, const std::vector<std::string>& ids);

  // Adds the ids to the list, and returns the versions and jobs that must go, stay or change.
  // `versions` ascend, and `current` is the graph of the last, if there is one. INVALID_ARGUMENT
  // for an id that only nearly matches a person.
  absl::StatusOr<ErasureTable::Purging> Trace(const std::vector<GraphRow>& versions,
                                              const Graph* current);

  // After Trace: whether this is one of the people. The list then has them as found.
  bool IsWanted(std::string_view id);
  IsErased is_wanted() { return std::bind_front(&Tracer::IsWanted, this); }
  // Ascending: the LooseMark of each.
  std::vector<uint64_t> marks() const;

 private:
  absl::Status TraceGraphs(const std::vector<GraphRow>& versions, const Graph* current);
  // Returns the graph's ids that match a wanted one, or nearly.
  absl::StatusOr<std::vector<std::string>> Search(const Graph& graph);
  absl::Status TraceJobs();
  absl::Status TraceJob(const ErasureTable::Job& job, std::vector<ErasureTable::Copy>& copies);
  // Whether the job can outlast its graph. If it has no copy yet, one is then added to `copies`.
  absl::StatusOr<bool> CanStay(const ErasureTable::Job& job, const internal::JobRecord& record,
                               std::vector<ErasureTable::Copy>& copies);
  // Whether it names one of the people, or reports on a group that has no one else.
  bool Holds(const google::protobuf::Message& message);

  Workspace& workspace_;
  ErasureTable& table_;
  ErasedPeople& list_;
  const std::string tenant_;
  const std::string name_;
  const std::vector<std::string>& ids_;
  // By the LooseId of each, whether some graph has two people with it.
  absl::flat_hash_map<std::string, bool> has_namesake_;
  absl::flat_hash_map<uint64_t, std::string_view> by_mark_;
  std::vector<std::string>
      unseen_;  // The new ids that no graph so far has had as they are spelled.
  absl::flat_hash_set<std::pair<std::string, std::string>> own_groups_;  // Attributes and values.
  ErasureTable::Purging purging_;
  std::set<std::pair<std::string, std::string>> old_results_;  // Graphs and digests.
};

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_ORCHESTRATOR_CATALOG_TRACER_H_
