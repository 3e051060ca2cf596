// A comparison of methods in tables.

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "lib/report/describe.h"
#include "lib/report/describe_inference.h"
#include "lib/report/number_format.h"
#include "lib/report/phrases.h"
#include "lib/report/reach_tables.h"
#include "lib/report/sweep.h"
#include "lib/report/text.h"

namespace fairseed {
namespace {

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
  add("Total reach, %", [](const Point& point) { return WithMargin(point.reach().total()); });
  const v1::Reach& first = reply.curves(0).points(0).reach();
  for (int g = 0; g < first.groups_size(); ++g) {
    add("Reach of " + NameOf(first.groups(g)) + ", %",
        [&](const Point& point) { return WithMargin(point.reach().groups(g)); });
  }
  for (int g = 0; g < first.other_groups_size(); ++g) {
    add("Reported only: " + NameOf(first.other_groups(g)) + ", %",
        [&](const Point& point) { return WithMargin(point.reach().other_groups(g)); });
  }
  if (first.groups_size() > 1) {
    add("Gap, best " + GroupNoun(first) + " minus worst, points; * where a target is not met",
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
    add("Newcomers, people", [](const Point& point) {
      return Thousands(std::llround(point.reach().newcomers().people()));
    });
  }
  if (reply.curves(0).points(0).has_cost())
    add("Cost", [](const Point& point) { return Amount(point.cost()); });
  if (!sweep.by_budget)
    add("Seconds to train and select",
        [](const Point& point) { return absl::StrFormat("%.2f", point.seconds()); });
  AddInferenceQuality(reply.assumptions(), document);
  AddNotes(reply.warnings(), document);
  return document;
}

}  // namespace fairseed
