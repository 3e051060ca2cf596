#include "lib/campaign/warning.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/campaign/convert.h"

namespace fairseed {

using WarningKind = Warning::Kind;

namespace {

void AddLostReferrers(const v1::Log& log, std::vector<Warning>& warnings) {
  std::vector<std::string> counts;
  const auto add = [&](int rows, std::string_view why) {
    if (rows > 0) counts.push_back(absl::StrCat(rows, " whose referrer ", why));
  };
  add(log.referrer_unknown(), "is neither in the graph nor in the log");
  add(log.referrer_never_adopted(), "never took up the item");
  add(log.referrer_adopted_later(), "took it up later or closes a cycle");
  if (counts.empty()) return;
  warnings.push_back(
      {WarningKind::kImportNote, absl::StrCat("Rows of the log that count as having no referrer: ",
                                              absl::StrJoin(counts, "; "), ".")});
}

}  // namespace

std::string_view CodeOf(Warning::Kind kind) {
  using enum Warning::Kind;
  // clang-format off
  switch (kind) {
    case kImportNote: return "import_note";
    case kOnlyInNodes: return "only_in_nodes";
    case kOnlyInEdges: return "only_in_edges";
    case kPooledGroup: return "pooled_group";
    case kTinyGroup: return "tiny_group";
    case kUnreachedGroup: return "unreached_group";
    case kUnknownsTrail: return "unknowns_trail";
    case kMoreGroupsThanSeeds: return "more_groups_than_seeds";
    case kNotEveryGroupReached: return "not_every_group_reached";
    case kOptionsIgnored: return "options_ignored";
    case kSelectionCapped: return "selection_capped";
    case kSimulationCapped: return "simulation_capped";
    case kTimeLimited: return "time_limited";
    case kShortFrontier: return "short_frontier";
    case kCoarseTimes: return "coarse_times";
    case kLogAgainstDirection: return "log_against_direction";
    case kBacktestMissed: return "backtest_missed";
    case kRepeatedSeeds: return "repeated_seeds";
    case kSeedsReachedBefore: return "seeds_reached_before";
    case kSeedsNotListed: return "seeds_not_listed";
    case kUnknownIds: return "unknown_ids";
    case kUnknownValues: return "unknown_values";
    case kNoCritics: return "no_critics";
    case kLinksMayBeSeen: return "links_may_be_seen";
    case kMissingVectors: return "missing_vectors";
  }
  // clang-format on
  return "";
}

bool IsAboutImport(std::string_view code) {
  using enum Warning::Kind;
  return code == CodeOf(kImportNote) || code == CodeOf(kOnlyInNodes) ||
         code == CodeOf(kOnlyInEdges);
}

void AddImportWarnings(const v1::Graph& graph, std::vector<Warning>& warnings) {
  const v1::ImportSummary& summary = graph.import_summary();
  for (const std::string& note : summary.notes())
    warnings.push_back({WarningKind::kImportNote, note});
  if (const int erased = summary.erased_people(); erased > 0) {
    warnings.push_back(
        {WarningKind::kImportNote,
         absl::StrCat(erased, erased == 1 ? " person was" : " people were",
                      " left out because they were erased from this name; `fairseed graphs "
                      "readmit` lets them back in.")});
  }
  AddLostReferrers(graph.log(), warnings);
  const auto add = [&](WarningKind kind, const v1::ImportSummary::Unmatched& ids) {
    if (ids.count() > 0)
      warnings.push_back({.kind = kind, .count = ids.count(), .ids = ToVector(ids.examples())});
  };
  add(WarningKind::kOnlyInNodes, summary.only_in_nodes());
  add(WarningKind::kOnlyInEdges, summary.only_in_edges());
}

void AddUnknownIds(std::string list, int64_t count, std::vector<Warning>& warnings) {
  if (count > 0)
    warnings.push_back({.kind = WarningKind::kUnknownIds, .text = std::move(list), .count = count});
}

void AddGroupWarnings(const v1::Reach& reach, std::vector<Warning>& warnings) {
  for (const v1::GroupReach& group : reach.groups()) {
    if (group.kind() == v1::GroupReach::KIND_POOLED)
      warnings.push_back({.kind = WarningKind::kPooledGroup, .group = group});
  }
  for (const v1::GroupReach& group : reach.other_groups()) {
    if (!group.audit() && group.kind() != v1::GroupReach::KIND_UNKNOWN)
      warnings.push_back({.kind = WarningKind::kTinyGroup, .group = group});
  }
}

void AddReachWarnings(const v1::Reach& reach, std::vector<Warning>& warnings) {
  AddGroupWarnings(reach, warnings);
  for (const v1::GroupReach& group : reach.groups()) {
    if (group.fraction() == 0)
      warnings.push_back({.kind = WarningKind::kUnreachedGroup, .group = group});
  }
  for (const v1::GroupReach& group : reach.other_groups()) {
    if (!group.audit() && group.kind() == v1::GroupReach::KIND_UNKNOWN &&
        group.fraction() < reach.worst_group().fraction()) {
      warnings.push_back(
          {.kind = WarningKind::kUnknownsTrail, .group = group, .total = reach.audience_size()});
    }
  }
  if (!reach.converged() && !reach.time_limited())
    warnings.push_back({WarningKind::kSimulationCapped});
}

}  // namespace fairseed
