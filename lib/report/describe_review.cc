// A review in words and a table.

#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "lib/report/describe.h"
#include "lib/report/describe_seeds.h"
#include "lib/report/head_counts.h"
#include "lib/report/headline.h"
#include "lib/report/phrases.h"
#include "lib/report/reach_layout.h"
#include "lib/report/text.h"

namespace fairseed {
namespace {

constexpr double kUnusual = 5;  // The percentile at which the range of one campaign begins.

std::string WholePercentile(double percentile) { return absl::StrCat(std::llround(percentile)); }

std::string AboutFairness(const v1::ReviewCampaignResponse& reply) {
  const v1::Reach& caused = reply.caused();
  return absl::StrCat(reply.fairness_percentile() < kUnusual
                          ? " It was less fair than planned: "
                          : " It was as fair as planned, within chance: ",
                      "the group reached least, ", InProse(caused.worst_group()), ", got ",
                      Decimal(caused.worst_to_best().fraction()),
                      " times the share of the group reached most, where the forecast was ",
                      Decimal(reply.forecast().worst_to_best().fraction()), ".");
}

std::string AboutForecast(const v1::ReviewCampaignResponse& reply, const HeadCounts& counts) {
  if (IsGuessed(reply.assumptions())) {
    return " How far word spreads here has not been measured, so the forecast below is a guess, "
           "and says nothing of how well the campaign did.";
  }
  const v1::Interval& range = reply.forecast().total().campaign_range();
  return absl::StrCat(" That is ",
                      reply.percentile() < kUnusual         ? "below"
                      : reply.percentile() > 100 - kUnusual ? "above"
                                                            : "within",
                      " the forecast", reply.running() ? " for that time" : "",
                      ", by which nine campaigns in ten reach ",
                      counts.Range(range.low(), range.high(), reply.actual().audience_size()),
                      "; it lies at percentile ", WholePercentile(reply.percentile()), ".",
                      reply.has_fairness_percentile() ? AboutFairness(reply) : "");
}

}  // namespace

std::string Headline(const v1::ReviewCampaignResponse& reply, const Omissions&) {
  const HeadCounts counts(reply.request().campaign());
  const int audience = reply.actual().audience_size();
  const int planned = reply.request().campaign().seeds_size();
  return absl::StrCat(
      reply.running()
          ? "The campaign is still running. After " + Duration(reply.elapsed_seconds()) + ", "
          : "In all, ",
      counts.Exactly(reply.actual().total().fraction(), audience), " adopted, and ",
      counts.Level(reply.caused().total().fraction(), audience),
      " are put down to the seeds, themselves included.", AboutForecast(reply, counts),
      reply.active_seeds() < planned ? absl::StrCat(" Of the ", Thousands(planned), " seeds, ",
                                                    Thousands(reply.active_seeds()), " took part.")
                                     : "",
      " This is an attribution, and no experiment.");
}

Document Describe(const v1::ReviewCampaignResponse& reply) {
  const HeadCounts counts(reply.request().campaign());
  Document document = {
      Paragraph{"An adoption is put down to the seeds as far as its referrers, or else the model, "
                "lead back to one of them. "
                "Some of those people might have adopted without the campaign. Only a random part "
                "of the audience that is held out of it can measure that."}};
  if (reply.running()) {
    document.emplace_back(Paragraph{absl::StrCat(
        "For its end, the forecast from before the campaign is ",
        counts.Level(reply.final_forecast().total().fraction(), reply.actual().audience_size()),
        ".")});
  }
  TextTable table{{{"Group", "People", "Adopted, %", "By the seeds, %", "Forecast, %",
                    "One campaign, %", "Percentile"}}};
  const auto add = [&](std::string label, int size, const auto& of, std::string percentile) {
    table.rows.push_back({std::move(label), Thousands(size), Percent(of(reply.actual()).fraction()),
                          Percent(of(reply.caused()).fraction()),
                          Percent(of(reply.forecast()).fraction()),
                          RangeOfOne(of(reply.forecast())), std::move(percentile)});
  };
  add(
      "Everyone", reply.actual().audience_size(),
      [](const v1::Reach& reach) -> auto& { return reach.total(); },
      WholePercentile(reply.percentile()));
  for (const GroupRow& row : RowsOf(reply.caused())) {
    const bool ranked = row.counted && row.index < reply.group_percentiles_size();
    add(row.label + (row.counted ? "" : " (reported only)"), row.Of(reply.actual()).size(),
        std::bind_front(&GroupRow::Of, row),
        ranked ? WholePercentile(reply.group_percentiles(row.index)) : "");
  }
  document.emplace_back(std::move(table));
  if (reply.actual().has_newcomers()) {
    const auto people = [](const v1::Reach& reach) {
      return Thousands(std::llround(reach.newcomers().people()));
    };
    document.emplace_back(Paragraph{absl::StrCat(
        "Adopters from outside the graph: ", people(reply.actual()), ". Put down to the seeds: ",
        people(reply.caused()), ". Forecast: ", people(reply.forecast()), ".")});
  }
  document.emplace_back(
      Paragraph{"\"One campaign\" is the range of nine in ten as forecast, and \"Percentile\" the "
                "place among those of "
                "what is put down to the seeds."});
  AddNotes(reply.warnings(), document);
  return document;
}

}  // namespace fairseed
