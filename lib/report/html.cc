#include "lib/report/html.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "google/protobuf/json/json.h"
#include "lib/report/charts.h"
#include "lib/report/describe.h"
#include "lib/report/enum_names.h"
#include "lib/report/html_figures.h"

namespace fairseed {
namespace {

constexpr std::string_view kHead = R"(<!doctype html><html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width,initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none';style-src 'unsafe-inline'">
<style>
body{font:16px/1.5 system-ui,sans-serif;color:#1b1b1b;background:#fff;max-width:52rem;margin:0 auto;
padding:1rem 1rem 3rem;overflow-wrap:anywhere;print-color-adjust:exact}
h1{font-size:1rem;color:#555;font-weight:600}.answer{font-size:1.45rem;line-height:1.3;margin:0 0 1rem}
h2{font-size:1.15rem;margin:2rem 0 .6rem}h3{font-size:1rem;margin:1.3rem 0 .3rem}
.scroll{overflow-x:auto;margin:.8rem 0}table{border-collapse:collapse;font-size:.9rem;font-variant-numeric:tabular-nums}
td,th{padding:.25rem .6rem;border-bottom:1px solid #e3e3e3;text-align:right;white-space:nowrap}
td:first-child,th:first-child{text-align:left;padding-left:0;white-space:normal;min-width:6.5rem}
@media(max-width:30rem){td,th{white-space:normal;overflow-wrap:normal;padding:.25rem .35rem}table{font-size:.8rem}}
pre{background:#f4f4f4;padding:.7rem;font-size:.8rem;white-space:pre-wrap})";

Discretion DiscretionFor(const v1::ReportOptions& options) {
  return {.shared = true, .hide_small_groups = !options.small_groups()};
}

std::string Element(std::string_view tag, std::string_view text) {
  return absl::StrCat("<", tag, ">", EscapeHtml(text), "</", tag, ">");
}
std::string Section(std::string_view title, std::string_view html) {
  return absl::StrCat(Element("h2", title), html);
}

std::string ToHtml(const Heading& heading) { return Element("h3", heading.text); }
std::string ToHtml(const Paragraph& paragraph) { return Element("p", paragraph.text); }
std::string ToHtml(const IdList& list) { return Element("p", absl::StrJoin(list.ids, ", ")); }

std::string ToHtml(const TextTable& table) {
  std::string html = R"(<div class="scroll"><table>)";
  for (const auto& row : table.rows) {
    html += "<tr>";
    for (const std::string& cell : row)
      html += Element(&row == table.rows.data() ? "th" : "td", cell);
    html += "</tr>";
  }
  return html + "</table></div>";
}

std::string SeedTable(const google::protobuf::RepeatedPtrField<v1::Seed>& seeds,
                      const ReportExtras& extras, const Discretion& discretion) {
  TextTable table{{{"Seed", "Reach lost without them, in points"}}};
  if (!extras.seed_groups.empty()) table.rows[0].emplace_back("Groups");
  for (int i = 0; i < seeds.size(); ++i) {
    table.rows.push_back({seeds[i].id() + (seeds[i].engaged() ? " (engaged)" : ""),
                          seeds[i].has_contribution() ? Percent(seeds[i].contribution()) : ""});
    if (extras.seed_groups.empty()) continue;
    std::vector<std::string> names;
    for (const auto& [name, people] : extras.seed_groups[i]) {
      if (!discretion.Hides(people)) names.push_back(name);
    }
    table.rows.back().push_back(absl::StrJoin(names, "; "));
  }
  return Section("What each seed adds", ToHtml(table));
}

// Takes out what names people who are no seeds, or hidden groups, and says whether there was any.
bool Abridge(v1::FindFairSeedsRequest& request, const v1::Reach& reach,
             const Discretion& discretion) {
  const size_t before = request.ByteSizeLong();
  if (request.has_constraints()) {
    request.mutable_constraints()->clear_exclude();
    request.mutable_constraints()->clear_declined();
  }
  const auto is_hidden = [&](const v1::Targets::Floor& floor) {
    return std::ranges::any_of(reach.groups(), [&](const v1::GroupReach& group) {
      return discretion.Hides(group.size()) && absl::EqualsIgnoreCase(group.value(), floor.value());
    });
  };
  if (request.has_targets()) {
    auto& floors = *request.mutable_targets()->mutable_floors();
    floors.erase(std::remove_if(floors.begin(), floors.end(), is_hidden), floors.end());
  }
  return request.ByteSizeLong() != before;
}

struct Parts {
  std::string title;
  std::string headline;
  std::string figures;  // HTML, below the assumptions.
  std::string details;  // HTML, below the reply's own text.
  bool abridged = false;
};

template <typename Reply, typename Request>
std::string Page(const Parts& parts, const Reply& reply, Request request,
                 const ReportExtras& extras, const Discretion& discretion) {
  std::string html = absl::StrCat(kHead, ChartStyle(), "</style>", Element("title", parts.title),
                                  "</head><body>", Element("h1", parts.title));
  if (!parts.headline.empty())
    absl::StrAppend(&html, R"(<p class="answer">)", EscapeHtml(parts.headline), "</p>");
  const Document document = Describe(reply, discretion);
  for (const Block& block : document) {
    html += std::visit([](const auto& content) { return ToHtml(content); }, block);
    if (&block == document.data()) html += parts.figures;
  }
  html += parts.details;
  for (const TrainingRecord& training : extras.trainings) {
    html += Section("Training for " + training.title, TrainingFigures(training, discretion));
  }

  if (reply.graph().temporary()) {
    if constexpr (requires { request.campaign(); }) {
      request.mutable_campaign()->clear_graph();
    } else {
      request.clear_graph();
    }
  }
  std::string json;
  google::protobuf::json::MessageToJsonString(request, &json).IgnoreError();
  absl::StrAppend(
      &html, Section("To repeat this run", ""),
      Element("p", absl::StrCat("Send this ", request.GetDescriptor()->name(), " to fairseed ",
                                reply.fairseed_version(), ", on the graph with the digest ",
                                reply.graph().digest(), ".",
                                parts.abridged ? " Its lists of people who are no seeds, and "
                                                 "floors for small groups, are left out here."
                                               : "")),
      Element("pre", json), "</body></html>\n");
  return html;
}

}  // namespace

std::string RenderReport(const v1::FindFairSeedsResponse& reply, const ReportExtras& extras) {
  const Discretion discretion = DiscretionFor(reply.request().report());
  std::vector<std::string> names = {EnumName(reply.request().method())};
  std::vector<const v1::Reach*> reaches = {&reply.reach()};
  for (const v1::MethodResult& other : reply.comparisons()) {
    names.push_back(EnumName(other.method()));
    reaches.push_back(&other.reach());
  }
  std::string headline = Headline(reply.seeds_size(), reply.reach());
  if (!std::ranges::all_of(reply.targets(), &v1::TargetResult::met))
    headline += " A target is not met.";
  v1::FindFairSeedsRequest request = reply.request();
  const bool abridged = Abridge(request, reply.reach(), discretion);
  return Page({"Fair seeds", headline, ReachFigure(names, reaches, discretion),
               (reply.frontier().empty() ? "" : Section("The frontier", FrontierFigure(reply))) +
                   SeedTable(reply.seeds(), extras, discretion),
               abridged},
              reply, request, extras, discretion);
}

std::string RenderReport(const v1::EvaluateSeedsResponse& reply, const ReportExtras& extras) {
  const Discretion discretion = DiscretionFor(reply.request().report());
  return Page({"Reach of given seeds", Headline(reply.seeds_size(), reply.reach()),
               ReachFigure({"these seeds"}, {&reply.reach()}, discretion),
               SeedTable(reply.seeds(), extras, discretion)},
              reply, reply.request(), extras, discretion);
}

std::string RenderReport(const v1::CompareMethodsResponse& reply, const ReportExtras& extras) {
  const Discretion discretion = DiscretionFor(reply.request().campaign().report());
  v1::CompareMethodsRequest request = reply.request();
  const bool abridged =
      Abridge(*request.mutable_campaign(), reply.curves(0).points(0).reach(), discretion);
  const auto last = [](const auto& curve) -> const v1::Reach& {
    return curve.points().rbegin()->reach();
  };
  const bool fair = !last(reply.curves(0)).groups().empty();
  const auto value = [&](const auto& curve) {
    return fair ? last(curve).worst_group().fraction() : last(curve).total().fraction();
  };
  const auto& best = *std::ranges::max_element(reply.curves(), {}, value);
  const std::string headline = absl::StrFormat(
      "At k = %d, %s gives %s the most: %.1f%%.", *request.k().rbegin(), NameOf(best.contender()),
      fair ? "the worst group" : "the audience", 100 * value(best));
  return Page({"Methods compared", headline, ComparisonFigures(reply, discretion), "", abridged},
              reply, request, extras, discretion);
}

std::string RenderReport(const v1::TrainEmbeddingResponse& reply, const ReportExtras& extras) {
  return Page({"An embedding"}, reply, reply.request(), extras, DiscretionFor({}));
}

std::string RenderReport(const v1::EvaluateEmbeddingResponse& reply, const ReportExtras& extras) {
  return Page({"An embedding, scored"}, reply, reply.request(), extras, DiscretionFor({}));
}

}  // namespace fairseed
