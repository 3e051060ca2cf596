#include "lib/report/describe.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "lib/report/enum_names.h"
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

IdList Ids(const google::protobuf::RepeatedPtrField<v1::Seed>& seeds) {
  IdList list;
  for (const v1::Seed& seed : seeds) list.ids.push_back(seed.id());
  return list;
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
    add("Worst group", "", [](const Column& c) { return WithMargin(c.reach->worst_group()); });
    add("Gap, best minus worst", "", [](const Column& c) { return WithMargin(c.reach->gap()); });
    add("Worst over best", "", [](const Column& c) {
      return absl::StrFormat("%.2f", c.reach->worst_to_best().fraction());
    });
  }
  if (!first.other_groups().empty()) table.rows.push_back({"Reported only:"});
  add_groups([](const v1::Reach& reach) -> auto& { return reach.other_groups(); });
  document.emplace_back(std::move(table));
  document.emplace_back(Paragraph{
      "Each column's margins hold together with 95% confidence, and cover simulation noise only."});
}

std::string DescribeCertificate(const v1::FindFairSeedsResponse& reply) {
  const v1::Objective objective = reply.request().objective();
  const char* claim = reply.reach().groups().empty()       ? "reach"
                      : objective == v1::OBJECTIVE_MAXIMIN ? "give the worst group"
                      : objective == v1::OBJECTIVE_WELFARE ? "have a welfare of"
                                                           : "reach";
  const v1::Certificate& certificate = reply.certificate();
  return absl::StrFormat(
      "With %.0f%% confidence, no allowed seeds %s more than %.2f%%; these achieve at least %.0f%% "
      "of that bound.",
      100 * certificate.confidence(), claim, std::ceil(1e4 * certificate.bound()) / 100,
      std::floor(100 * certificate.ratio()));
}

// What could make one real campaign differ from the expectation; after `text`.
template <typename Reply>
void AddRisks(std::string text, const Reply& reply, Document& document) {
  if (reply.reach().has_cascade_gap()) {
    absl::StrAppend(&text, "In nine single campaigns out of ten, the gap is between ",
                    Percent(reply.reach().cascade_gap().low()), " and ",
                    Percent(reply.reach().cascade_gap().high()), " points. ");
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
    std::string name = target.kind() == v1::TargetResult::KIND_MAX_GAP ? "Gap at most"
                                                                       : "Worst over best at least";
    if (target.kind() == v1::TargetResult::KIND_FLOOR)
      name = absl::StrCat("Floor for ", target.attribute(), ": ", target.value());
    table.rows.push_back({name, Percent(target.target()), WithMargin(target.achieved()),
                          target.met() ? "met" : "NOT MET, by " + Percent(target.shortfall())});
  }
  document.emplace_back(std::move(table));
  if (std::ranges::all_of(reply.targets(), &v1::TargetResult::met)) return;
  const bool proven = std::ranges::any_of(reply.targets(), &v1::TargetResult::out_of_reach);
  document.emplace_back(
      Paragraph{absl::StrCat(proven ? "With 99% confidence, no allowed seeds meet all the targets."
                                    : "No seeds were found that meet all the targets, and it is "
                                      "not proven that there are none.",
                             " Those below are the closest found.")});
}

void AddFrontier(const v1::FindFairSeedsResponse& reply, Document& document) {
  TextTable table{{{"Frontier", "Total", "Worst group", "Gap"}}};
  for (const v1::MethodResult& point : reply.frontier()) {
    const v1::Reach& reach = point.reach();
    table.rows.push_back({absl::StrCat("Set ", table.rows.size()), WithMargin(reach.total()),
                          WithMargin(reach.worst_group()), WithMargin(reach.gap())});
  }
  document.emplace_back(std::move(table));
  for (int i = 0; i < reply.frontier_size(); ++i) {
    document.emplace_back(Heading{absl::StrCat("Set ", i + 1)});
    document.emplace_back(Ids(reply.frontier(i).seeds()));
  }
}

}  // namespace

std::string Headline(int seeds, const v1::Reach& reach) {
  std::string text =
      absl::StrFormat("%s expected to reach %.1f%% of an audience of %s",
                      seeds == 1 ? "This seed is" : "These " + Thousands(seeds) + " seeds are",
                      100 * reach.total().fraction(), Thousands(reach.audience_size()));
  if (reach.groups_size() > 1) {
    absl::StrAppendFormat(&text, ", and %.1f%% of the least reached group",
                          100 * reach.worst_group().fraction());
  }
  return text + ".";
}

Document Describe(const v1::FindFairSeedsResponse& reply) {
  const v1::Method method = reply.request().method();
  std::vector<Column> columns = {{EnumName(method), &reply.reach()}};
  for (const v1::MethodResult& other : reply.comparisons())
    columns.push_back({EnumName(other.method()), &other.reach()});
  Document document = Opening(reply, reply.request().audience());
  AddReach(columns, document);

  std::string text;
  if (method != v1::METHOD_GREEDY && reply.reach().groups_size() > 1) {
    const double lift = reply.reach().worst_group().fraction() -
                        reply.comparisons(0).reach().worst_group().fraction();
    text = absl::StrFormat(
        "Against greedy, which ignores groups, the worst group gets %+.2f points and the total "
        "%+.2f. ",
        100 * lift, -100 * reply.cost_of_fairness());
  }
  if (reply.has_certificate()) absl::StrAppend(&text, DescribeCertificate(reply), " ");
  AddRisks(text, reply, document);
  if (!reply.targets().empty()) AddTargets(reply, document);
  if (!reply.frontier().empty() && reply.reach().has_worst_group()) AddFrontier(reply, document);

  std::string heading = "Seeds by " + EnumName(method);
  if (reply.has_cost())
    absl::StrAppendFormat(&heading, ", which cost %.10g of %.10g", reply.cost(),
                          reply.request().constraints().budget());
  document.emplace_back(Heading{heading});
  document.emplace_back(Ids(reply.seeds()));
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
    add("Gap, best group minus worst; * where a target is not met", [](const Point& point) {
      return (std::ranges::all_of(point.targets(), &v1::TargetResult::met) ? "" : "* ") +
             WithMargin(point.reach().gap());
    });
  }
  add("Seconds to train and select",
      [](const Point& point) { return absl::StrFormat("%.2f", point.seconds()); });
  AddNotes(reply.warnings(), document);
  return document;
}

}  // namespace fairseed
