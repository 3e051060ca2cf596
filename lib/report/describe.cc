#include "lib/report/describe.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "lib/campaign/enum_names.h"
#include "lib/report/describe_inference.h"
#include "lib/report/describe_seeds.h"
#include "lib/report/number_format.h"
#include "lib/report/phrases.h"
#include "lib/report/reach_layout.h"
#include "lib/report/sweep.h"
#include "lib/report/text.h"
#include "lib/report/verdict.h"

namespace fairseed {
namespace {

constexpr std::string_view kGuessesHidden =
    "too few unlabelled people to use their inferred groups without giving them away, so those "
    "count toward every group by the same share.";

void ExplainCountedGroups(const v1::Reach& reach, Document& document) {
  if (reach.other_groups().empty() || reach.groups().empty()) return;
  document.emplace_back(Paragraph{
      "Groups that are reported only do not count toward fairness, the worst group or the gap."});
}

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
    absl::StrAppend(&text, "\"Left out\" is the percentage whose own chance of hearing, from ",
                    columns.size() > 1 ? "this plan" : "these seeds", ", is under 1 in 100. ");
  }
  if (assumptions.trends().departed() > 0 && !first.groups().empty())
    text += "\"Departed\" is the percentage who seem to have left, and so cannot be reached. ";
  const bool learned = assumptions.probability_source() == v1::PROBABILITY_SOURCE_LOG;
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

void AddReach(const std::vector<PlanColumn>& columns, const v1::Assumptions& assumptions,
              Document& document) {
  const v1::Reach& first = *columns[0].reach;
  TextTable table;
  // A row's last three cells are of the first column alone.
  const bool has_departed = assumptions.trends().departed() > 0 && !first.groups().empty();
  const auto add = [&](std::string label, std::string size, const auto& cell,
                       std::string range = "", std::string left_out = "",
                       std::string departed = "") {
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
      "Reach in percent", "People", [](const PlanColumn& column) { return column.title; },
      "One campaign", "Left out", "Departed");
  add(
      "Everyone", Thousands(first.audience_size()),
      [](const PlanColumn& c) { return WithMargin(c.reach->total()); }, RangeOfOne(first.total()),
      left_out(first));
  add_groups(true);
  if (first.groups_size() > 1) {
    add("Worst " + GroupNoun(first), "",
        [](const PlanColumn& c) { return WithMargin(c.reach->worst_group()); });
    add("Gap, best minus worst" + OfCountedGroups(first), "",
        [](const PlanColumn& c) { return WithMargin(c.reach->gap()); });
    add("Worst over best" + OfCountedGroups(first), "",
        [](const PlanColumn& c) { return Decimal(c.reach->worst_to_best().fraction()); });
  }
  if (first.newcomers().people() >= 0.5) {
    add("Newcomers, in people", "",
        [](const PlanColumn& c) { return Thousands(std::llround(c.reach->newcomers().people())); });
  }
  if (columns[0].cost)
    add("Cost", "", [](const PlanColumn& c) { return c.cost ? Amount(*c.cost) : ""; });
  if (std::ranges::any_of(columns, [](const PlanColumn& c) { return !c.breaks.empty(); })) {
    add("Constraints broken", "",
        [](const PlanColumn& c) { return c.breaks.empty() ? "none" : c.breaks; });
  }
  if (!first.other_groups().empty()) table.rows.push_back({"Reported only:"});
  add_groups(false);
  document.emplace_back(std::move(table));
  ExplainReach(columns, assumptions, document);
}

void AddChanges(const v1::FindFairSeedsResponse& reply, Document& document) {
  const v1::PlanChanges& changes = reply.changes();
  std::string text =
      absl::StrCat("Seeds who stay: ", Thousands(reply.seeds_size() - changes.came_size()),
                   ". Who went: ", Thousands(changes.went_size()),
                   ". Who came: ", Thousands(changes.came_size()), ". ");
  const std::string measure = ObjectivePhrase(reply, &ObjectiveRow::noun);
  if (changes.gain() != 0) {
    absl::StrAppend(&text, "Against keeping just those previous seeds who are still allowed, ",
                    measure, " changes by ", SignedPercent(changes.gain()), " points. ");
  }
  if (changes.forgone() > 0)
    absl::StrAppend(&text, "Starting afresh would add ", Percent(changes.forgone()), " points to ",
                    measure, ". ");
  absl::StrAppend(&text, "Seeds change only where the request demands it, or to come within ",
                  100 * changes.tolerance(), "% of a fresh plan.");
  document.emplace_back(Heading{"Changes since the previous plan"});
  document.emplace_back(Paragraph{text});
  for (const auto& [title, ids] : {std::pair{"Came", &changes.came()}, {"Went", &changes.went()}}) {
    if (ids->empty() || (*ids)[0].empty()) continue;
    document.emplace_back(Heading{title});
    document.emplace_back(IdList{{ids->begin(), ids->end()}});
  }
}

void AddTargets(const v1::FindFairSeedsResponse& reply, Document& document) {
  TextTable table{{{"Target, in percent", "Wanted", "Achieved", "Verdict"}}};
  for (const v1::TargetResult& target : reply.targets()) {
    std::string name = target.kind() == v1::TargetResult::KIND_MAX_GAP
                           ? "Gap" + OfCountedGroups(reply.reach()) + " at most"
                           : "Worst over best" + OfCountedGroups(reply.reach()) + " at least";
    if (target.kind() == v1::TargetResult::KIND_FLOOR)
      name = absl::StrCat("Floor for ", target.attribute(), ": ", target.value());
    table.rows.push_back({name, PrecisePercent(target.target()), WithMargin(target.achieved()),
                          target.met() ? "met" : "NOT MET, by " + Percent(target.shortfall())});
  }
  document.emplace_back(std::move(table));
  if (std::ranges::all_of(reply.targets(), &v1::TargetResult::met)) return;
  const bool proven = std::ranges::any_of(reply.targets(), &v1::TargetResult::out_of_reach);
  document.emplace_back(
      Paragraph{absl::StrCat(proven ? "With 99% confidence, no allowed seeds meet all the targets."
                                    : "No seeds were found that meet all the targets, and it is "
                                      "not proven that there are none.",
                             " These are the closest found.")});
}

void AddFrontier(const v1::FindFairSeedsResponse& reply, Document& document) {
  document.emplace_back(
      Paragraph{"The frontier shows what else is possible, from the most reach to the most fair."});
  TextTable table{{{"Frontier", "Total", "Worst " + GroupNoun(reply.reach()),
                    "Gap" + OfCountedGroups(reply.reach())}}};
  if (reply.has_cost()) table.rows[0].emplace_back("Cost");
  for (const v1::MethodResult& point : reply.frontier()) {
    const v1::Reach& reach = point.reach();
    table.rows.push_back({absl::StrCat("Set ", table.rows.size()), WithMargin(reach.total()),
                          WithMargin(reach.worst_group()), WithMargin(reach.gap())});
    if (reply.has_cost()) table.rows.back().push_back(Amount(point.cost()));
  }
  document.emplace_back(std::move(table));
  for (int i = 0; i < reply.frontier_size(); ++i)
    AddSeeds(absl::StrCat("Set ", i + 1), reply.frontier(i).seeds(), document);
}

void AddSpreads(const v1::CompareMethodsResponse& reply, Document& document) {
  using Spread = v1::CompareMethodsResponse::Spread;
  const Sweep sweep(reply.request());
  const int runs = 1 + reply.curves(0).further_runs_size();
  document.emplace_back(
      Paragraph{absl::StrCat("Each method ran with ", runs,
                             " random seeds. The first tables give the mean over those runs, the "
                             "standard deviation and the range; any charts give the mean. The "
                             "tables after them are of the first "
                             "run alone, and their margins (±) cover only its simulation.")});
  const auto add = [&](const std::string& title, const auto of) {
    TextTable table{{{"Method", sweep.title, "Mean", "Deviation", "Least", "Most"}}};
    for (const auto& curve : reply.curves()) {
      for (int i = 0; i < curve.spreads_size(); ++i) {
        const auto& figure = (curve.spreads(i).*of)();
        table.rows.push_back({NameOf(curve.contender()), sweep.Label(i), Percent(figure.mean()),
                              absl::StrFormat("%.2g", 100 * figure.deviation()),
                              Percent(figure.least()), Percent(figure.most())});
      }
    }
    document.insert(document.end(),
                    {Heading{absl::StrCat(title, ", over ", runs, " runs")}, table});
  };
  const v1::Reach& first = reply.curves(0).points(0).reach();
  add("Total reach in percent", &Spread::total);
  if (first.groups_size() < 2) return;
  add("Worst " + GroupNoun(first) + " in percent", &Spread::worst_group);
  add("Gap in points", &Spread::gap);
}

}  // namespace

