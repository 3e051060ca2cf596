#include "lib/report/describe.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "lib/campaign/enum_names.h"
#include "lib/report/number_format.h"
#include "lib/report/phrases.h"
#include "lib/report/text.h"

namespace fairseed {
namespace {

struct Column {
  std::string title;
  const v1::Reach* reach;
};

template <typename Reply>
Document Opening(const Reply& reply, const v1::AudienceOptions& audience) {
  std::string text = absl::StrCat(reply.assumptions().summary(), " ", DescribeGraph(reply.graph()));
  if (!audience.value_attribute().empty())
    absl::StrAppend(&text, " Reach is weighted by \"", audience.value_attribute(), "\".");
  return {Paragraph{text}};
}

void ExplainCountedGroups(const v1::Reach& reach, Document& document) {
  if (reach.other_groups().empty() || reach.groups().empty()) return;
  document.emplace_back(Paragraph{
      "Groups that are reported only do not count toward fairness, the worst group or the gap."});
}

void AddReach(const std::vector<Column>& columns, Document& document) {
  const v1::Reach& first = *columns[0].reach;
  TextTable table;
  const auto add = [&](std::string label, std::string size, const auto& cell) {
    table.rows.push_back({std::move(label), std::move(size)});
    for (const Column& column : columns) table.rows.back().push_back(cell(column));
  };
  const auto add_groups = [&](const auto& groups_of) {
    for (int g = 0; g < groups_of(first).size(); ++g) {
      const v1::GroupReach& group = groups_of(first)[g];
      add(NameOf(group), Thousands(group.size()),
          [&](const Column& c) { return WithMargin(groups_of(*c.reach)[g]); });
    }
  };
  add("Reach in percent", "People", [](const Column& column) { return column.title; });
  add("Everyone", Thousands(first.audience_size()),
      [](const Column& c) { return WithMargin(c.reach->total()); });
  add_groups([](const v1::Reach& reach) -> auto& { return reach.groups(); });
  if (first.groups_size() > 1) {
    add("Worst " + GroupNoun(first), "",
        [](const Column& c) { return WithMargin(c.reach->worst_group()); });
    add("Gap, best minus worst" + OfCountedGroups(first), "",
        [](const Column& c) { return WithMargin(c.reach->gap()); });
    add("Worst over best" + OfCountedGroups(first), "",
        [](const Column& c) { return Decimal(c.reach->worst_to_best().fraction()); });
  }
  if (!first.other_groups().empty()) table.rows.push_back({"Reported only:"});
  add_groups([](const v1::Reach& reach) -> auto& { return reach.other_groups(); });
  document.emplace_back(std::move(table));
  document.emplace_back(Paragraph{
      first.total().has_credible_interval()
          ? "Each margin holds with about 95% probability, and covers what the log leaves "
            "uncertain."
          : "Each column's margins hold together with 95% confidence, and cover simulation noise "
            "only."});
  ExplainCountedGroups(first, document);
}

// The first estimate minus the second, or 0 if their intervals overlap.
template <typename Estimate>
double ClearDifference(const Estimate& first, const Estimate& second) {
  const bool overlap = first.interval().low() <= second.interval().high() &&
                       second.interval().low() <= first.interval().high();
  return overlap ? 0 : first.fraction() - second.fraction();
}

// What fairness gains and costs. Only a loss of total reach that buys a gain is a cost.
std::string CompareWithGreedy(const v1::Reach& reach, const v1::Reach& greedy) {
  const double worst = ClearDifference(reach.worst_group(), greedy.worst_group());
  const double total = ClearDifference(reach.total(), greedy.total());
  const std::string opening =
      absl::StrCat("Against greedy, which ignores groups, the worst ", GroupNoun(reach));
  if (worst == 0 && total == 0) return opening + " and the total get the same, within the margins.";
  const auto change = [](double difference, std::string_view unit) {
    return difference == 0 ? "the same, within the margins"
                           : absl::StrCat(SignedPercent(difference), unit);
  };
  const char* verdict = worst > 0 && total > 0    ? ", so fairness costs nothing here"
                        : worst > 0 && total == 0 ? ", so fairness has no measurable cost"
                        : worst < 0 && total < 0  ? ", so greedy's seeds do better on both"
                                                  : "";
  return absl::StrCat(opening, " gets ", change(worst, " points"), worst == 0 ? "," : "",
                      " and the total ", change(total, worst == 0 ? " points" : ""), verdict, ".");
}

std::string DescribeCertificate(const v1::FindFairSeedsResponse& reply) {
  const v1::Objective objective = reply.request().objective();
  const std::string claim = reply.reach().groups().empty() ? "reach"
                            : objective == v1::OBJECTIVE_MAXIMIN
                                ? "give the worst " + GroupNoun(reply.reach())
                            : objective == v1::OBJECTIVE_WELFARE ? "have a welfare of"
                                                                 : "reach";
  const v1::Certificate& certificate = reply.certificate();
  return absl::StrFormat(
      "With %.0f%% confidence, no allowed seeds %s more than %s%%; these achieve at least %.0f%% "
      "of that bound.",
      100 * certificate.confidence(), claim, PercentRoundedUp(certificate.bound()),
      std::floor(100 * certificate.ratio()));
}

// What could make one real campaign differ from the expectation; after `text`.
template <typename Reply>
void AddRisks(std::string text, const Reply& reply, Document& document) {
  if (reply.reach().has_cascade_gap()) {
    const v1::Reach::Spread& gap = reply.reach().cascade_gap();
    absl::StrAppend(&text, "In nine single campaigns out of ten, the gap",
                    OfCountedGroups(reply.reach()), " is ", "between ", Percent(gap.low()), " and ",
                    Percent(gap.high()), " points. ");
  }
  if (const v1::Reach& half = reply.reach_at_half(); reply.has_reach_at_half()) {
    absl::StrAppend(&text, "At half the assumed probabilities, these seeds reach ",
                    Percent(half.total().fraction()), "%",
                    half.groups_size() > 1
                        ? " with a gap of " + Percent(half.gap().fraction()) + " points"
                        : "",
                    ". ");
  }
  if (!text.empty()) document.emplace_back(Paragraph{text.substr(0, text.size() - 1)});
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
  TextTable table{{{"Frontier", "Total", "Worst " + GroupNoun(reply.reach()),
                    "Gap" + OfCountedGroups(reply.reach())}}};
  for (const v1::MethodResult& point : reply.frontier()) {
    const v1::Reach& reach = point.reach();
    table.rows.push_back({absl::StrCat("Set ", table.rows.size()), WithMargin(reach.total()),
                          WithMargin(reach.worst_group()), WithMargin(reach.gap())});
  }
  document.emplace_back(std::move(table));
  for (int i = 0; i < reply.frontier_size(); ++i)
    AddSeeds(absl::StrCat("Set ", i + 1), reply.frontier(i).seeds(), document);
}

}  // namespace

Document Describe(const v1::FindFairSeedsResponse& reply) {
  const v1::Method method = reply.request().method();
  std::vector<Column> columns = {{EnumName(method), &reply.reach()}};
  for (const v1::MethodResult& other : reply.comparisons())
    columns.push_back({EnumName(other.method()), &other.reach()});
  Document document = Opening(reply, reply.request().audience());
  AddReach(columns, document);

  std::string text;
  const auto greedy =
      std::ranges::find(reply.comparisons(), v1::METHOD_GREEDY, &v1::MethodResult::method);
  if (greedy != reply.comparisons().end() && reply.reach().groups_size() > 1)
    text = CompareWithGreedy(reply.reach(), greedy->reach()) + " ";
  if (reply.reach().total().has_credible_interval() && (!text.empty() || reply.has_certificate()))
    text.insert(0, "What follows takes the learned probabilities as exact. ");
  if (reply.has_certificate()) absl::StrAppend(&text, DescribeCertificate(reply), " ");
  AddRisks(text, reply, document);
  if (!reply.targets().empty()) AddTargets(reply, document);
  if (!reply.frontier().empty() && reply.reach().has_worst_group()) AddFrontier(reply, document);

  const std::string cost = reply.has_cost()
                               ? absl::StrFormat("cost %.10g of %.10g", reply.cost(),
                                                 reply.request().constraints().budget())
                               : "";
  const std::string heading =
      absl::StrCat("Seeds by ", EnumName(method), cost.empty() ? "" : ", which ", cost);
  if (!AddSeeds(heading, reply.seeds(), document) && !cost.empty())
    document.emplace_back(Paragraph{absl::StrCat("The seeds ", cost, ".")});
  AddNotes(reply.warnings(), document);
  return document;
}

Document Describe(const v1::EvaluateSeedsResponse& reply) {
  Document document = Opening(reply, reply.request().audience());
  AddReach({{Thousands(reply.seeds_size()) + (reply.seeds_size() == 1 ? " seed" : " seeds"),
             &reply.reach()}},
           document);
  AddRisks("", reply, document);
  AddNotes(reply.warnings(), document);
  return document;
}

Document Describe(const v1::CompareMethodsResponse& reply) {
  Document document = Opening(reply, reply.request().campaign().audience());
  const auto add = [&](const std::string& title, const auto& cell) {
    TextTable table{{{"k"}}};
    for (const auto& curve : reply.curves()) table.rows[0].push_back(NameOf(curve.contender()));
    for (int i = 0; i < reply.request().k_size(); ++i) {
      table.rows.push_back({Thousands(reply.request().k(i))});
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
  add("Seconds to train and select",
      [](const Point& point) { return absl::StrFormat("%.2f", point.seconds()); });
  AddNotes(reply.warnings(), document);
  return document;
}

}  // namespace fairseed
