#include "lib/report/html.h"

#include <algorithm>
#include <span>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "google/protobuf/json/json.h"
#include "lib/report/charts.h"
#include "lib/report/describe.h"
#include "lib/report/headline.h"
#include "lib/report/html_figures.h"
#include "lib/report/number_format.h"
#include "lib/report/sweep.h"

namespace fairseed {
namespace {

constexpr std::string_view kHead = R"(<!doctype html><html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width,initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none';style-src 'unsafe-inline'">
<style>
body{font:16px/1.5 system-ui,sans-serif;color:#1b1b1b;background:#fff;max-width:52rem;margin:0 auto;
padding:1rem 1rem 3rem;overflow-wrap:anywhere;print-color-adjust:exact}
h1{font-size:1rem;color:#555;font-weight:600}.answer{font-size:1.3rem;line-height:1.3;margin:0 0 1rem}
h2{font-size:1.15rem;margin:2rem 0 .6rem}h3{font-size:1rem;margin:1.3rem 0 .3rem}
.scroll{overflow-x:auto;margin:.8rem 0;background:linear-gradient(#fff,#fff) right/1rem 100% no-repeat local,
linear-gradient(to left,#aaa,#fff) right/1rem 100% no-repeat}
table{border-collapse:collapse;font-size:.9rem;font-variant-numeric:tabular-nums}
td,th{padding:.25rem .6rem;border-bottom:1px solid #e3e3e3;text-align:right;white-space:nowrap}
th{white-space:normal;overflow-wrap:normal;vertical-align:bottom}
td:first-child,th:first-child{text-align:left;padding-left:0;white-space:normal;overflow-wrap:break-word;max-width:16rem}
@media(max-width:30rem){td,th{white-space:normal;overflow-wrap:normal;padding:.25rem .2rem}table{font-size:.78rem}
td:first-child,th:first-child{max-width:7rem}.answer{font-size:1.15rem}}
details{margin-top:2rem;font-size:.9rem}summary{color:#555;cursor:pointer}
pre{background:#f4f4f4;padding:.7rem;font-size:.8rem;white-space:pre-wrap})";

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

std::string ToHtml(const Block& block) {
  return std::visit([](const auto& content) { return ToHtml(content); }, block);
}

std::string ToHtml(std::span<const Block> blocks) {
  std::string html;
  for (const Block& block : blocks) html += ToHtml(block);
  return html;
}

// Each method's seeds at the largest k.
std::string SeedLists(const v1::CompareMethodsResponse& reply) {
  Document lists;
  for (const auto& curve : reply.curves()) {
    AddSeeds(
        absl::StrCat("Seeds by ", NameOf(curve.contender()), " at ", Sweep(reply.request()).Last()),
        curve.points().rbegin()->seeds(), lists);
  }
  return ToHtml(lists);
}

std::string SeedTable(const google::protobuf::RepeatedPtrField<v1::Seed>& seeds,
                      const ReportExtras& extras, const Discretion& discretion) {
  if (!discretion.names_seeds) return "";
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

struct Parts {
  std::string title;
  std::string headline;
  std::string figures;        // HTML, below the opening paragraphs.
  std::string details;        // HTML, below the reply's own text.
  size_t leading_blocks = 0;  // Of that text, which stand above the figures with those paragraphs.
};

std::string Json(const google::protobuf::Message& message) {
  std::string json;
  google::protobuf::json::MessageToJsonString(message, &json).IgnoreError();
  return Element("pre", json);
}

std::string Top(const std::string& title) {
  return absl::StrCat(kHead, ChartStyle(), "</style>", Element("title", title), "</head><body>",
                      Element("h1", title));
}

std::string Withheld() {
  return Top("Report withheld") +
         Element(
             "p",
             "The audience has fewer than five people, so its figures are shown only on request.") +
         "</body></html>\n";
}

// Takes out each warning's sentences from the first that names an option, and returns those
// warnings whole.
Document TakeHints(google::protobuf::RepeatedPtrField<std::string>& warnings) {
  Document hints;
  for (std::string& warning : warnings) {
    const size_t option = warning.find('`');
    if (option == std::string::npos) continue;
    hints.emplace_back(Paragraph{warning});
    warning.resize(warning.rfind(". ", option) + 1);  // npos + 1 is 0.
  }
  warnings.erase(std::remove(warnings.begin(), warnings.end(), ""), warnings.end());
  return hints;
}

template <typename Reply>
std::string Page(const Parts& parts, Reply& reply, const ReportExtras& extras,
                 const Discretion& discretion) {
  std::string html = Top(discretion.title.empty() ? parts.title : discretion.title);
  if (!parts.headline.empty())
    absl::StrAppend(&html, R"(<p class="answer">)", EscapeHtml(parts.headline), "</p>");
  const Document hints = TakeHints(*reply.mutable_warnings());
  const Document document = Describe(reply);
  const auto rest =
      std::ranges::find_if_not(
          document, [](const Block& block) { return std::holds_alternative<Paragraph>(block); }) +
      parts.leading_blocks;
  absl::StrAppend(&html, ToHtml(std::span(document.begin(), rest)), parts.figures,
                  ToHtml(std::span(rest, document.end())), parts.details);
  if constexpr (requires { DescribeMethod(reply); }) html += ToHtml(DescribeMethod(reply));
  for (const TrainingRecord& training : extras.trainings) {
    html += Section("Training for " + training.title, TrainingFigures(training, discretion));
  }

  auto request = reply.request();
  if (reply.graph().temporary()) {
    if constexpr (requires { request.campaign(); }) {
      request.mutable_campaign()->clear_graph();
    } else {
      request.clear_graph();
    }
  }
  absl::StrAppend(&html, "<details>", Element("summary", "To repeat this run"), ToHtml(hints),
                  Element("p", absl::StrCat("Send this ", request.GetDescriptor()->name(),
                                            " to fairseed ", reply.fairseed_version(), ":")),
                  Json(request),
                  Element("p", absl::StrCat("The graph has the digest ", reply.graph().digest(),
                                            reply.graph().has_import_options()
                                                ? ", and its files were read with:"
                                                : ".")),
                  reply.graph().has_import_options() ? Json(reply.graph().import_options()) : "",
                  "</details></body></html>\n");
  return html;
}

template <typename Reply>
std::string EmbeddingPage(const Parts& parts, Reply& reply, const ReportExtras& extras) {
  const Discretion discretion({}, extras.people_with);
  ConcealImport(*reply.mutable_graph(), extras.warnings, *reply.mutable_warnings(), discretion);
  return Page(parts, reply, extras, discretion);
}

}  // namespace

std::string RenderReport(v1::FindFairSeedsResponse reply, const ReportExtras& extras) {
  const Discretion discretion(reply.request().report(), extras.people_with);
  if (discretion.Hides(reply.reach().audience_size())) return Withheld();
  const Omissions omissions = Conceal(reply, extras.warnings, discretion);
  const bool has_frontier = !reply.frontier().empty() && !reply.reach().groups().empty();
  return Page({"Fair seeds", Headline(reply, omissions),
               ReachFigure(ColumnsOf(reply), reply.assumptions()) + TimeFigure(reply.reach()),
               (has_frontier ? Section("The frontier", FrontierFigure(reply)) : "") +
                   SeedTable(reply.seeds(), extras, discretion)},
              reply, extras, discretion);
}

std::string RenderReport(v1::EvaluateSeedsResponse reply, const ReportExtras& extras) {
  const Discretion discretion(reply.request().report(), extras.people_with);
  if (discretion.Hides(reply.reach().audience_size())) return Withheld();
  const Omissions omissions = Conceal(reply, extras.warnings, discretion);
  return Page({"Reach of given seeds", Headline(reply, omissions),
               ReachFigure(ColumnsOf(reply), reply.assumptions()) + TimeFigure(reply.reach()),
               SeedTable(reply.seeds(), extras, discretion)},
              reply, extras, discretion);
}

std::string RenderReport(v1::CompareMethodsResponse reply, const ReportExtras& extras) {
  const Discretion discretion(reply.request().campaign().report(), extras.people_with);
  if (discretion.Hides(reply.curves(0).points(0).reach().audience_size())) return Withheld();
  const Omissions omissions = Conceal(reply, extras.warnings, discretion);
  Document returns;
  AddReturns(reply, returns);
  return Page(
      {returns.empty() ? "Methods compared" : "Budgets compared", Headline(reply, omissions),
       ComparisonFigures(reply), SeedLists(reply), returns.size()},
      reply, extras, discretion);
}

std::string RenderReport(v1::ReviewCampaignResponse reply, const ReportExtras& extras) {
  const Discretion discretion(reply.request().campaign().report(), extras.people_with);
  if (discretion.Hides(reply.actual().audience_size())) return Withheld();
  const Omissions omissions = Conceal(reply, extras.warnings, discretion);
  return Page({"Review of a campaign", Headline(reply, omissions),
               ReachFigure({{"By the seeds", &reply.caused()},
                            {.title = "Forecast, with the range of one campaign",
                             .reach = &reply.forecast(),
                             .shows_one_campaign = true},
                            {"All who adopted", &reply.actual()}},
                           reply.assumptions())},
              reply, extras, discretion);
}

std::string RenderReport(v1::LearnInfluenceResponse reply, const ReportExtras& extras) {
  const Discretion discretion(reply.request().report(), extras.people_with);
  if (discretion.Hides(reply.graph().node_count())) return Withheld();
  const bool omits = !discretion.shows_small_groups && WithholdSmallGroups(reply);
  std::vector<Warning> warnings = extras.warnings;
  // They may be all of a group of unknowns.
  if (omits)
    std::erase_if(warnings, [](auto& one) { return one.kind == Warning::Kind::kOnlyInEdges; });
  ConcealImport(*reply.mutable_graph(), warnings, *reply.mutable_warnings(), discretion);
  if (omits) {
    reply.add_warnings(
        "Groups of fewer than five people are not shown, nor is one from which "
        "subtraction would reveal them.");
  }
  const std::string headline = Headline(reply, {});
  return Page(
      {"Who sways whom", headline, CalibrationFigure(reply.backtest()) + TakeSwayFigures(reply)},
      reply, extras, discretion);
}

std::string RenderReport(v1::TrainEmbeddingResponse reply, const ReportExtras& extras) {
  return EmbeddingPage({"An embedding"}, reply, extras);
}

std::string RenderReport(v1::EvaluateEmbeddingResponse reply, const ReportExtras& extras) {
  return EmbeddingPage(
      {.title = reply.results_size() > 1 ? "Embeddings compared" : "An embedding, scored",
       .figures = ScoreFigures(reply)},
      reply, extras);
}

}  // namespace fairseed