Document Describe(const v1::FindFairSeedsResponse& reply) {
  Document document = Verdict(reply);
  AddInferenceCaveat(reply.assumptions(), document);
  AddReach(ColumnsOf(reply), reply.assumptions(), document);
  AddReachByTime(reply.reach(), document);
  AddInferenceQuality(reply.assumptions(), document);
  if (!reply.targets().empty()) AddTargets(reply, document);
  if (!reply.frontier().empty() && reply.reach().has_worst_group()) AddFrontier(reply, document);
  if (reply.has_changes()) AddChanges(reply, document);

  const v1::Constraints& constraints = reply.request().constraints();
  const std::string cost =
      reply.has_cost()
          ? absl::StrCat("cost ", Amount(reply.cost()),
                         constraints.has_budget() ? " of " + Amount(constraints.budget()) : "")
          : "";
  const std::string heading = absl::StrCat("Seeds by ", EnumName(reply.request().method()),
                                           cost.empty() ? "" : ", which ", cost);
  if (!AddHistories(heading, reply.seeds(), document) &&
      !AddSeeds(heading, reply.seeds(), document) && !cost.empty())
    document.emplace_back(Paragraph{absl::StrCat("The seeds ", cost, ".")});
  AddSeeds("Seeds of the middle course", reply.middle_course().result().seeds(), document);
  AddNotes(reply.warnings(), document);
  return document;
}

