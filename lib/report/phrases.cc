#include "lib/report/phrases.h"

#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/base/text.h"
#include "lib/report/enum_names.h"
#include "lib/report/text.h"

namespace fairseed {

std::string Percent(double fraction) {
  return absl::StrFormat("%.2f", std::round(1e4 * fraction) / 100 + 0.0);
}

std::string NameOf(const v1::GroupReach& group) {
  return absl::StrCat(group.attribute(), ": ", group.value());
}

std::string NameOf(const v1::Contender& contender) {
  const bool plain = contender.objective() == v1::OBJECTIVE_UNSPECIFIED ||
                     contender.objective() == v1::OBJECTIVE_MAXIMIN;
  return plain ? EnumName(contender.method()) : EnumName(contender.objective());
}

std::string DescribeGraph(const v1::Graph& graph) {
  const v1::ImportSummary& summary = graph.import_summary();
  std::vector<std::string> parts = {absl::StrCat(Thousands(graph.node_count()), " people and ",
                                                 Thousands(graph.edge_count()),
                                                 graph.edge_count() == 1 ? " edge" : " edges")};
  const auto add = [&](int count, std::string_view what) {
    if (count > 0) parts.push_back(absl::StrCat(what, ": ", Thousands(count)));
  };
  add(summary.self_loops(), "self-loops dropped");
  add(summary.repeated_edges(), "repeated edges merged");
  add(summary.listed_both_ways(), "pairs listed both ways");
  add(summary.filtered_out(), "people filtered out");
  const bool named = !graph.name().empty() && !graph.temporary();
  return absl::StrCat(named ? absl::StrCat(graph.name(), "@", graph.version()) : "The graph",
                      " has ", absl::StrJoin(parts, "; "), ".");
}

void AddNotes(const google::protobuf::RepeatedPtrField<std::string>& warnings,
              const v1::Graph& graph, const v1::Reach& reach, const Discretion& discretion,
              Document& document) {
  const auto& import_notes = graph.import_summary().notes();
  for (const std::string& warning : warnings) {
    const auto is_named = [&](const v1::GroupReach& group) {
      return discretion.Hides(group.size()) &&
             (absl::StrContains(warning, Quoted(group.value())) ||
              absl::StrContains(warning, Quoted(NameOf(group))) ||
              (group.kind() != v1::GroupReach::KIND_VALUE &&
               absl::StrContains(warning, Quoted(group.attribute()))));
    };
    if (std::ranges::any_of(reach.groups(), is_named) ||
        std::ranges::any_of(reach.other_groups(), is_named))
      continue;
    // Notes on the files quote their ids and labels.
    if (discretion.shared && std::ranges::find(import_notes, warning) != import_notes.end())
      continue;
    const size_t examples = discretion.shared ? warning.find(", such as \"") : std::string::npos;
    document.emplace_back(Paragraph{absl::StrCat("Note: ", warning.substr(0, examples),
                                                 examples == std::string::npos ? "" : ".")});
  }
  if (discretion.shared && !import_notes.empty()) {
    document.emplace_back(Paragraph{
        absl::StrCat("Note: notes on the input files, left out here: ", import_notes.size(), ".")});
  }
}

}  // namespace fairseed
