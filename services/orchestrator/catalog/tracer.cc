#include "services/orchestrator/catalog/tracer.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "lib/base/status_macros.h"
#include "lib/campaign/marks.h"
#include "lib/campaign/people_lists.h"
#include "lib/graph/log_events.h"
#include "services/orchestrator/catalog/kept_results.h"

namespace fairseed {

Tracer::Tracer(Workspace& workspace, ErasureTable& table, ErasedPeople& list, std::string tenant,
               std::string name, const std::vector<std::string>& ids)
    : workspace_(workspace),
      table_(table),
      list_(list),
      tenant_(std::move(tenant)),
      name_(std::move(name)),
      ids_(ids) {
  for (const std::string& id : ids_) {
    has_namesake_[LooseId(id)] = false;
    by_mark_[LooseMark(OutsiderMark(id))] = id;
    if (!list_.Has(id)) unseen_.push_back(id);
  }
}

absl::StatusOr<ErasureTable::Purging> Tracer::Trace(const std::vector<GraphRow>& versions,
                                                    const Graph* current) {
  FS_RETURN_IF_ERROR(TraceGraphs(versions, current));
  FS_RETURN_IF_ERROR(TraceJobs());
  for (const GraphRow& version : versions) {
    v1::Graph description;
    if (description.ParseFromString(version.description) &&
        ForgetErased(*description.mutable_import_summary(), is_wanted()))
      purging_.descriptions[version.version] = description.SerializeAsString();
  }
  // These lie beside graphs that stay. They go while their jobs can still lead a repeat to them,
  // and are computed again if the erasure is never committed.
  for (const auto& [graph, digest] : old_results_)
    FS_RETURN_IF_ERROR(workspace_.artifacts().EraseArtifact({tenant_, graph}, digest));
  return std::move(purging_);
}

bool Tracer::IsWanted(std::string_view id) {
  return !id.empty() && has_namesake_.contains(LooseId(id)) && list_.MarkFound(id);
}

std::vector<uint64_t> Tracer::marks() const {
  std::vector<uint64_t> marks;
  std::ranges::copy(std::views::keys(by_mark_), std::back_inserter(marks));
  std::ranges::sort(marks);
  return marks;
}

absl::Status Tracer::TraceGraphs(const std::vector<GraphRow>& versions, const Graph* current) {
  FS_ASSIGN_OR_RETURN(const std::vector<std::string> of_jobs, table_.GraphsOfJobs(tenant_, name_));
  std::vector<std::string> digests;  // From the newest, whose spelling of an id is the right one.
  for (const GraphRow& version : std::views::reverse(versions)) digests.push_back(version.digest);
  digests.insert(digests.end(), of_jobs.begin(), of_jobs.end());
  std::map<std::string, std::vector<std::string>> matches;
  for (const std::string& digest : digests) {
    if (!matches.try_emplace(digest).second) continue;
    if (current != nullptr && digest == digests[0]) {
      FS_ASSIGN_OR_RETURN(matches[digest], Search(*current));
      continue;
    }
    const absl::StatusOr<Graph> graph = workspace_.LoadGraph({tenant_, digest}, digest);
    if (IsLost(graph.status())) {  // It may have held anyone.
      purging_.digests.insert(digest);
      continue;
    }
    FS_RETURN_IF_ERROR(graph.status());
    FS_ASSIGN_OR_RETURN(matches[digest], Search(*graph));
  }
  for (const std::string& id : ids_) list_.Add(id, has_namesake_[LooseId(id)]);
  for (const auto& [digest, ids] : matches) {
    if (std::ranges::count_if(ids, is_wanted()) > 0) purging_.digests.insert(digest);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<std::string>> Tracer::Search(const Graph& graph) {
  FS_ASSIGN_OR_RETURN(Listed listed, FindListed(graph, unseen_, "people to erase"));
  unseen_ = std::move(listed.unknown);
  std::vector<std::string> ids;
  std::vector<bool> matches(graph.num_nodes());
  absl::flat_hash_map<std::string, std::string> spellings;
  for (NodeId node = 0; node < graph.num_nodes(); ++node) {
    const auto wanted = has_namesake_.find(LooseId(graph.ids()[node]));
    if (wanted == has_namesake_.end()) continue;
    matches[node] = true;
    const std::string& id = ids.emplace_back(ExactId(graph.ids()[node]));
    wanted->second |= spellings.try_emplace(wanted->first, id).first->second != id;
  }
  ForEachMark(graph, [&](uint64_t mark) {
    if (const auto found = by_mark_.find(LooseMark(mark)); found != by_mark_.end())
      ids.emplace_back(found->second);
  });
  if (ids.empty()) return ids;
  for (const auto& [attribute, values, codes] : graph.attributes()) {
    std::vector<bool> of_others(values.size());
    for (NodeId node = 0; node < codes.size(); ++node) {
      if (!matches[node] && codes[node] != Attribute::kBlank) of_others[codes[node]] = true;
    }
    for (size_t code = 0; code < values.size(); ++code) {
      if (!of_others[code]) own_groups_.emplace(attribute, values[code]);
    }
  }
  return ids;
}

absl::Status Tracer::TraceJobs() {
  for (std::string after;;) {
    FS_ASSIGN_OR_RETURN(const auto jobs, table_.JobsAfter(tenant_, name_, after));
    if (jobs.empty()) return absl::OkStatus();
    std::vector<ErasureTable::Copy> copies;
    for (const ErasureTable::Job& job : jobs) FS_RETURN_IF_ERROR(TraceJob(job, copies));
    FS_RETURN_IF_ERROR(table_.WriteCopies(tenant_, copies));
    after = jobs.back().id;
  }
}

absl::Status Tracer::TraceJob(const ErasureTable::Job& job,
                              std::vector<ErasureTable::Copy>& copies) {
  internal::JobRecord record;
  const bool readable = record.ParseFromString(job.record);
  const bool graph_stays = !job.graph.empty() && !purging_.digests.contains(job.graph);
  if (readable && !Holds(record) && graph_stays) return absl::OkStatus();
  FS_ASSIGN_OR_RETURN(const bool stays, readable ? CanStay(job, record, copies) : false);
  if (!stays) {
    purging_.jobs.push_back(job.id);
  } else if (!job.graph.empty()) {
    purging_.kept_jobs.push_back(job.id);
  }
  if (graph_stays && !job.result.empty()) old_results_.emplace(job.graph, job.result);
  return absl::OkStatus();
}

absl::StatusOr<bool> Tracer::CanStay(const ErasureTable::Job& job,
                                     const internal::JobRecord& record,
                                     std::vector<ErasureTable::Copy>& copies) {
  if (job.result.empty() || Holds(record.request())) return false;
  const auto is_free = [&](const std::string& bytes) {
    v1::JobResult result;
    return result.ParseFromString(bytes) && !Holds(result);
  };
  if (!job.kept_result.empty()) return is_free(job.kept_result);
  auto result = workspace_.GetMessage<v1::JobResult>({tenant_, job.graph}, job.result);
  if (IsLost(result.status())) return false;
  FS_RETURN_IF_ERROR(result.status());
  FS_ASSIGN_OR_RETURN(ErasureTable::Copy copy,
                      CopyToKeep(workspace_, tenant_, job.id, record, *std::move(result)));
  if (!is_free(copy.result)) return false;
  copies.push_back(std::move(copy));
  return true;
}

// It looks at every field, so that each of the people is marked as found.
bool Tracer::Holds(const google::protobuf::Message& message) {
  bool holds = false;
  ForEachMessage(message, [&](const google::protobuf::Message& part) {
    std::pair<std::string, std::string> group;
    ForEachText(part, [&](const auto& field, const std::string& text) {
      const v1::Holds mark = MarkOf(field);
      if (mark == v1::HOLDS_PERSON || mark == v1::HOLDS_SEED) holds |= IsWanted(text);
      if (mark == v1::HOLDS_NOTE) holds |= QuotesErased(text, is_wanted());
      if (field.name() == "attribute") group.first = text;
      if (field.name() == "value") group.second = text;
    });
    holds |= own_groups_.contains(group);
  });
  return holds;
}

}  // namespace fairseed
