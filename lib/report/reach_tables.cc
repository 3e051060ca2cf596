#include "lib/report/reach_tables.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "lib/report/describe_seeds.h"
#include "lib/report/number_format.h"
#include "lib/report/phrases.h"
#include "lib/report/text.h"

namespace fairseed {
namespace {

void ExplainReach(const std::vector<PlanColumn>& columns, const v1::Assumptions& assumptions,
                  Document& document) {
  const v1::Reach& first = *columns[0].reach;
  std::string text;
  for (const PlanColumn& column : columns) {
    if (!column.meaning.empty())
      absl::StrAppend(&text, "\"", column.title, "\" is ", column.meaning, ". ");
    if (column.reach->guesses_hidden()) {
      absl::StrAppend(&text, "\"", column.title, "\" reaches ", kGuessesHidden, " ");
    }
  }
  if (first.total().has_campaign_range())
    absl::StrAppend(&text, "\"One campaign\" is where nine in ten would fall, ",
                    columns.size() > 1 ? "with this plan. " : "with these seeds. ");
  if (first.has_left_out()) {
    absl::StrAppend(&text, "\"Left out\" is the share whose own chance, from ",
                    columns.size() > 1 ? "this plan" : "these seeds", ", is under 1 in 100. ");
  }
  if (assumptions.trends().departed() > 0 && !first.groups().empty())
    text += "\"Departed\" is the share who seem to have left, and so cannot be reached. ";
  const bool learned = IsOfAdoptions(assumptions);
  if (first.total().has_credible_interval()) {
    absl::StrAppend(&text, "Each margin (±) holds with about 95% probability, and covers what ",
                    !learned ? "the inferred groups leave"
                    : assumptions.inferred_groups().empty()
                        ? "the log leaves"
                        : "the log and the inferred groups leave",
                    " uncertain.");
  } else {
    text +=
        "Each column's margins (±) hold together with 95% confidence, and cover simulation noise "
        "only.";
  }
  document.emplace_back(Paragraph{text});
  ExplainCountedGroups(first, document);
}

// One row for each thing that is no share of a group.
void AddOtherFigures(const std::vector<PlanColumn>& columns, Document& document) {
  const v1::Reach& first = *columns[0].reach;
  TextTable table;
  const auto add = [&](std::string label, const auto& cell) {
    std::vector<std::string>& row = table.rows.emplace_back(std::vector{std::move(label)});
    for (const PlanColumn& column : columns) row.push_back(cell(column));
  };
  add("In sum", [](const PlanColumn& c) { return c.title; });
  if (first.groups_size() > 1) {
    add("Worst " + GroupNoun(first) + ", %",
        [](const PlanColumn& c) { return WithMargin(c.reach->worst_group()); });
    add("Gap, best minus worst" + OfCountedGroups(first) + ", points",
        [](const PlanColumn& c) { return WithMargin(c.reach->gap()); });
    add("Worst over best" + OfCountedGroups(first),
        [](const PlanColumn& c) { return Decimal(c.reach->worst_to_best().fraction()); });
  }
  if (first.newcomers().people() >= 0.5) {
    add("Newcomers, people",
        [](const PlanColumn& c) { return Thousands(std::llround(c.reach->newcomers().people())); });
  }
  if (columns[0].cost)
    add("Cost", [](const PlanColumn& c) { return c.cost ? Amount(*c.cost) : ""; });
  if (std::ranges::any_of(columns, [](const PlanColumn& c) { return !c.breaks.empty(); }))
    add("Constraints broken",
        [](const PlanColumn& c) { return c.breaks.empty() ? "none" : c.breaks; });
  if (table.rows.size() > 1) document.emplace_back(std::move(table));
}

void AddGroupTable(const std::vector<PlanColumn>& columns, const v1::Assumptions& assumptions,
                   Document& document) {
  const v1::Reach& first = *columns[0].reach;
  TextTable table;
  // A row's last three cells are of the first column alone.
  const bool has_departed = assumptions.trends().departed() > 0 && !first.groups().empty();
  const auto add = [&](std::string label, std::string size, const auto& cell, std::string range,
                       std::string left_out, std::string departed) {
    std::vector<std::string>& row =
        table.rows.emplace_back(std::vector{std::move(label), std::move(size)});
    for (const PlanColumn& column : columns) row.push_back(cell(column));
    if (first.total().has_campaign_range()) row.push_back(std::move(range));
    if (first.has_left_out()) row.push_back(std::move(left_out));
    if (has_departed) row.push_back(std::move(departed));
  };
  const auto whole_percent = [](double share) { return absl::StrFormat("%.0f", 100 * share); };
  const auto left_out = [&](const auto& of) {
    return of.has_left_out() ? whole_percent(of.left_out()) : "";
  };
  const auto add_groups = [&](bool counted) {
    for (const GroupRow& row : RowsOf(first)) {
      if (row.counted != counted) continue;
      const v1::GroupReach& group = row.Of(first);
      add(
          row.label, Thousands(group.size()),
          [&](const PlanColumn& c) { return WithMargin(row.Of(*c.reach)); }, RangeOfOne(group),
          left_out(group), whole_percent(group.departed()));
    }
  };
  add(
      IsOfAdoptions(assumptions) ? "Who adopts" : "Who is reached", "People",
      [](const PlanColumn& column) { return column.title + ", %"; }, "One campaign, %",
      "Left out, %", "Departed, %");
  add(
      "Everyone", Thousands(first.audience_size()),
      [](const PlanColumn& c) { return WithMargin(c.reach->total()); }, RangeOfOne(first.total()),
      left_out(first), "");
  add_groups(true);
  if (!first.other_groups().empty()) table.rows.push_back({"Reported only:"});
  add_groups(false);
  document.emplace_back(std::move(table));
}

}  // namespace

void AddReachTables(const std::vector<PlanColumn>& columns, const v1::Assumptions& assumptions,
                    Document& document) {
  AddGroupTable(columns, assumptions, document);
  AddOtherFigures(columns, document);
  ExplainReach(columns, assumptions, document);
}

void ExplainCountedGroups(const v1::Reach& reach, Document& document) {
  if (reach.other_groups().empty() || reach.groups().empty()) return;
  document.emplace_back(Paragraph{
      "Groups that are reported only do not count toward fairness, the worst group or the gap."});
}

}  // namespace fairseed