Document Describe(const v1::EvaluateSeedsResponse& reply) {
  Document document = Verdict(reply);
  AddInferenceCaveat(reply.assumptions(), document);
  AddReach(ColumnsOf(reply), reply.assumptions(), document);
  AddReachByTime(reply.reach(), document);
  AddInferenceQuality(reply.assumptions(), document);
  AddHistories("The seeds in the log", reply.seeds(), document);
  AddNotes(reply.warnings(), document);
  return document;
}

Document Describe(const v1::CompareMethodsResponse& reply) {
  Document document;
  AddInferenceCaveat(reply.assumptions(), document);
  const Sweep sweep(reply.request());
  AddReturns(reply, document);
  if (!reply.curves(0).spreads().empty()) AddSpreads(reply, document);
  const auto add = [&](const std::string& title, const auto& cell) {
    TextTable table{{{sweep.title}}};
    for (const auto& curve : reply.curves()) table.rows[0].push_back(NameOf(curve.contender()));
    for (int i = 0; i < std::ssize(sweep.values); ++i) {
      table.rows.push_back({sweep.Label(i)});
      for (const auto& curve : reply.curves()) table.rows.back().push_back(cell(curve.points(i)));
    }
    document.emplace_back(Heading{title});
    document.emplace_back(std::move(table));
  };
  using Point = v1::MethodResult;
  add("Total reach in percent",
      [](const Point& point) { return WithMargin(point.reach().total()); });
  const v1::Reach& first = reply.curves(0).points(0).reach();
  for (int g = 0; g < first.groups_size(); ++g) {
    add("Reach of " + NameOf(first.groups(g)),
        [&](const Point& point) { return WithMargin(point.reach().groups(g)); });
  }
  for (int g = 0; g < first.other_groups_size(); ++g) {
    add("Reported only: " + NameOf(first.other_groups(g)),
        [&](const Point& point) { return WithMargin(point.reach().other_groups(g)); });
  }
  if (first.groups_size() > 1) {
    add("Gap, best " + GroupNoun(first) + " minus worst; * where a target is not met",
        [](const Point& point) {
          return (std::ranges::all_of(point.targets(), &v1::TargetResult::met) ? "" : "* ") +
                 WithMargin(point.reach().gap());
        });
  }
  ExplainCountedGroups(first, document);
  const auto hides = [](const Point& point) { return point.reach().guesses_hidden(); };
  if (std::ranges::any_of(reply.curves(),
                          [&](auto& curve) { return std::ranges::any_of(curve.points(), hides); }))
    document.emplace_back(Paragraph{absl::StrCat("Some of these plans reach ", kGuessesHidden)});
  if (first.newcomers().people() >= 0.5) {
    add("Newcomers, in people", [](const Point& point) {
      return Thousands(std::llround(point.reach().newcomers().people()));
    });
  }
  if (reply.curves(0).points(0).has_cost())
    add("Cost", [](const Point& point) { return Amount(point.cost()); });
  add("Seconds to train and select",
      [](const Point& point) { return absl::StrFormat("%.2f", point.seconds()); });
  AddInferenceQuality(reply.assumptions(), document);
  AddNotes(reply.warnings(), document);
  return document;
}

}  // namespace fairseed
