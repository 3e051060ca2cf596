#include "cli/print.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/text_table.h"
#include "google/protobuf/json/json.h"
#include "services/common/enum_names.h"

namespace fairseed {
namespace {

// The margin is the interval's longer side, rounded up.
template <typename Estimate>
std::string Percent(const Estimate& estimate) {
  const double margin = std::max(estimate.fraction() - estimate.interval().low(),
                                 estimate.interval().high() - estimate.fraction());
  return absl::StrFormat("%.2f ±%.2f", 100 * estimate.fraction(), std::ceil(1e4 * margin) / 100);
}

struct Column {
  std::string title;
  const v1::Reach* reach;
};

std::string ReachTable(int people, const std::vector<Column>& columns) {
  TextRows rows;
  const auto add = [&](std::string label, std::string size, const auto& cell) {
    rows.push_back({std::move(label), std::move(size)});
    for (const Column& column : columns) rows.back().push_back(cell(column));
  };
  const auto add_groups = [&](const auto& groups_of) {
    const auto& groups = groups_of(*columns[0].reach);
    for (int g = 0; g < groups.size(); ++g) {
      add(absl::StrCat(groups[g].attribute(), ": ", groups[g].value()), Thousands(groups[g].size()),
          [&](const Column& column) { return Percent(groups_of(*column.reach)[g]); });
    }
  };
  add("Reach in percent", "People", [](const Column& column) { return column.title; });
  add("Everyone", Thousands(people), [](const Column& c) { return Percent(c.reach->total()); });
  add_groups([](const v1::Reach& reach) -> auto& { return reach.groups(); });
  if (columns[0].reach->groups_size() > 1) {
    add("Worst group", "", [](const Column& c) { return Percent(c.reach->worst_group()); });
    add("Gap, best minus worst", "", [](const Column& c) { return Percent(c.reach->gap()); });
  }
  if (!columns[0].reach->other_groups().empty()) rows.push_back({"Outside the gap:"});
  add_groups([](const v1::Reach& reach) -> auto& { return reach.other_groups(); });
  return absl::StrCat(FormatTable(rows),
                      "Each column's margins hold together with 95% confidence, and cover "
                      "simulation noise only.\n");
}

std::string DescribeGraph(const v1::Graph& graph) {
  const v1::ImportSummary& summary = graph.import_summary();
  std::vector<std::string> parts = {absl::StrCat(Thousands(graph.node_count()), " people and ",
                                                 Thousands(graph.edge_count()), " edges")};
  const auto add = [&](int count, std::string_view what) {
    if (count > 0) parts.push_back(absl::StrCat(what, ": ", Thousands(count)));
  };
  add(summary.self_loops(), "self-loops dropped");
  add(summary.repeated_edges(), "repeated edges merged");
  add(summary.listed_both_ways(), "pairs listed both ways");
  return absl::StrCat(graph.name().empty() ? "The graph" : graph.name(),
                      graph.name().empty() ? "" : absl::StrCat("@", graph.version()), " has ",
                      absl::StrJoin(parts, "; "), ".");
}

template <typename Response>
std::string Opening(const Response& response) {
  return absl::StrCat(Paragraph(response.assumptions().summary()),
                      Paragraph(DescribeGraph(response.graph())), "\n");
}

template <typename Response>
std::string Notes(const Response& response) {
  std::string text = response.warnings().empty() ? "" : "\n";
  for (const std::string& warning : response.warnings()) text += Paragraph("Note: " + warning);
  return text;
}

}  // namespace

std::string ToText(const v1::FindFairSeedsResponse& response) {
  const v1::Method method = response.request().method();
  std::vector<Column> columns = {{EnumName(method), &response.reach()}};
  for (const v1::MethodResult& other : response.comparisons()) {
    columns.push_back({EnumName(other.method()), &other.reach()});
  }
  std::string text = Opening(response) + ReachTable(response.graph().node_count(), columns) + "\n";
  if (method != v1::METHOD_GREEDY && response.reach().groups_size() > 1) {
    absl::StrAppendFormat(
        &text, "Against greedy, the worst group gets %+.2f points, and the total %+.2f.\n\n",
        100 * (response.reach().worst_group().fraction() -
               response.comparisons(0).reach().worst_group().fraction()),
        -100 * response.cost_of_fairness());
  }
  std::vector<std::string> ids;
  for (const v1::Seed& seed : response.seeds()) ids.push_back(seed.id() + ",");
  ids.back().pop_back();
  return absl::StrCat(text, "Seeds by ", EnumName(method), ":\n", Wrap(ids, "  "), Notes(response));
}

std::string ToText(const v1::EvaluateSeedsResponse& response) {
  return absl::StrCat(
      Opening(response),
      ReachTable(response.graph().node_count(), {{"your seeds", &response.reach()}}),
      Notes(response));
}

absl::StatusOr<std::string> ToJson(const google::protobuf::Message& message) {
  google::protobuf::json::PrintOptions options;
  options.add_whitespace = true;
  options.always_print_fields_with_no_presence = true;
  std::string json;
  FS_RETURN_IF_ERROR(google::protobuf::json::MessageToJsonString(message, &json, options));
  return json;
}

}  // namespace fairseed
