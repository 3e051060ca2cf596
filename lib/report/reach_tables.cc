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
    text += "\"One campaign\" is where nine in ten would fall. ";
  if (first.has_left_out())
    text += "\"Left out\" is the share whose own chance is under 1 in 100. ";
  if (assumptions.trends().departed() > 0)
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

// A row for everyone and for each group. `cells` gives a row's figures from what `of` picks out of
// a reach.
template <typename Cells>
void AddByGroup(std::vector<std::string> header, const v1::Reach& first, const Cells& cells,
                Document& document) {
  TextTable table{{std::move(header)}};
  const auto add = [&](std::string label, const auto& of) {
    std::vector<std::string>& row = table.rows.emplace_back(cells(of));
    row.insert(row.begin(), std::move(label));
  };
  add("Everyone", [](const v1::Reach& reach) -> auto& { return reach.total(); });
  for (bool counted = true; const GroupRow& row : RowsOf(first)) {
    if (std::exchange(counted, row.counted) != row.counted)
      table.rows.push_back({"Reported only:"});
    add(row.label, std::bind_front(&GroupRow::Of, row));
  }
  document.emplace_back(std::move(table));
}

void AddPlansByGroup(const std::vector<PlanColumn>& columns, const v1::Assumptions& assumptions,
                     Document& document) {
  const v1::Reach& first = *columns[0].reach;
  std::vector<std::string> header = {IsOfAdoptions(assumptions) ? "Who adopts" : "Who is reached",
                                     "People"};
  for (const PlanColumn& column : columns) header.push_back(column.title + ", %");
  const auto cells = [&](const auto& of) {
    std::vector<std::string> row = {Thousands(first.audience_size())};
    if constexpr (requires { of(first).size(); }) row = {Thousands(of(first).size())};
    for (const PlanColumn& column : columns) row.push_back(WithMargin(of(*column.reach)));
    return row;
  };
  AddByGroup(std::move(header), first, cells, document);
}

// What is known of the first plan alone.
void AddOwnFigures(const PlanColumn& plan, const v1::Assumptions& assumptions, Document& document) {
  const v1::Reach& reach = *plan.reach;
  const bool has_range = reach.total().has_campaign_range();
  const bool has_departed = assumptions.trends().departed() > 0;
  const auto shown = [&](std::string range, std::string left_out, std::string departed) {
    std::vector<std::string> row;
    if (has_range) row.push_back(std::move(range));
    if (reach.has_left_out()) row.push_back(std::move(left_out));
    if (has_departed) row.push_back(std::move(departed));
    return row;
  };
  const auto whole = [](double share) { return absl::StrFormat("%.0f", 100 * share); };
  const auto cells = [&](const auto& of) {
    if constexpr (const auto& own = of(reach); requires { own.departed(); }) {
      return shown(RangeOfOne(own), own.has_left_out() ? whole(own.left_out()) : "",
                   whole(own.departed()));
    } else {
      return shown(RangeOfOne(own), whole(reach.left_out()),
                   whole(assumptions.trends().departed()));
    }
  };
  std::vector<std::string> header = shown("One campaign, %", "Left out, %", "Departed, %");
  if (header.empty()) return;
  header.insert(header.begin(), plan.title);
  AddByGroup(std::move(header), reach, cells, document);
}

}  // namespace

void AddReachTables(const std::vector<PlanColumn>& columns, const v1::Assumptions& assumptions,
                    Document& document) {
  AddPlansByGroup(columns, assumptions, document);
  AddOtherFigures(columns, document);
  AddOwnFigures(columns[0], assumptions, document);
  ExplainReach(columns, assumptions, document);
}

void ExplainCountedGroups(const v1::Reach& reach, Document& document) {
  if (reach.other_groups().empty() || reach.groups().empty()) return;
  document.emplace_back(Paragraph{
      "Groups that are reported only do not count toward fairness, the worst group or the gap."});
}

}  // namespace fairseed
