#include "lib/report/phrases.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/time/time.h"
#include "lib/campaign/enum_names.h"
#include "lib/report/text.h"

namespace fairseed {

std::string People(int count) { return Thousands(count) + (count == 1 ? " person" : " people"); }

std::string GroupNoun(const v1::Reach& reach) {
  return reach.other_groups().empty() ? "group" : "counted group";
}

std::string OfCountedGroups(const v1::Reach& reach) {
  return reach.other_groups().empty() ? "" : " of counted groups";
}

std::string NameOf(const v1::GroupReach& group) {
  return absl::StrCat(group.attribute(), ": ", group.value());
}

std::string InProse(const std::string& attribute, const std::string& value) {
  return absl::StrCat(attribute, " “", value, "”");
}

std::string NameOf(const v1::Contender& contender) {
  const bool plain = contender.objective() == v1::OBJECTIVE_UNSPECIFIED ||
                     contender.objective() == v1::OBJECTIVE_MAXIMIN;
  return plain ? EnumName(contender.method()) : EnumName(contender.objective());
}

namespace {

// A sentence after a space for each log that it has.
std::string DescribeLogs(const v1::Graph& graph, bool with_import) {
  std::string text;
  const auto describe = [&](std::string_view name, const v1::Log& log) {
    if (log.event_count() == 0) return;
    const auto day = [](const google::protobuf::Timestamp& time) {
      return absl::FormatTime("%Y-%m-%d", absl::FromUnixSeconds(time.seconds()),
                              absl::UTCTimeZone());
    };
    absl::StrAppend(&text, " ", name, " has ", Thousands(log.event_count()),
                    log.event_count() == 1 ? " adoption of " : " adoptions of ",
                    Thousands(log.item_count()), log.item_count() == 1 ? " item" : " items",
                    ", from ", day(log.start_time()), " to ", day(log.end_time()));
    const auto add = [&](int count, std::string_view what) {
      if (count > 0 && with_import) absl::StrAppend(&text, "; ", what, ": ", Thousands(count));
    };
    if (!log.categories().empty()) absl::StrAppend(&text, "; categories: ", log.categories_size());
    add(log.referrals(), "referrals");
    add(log.other_kinds(), "rows of other kinds dropped");
    add(log.outside_graph(), "rows of people outside the graph dropped");
    add(log.outsiders_brought_in(), "outsiders whom people in it brought in");
    add(log.incomplete(), "incomplete rows dropped");
    add(log.repeats(), "repeats dropped");
    add(log.out_of_order(), "rows out of order");
    add(log.ties(), "ties");
    text += ".";
  };
  describe("Its log", graph.log());
  describe("The backtest's log", graph.backtest_log());
  return text;
}

}  // namespace

std::string DescribeGraph(const v1::Graph& graph, bool after_import) {
  const bool named = !graph.name().empty() && !graph.temporary();
  const bool with_import = after_import || !named;
  const v1::ImportSummary& summary = graph.import_summary();
  std::vector<std::string> parts = {absl::StrCat(Thousands(graph.node_count()), " people and ",
                                                 Thousands(graph.edge_count()),
                                                 graph.edge_count() == 1 ? " edge" : " edges")};
  const auto add = [&](int count, std::string_view what) {
    if (count > 0 && with_import) parts.push_back(absl::StrCat(what, ": ", Thousands(count)));
  };
  add(summary.other_kinds(), "rows of other kinds dropped");
  add(summary.self_loops(), "self-loops dropped");
  add(summary.repeated_edges(), "repeated edges merged");
  add(summary.listed_both_ways(), "pairs listed both ways");
  add(summary.ended_edges(), "ended edges left out");
  add(summary.edges_from_referrals(), "edges from referrals");
  add(summary.filtered_out(), "people filtered out");
  add(summary.erased_people(), "erased people left out");
  return absl::StrCat(named ? absl::StrCat(graph.name(), "@", graph.version()) : "The graph",
                      " has ", absl::StrJoin(parts, "; "), ".", DescribeLogs(graph, with_import));
}

bool AddSeeds(std::string heading, const google::protobuf::RepeatedPtrField<v1::Seed>& seeds,
              Document& document) {
  if (seeds.empty() || seeds[0].id().empty()) return false;
  IdList list;
  for (const v1::Seed& seed : seeds) list.ids.push_back(seed.id());
  document.emplace_back(Heading{std::move(heading)});
  document.emplace_back(std::move(list));
  return true;
}

void AddNotes(const google::protobuf::RepeatedPtrField<std::string>& warnings, Document& document) {
  for (const std::string& warning : warnings) document.emplace_back(Paragraph{"Note: " + warning});
}

std::string ObjectivePhrase(const v1::FindFairSeedsResponse& reply,
                            std::string_view ObjectiveRow::* phrase) {
  const v1::Objective objective = reply.request().objective();
  // A method that has no objective is judged by its total, and a later release may know more.
  const auto row = FindObjective(
      reply.reach().groups().empty() || objective == v1::OBJECTIVE_UNSPECIFIED ? v1::OBJECTIVE_REACH
                                                                               : objective);
  return row.ok() ? absl::StrReplaceAll((*row)->*phrase, {{"$0", GroupNoun(reply.reach())}})
                  : "the objective";
}

}  // namespace fairseed
