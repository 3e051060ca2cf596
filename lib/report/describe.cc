#include "lib/report/describe.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "lib/campaign/enum_names.h"
#include "lib/report/describe_inference.h"
#include "lib/report/describe_seeds.h"
#include "lib/report/number_format.h"
#include "lib/report/phrases.h"
#include "lib/report/reach_layout.h"
#include "lib/report/reach_tables.h"
#include "lib/report/text.h"
#include "lib/report/verdict.h"

namespace fairseed {
namespace {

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
  TextTable table{{{"Target", "Wanted, %", "Achieved, %", "Verdict"}}};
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
  TextTable table{{{"Frontier", "Total, %", "Worst " + GroupNoun(reply.reach()) + ", %",
                    "Gap" + OfCountedGroups(reply.reach()) + ", points"}}};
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

}  // namespace

Document Describe(const v1::FindFairSeedsResponse& reply) {
  Document document = Verdict(reply);
  AddInferenceCaveat(reply.assumptions(), document);
  AddReachTables(ColumnsOf(reply), reply.assumptions(), document);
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
  AddReachTables(ColumnsOf(reply), reply.assumptions(), document);
  AddReachByTime(reply.reach(), document);
  AddInferenceQuality(reply.assumptions(), document);
  AddHistories("The seeds in the log", reply.seeds(), document);
  AddNotes(reply.warnings(), document);
  return document;
}

}  // namespace fairseed
