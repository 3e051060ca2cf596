#include "lib/report/html_figures.h"

#include <algorithm>
#include <functional>
#include <map>

#include "absl/strings/str_cat.h"
#include "lib/report/charts.h"
#include "lib/report/microaggregation.h"
#include "lib/report/number_format.h"
#include "lib/report/score_tables.h"
#include "lib/report/sways.h"
#include "lib/report/sweep.h"

namespace fairseed {
namespace {

using NamedSeries = std::map<std::string, std::vector<std::pair<double, double>>>;

Chart ChartOf(Chart chart, const NamedSeries& all) {
  for (const auto& [name, points] : all) chart.series.push_back({name, points});
  return chart;
}

std::string Grid(const std::string& figures) {
  return absl::StrCat(R"(<div class="charts">)", figures, "</div>");
}

}  // namespace

std::string ReachFigure(const std::vector<PlanColumn>& columns,
                        const v1::Assumptions& assumptions) {
  std::vector<BarRow> rows;
  const auto add = [&](const std::string& label, const auto& of) {
    rows.push_back({label});
    for (const PlanColumn& column : columns) {
      const auto& estimate = of(*column.reach);
      const v1::Interval range = column.shows_one_campaign && estimate.has_campaign_range()
                                     ? estimate.campaign_range()
                                     : WidestInterval(estimate);
      rows.back().bars.push_back({estimate.fraction(), range.low(), range.high()});
    }
  };
  add("Everyone", [](const v1::Reach& reach) -> auto& { return reach.total(); });
  for (const GroupRow& row : RowsOf(*columns[0].reach))
    add(row.label + (row.counted ? "" : " (reported only)"), std::bind_front(&GroupRow::Of, row));
  std::vector<std::string> names;
  for (const PlanColumn& column : columns) {
    std::string& name = names.emplace_back(column.title);
    if (column.cost) absl::StrAppend(&name, ", at a cost of ", Amount(*column.cost));
    if (!column.breaks.empty()) absl::StrAppend(&name, " (breaks: ", column.breaks, ")");
  }
  return absl::StrCat("<h2>The share of each group that ",
                      IsOfAdoptions(assumptions) ? "adopts" : "is reached", "</h2>",
                      DrawBars(names, rows));
}

std::string TimeFigure(const v1::Reach& reach) {
  if (reach.by_time().empty()) return "";
  Chart chart{"Expected adoption over time", "Days", "Adopted, %", {{"everyone"}}};
  for (const v1::Reach::ByTime& point : reach.by_time()) {
    chart.series[0].points.emplace_back(point.seconds() / 86'400, 100 * point.fraction());
    if (point.seconds() > 0 && point.fraction() >= 0.99 * reach.total().fraction()) break;
  }
  return Grid(Draw(chart));
}

std::string FrontierFigure(const v1::FindFairSeedsResponse& reply) {
  Chart chart{"From the most reach to the most fair",
              "Worst " + GroupNoun(reply.reach()) + ", %",
              "Total reach, %",
              {{"frontier"}}};
  for (const v1::MethodResult& point : reply.frontier()) {
    chart.series[0].points.emplace_back(100 * point.reach().worst_group().fraction(),
                                        100 * point.reach().total().fraction());
  }
  return Grid(Draw(chart));
}

std::string ComparisonFigures(const v1::CompareMethodsResponse& reply) {
  const Sweep sweep(reply.request());
  std::string html;
  const auto add = [&](const std::string& title, const std::string& unit, const auto& of) {
    Chart chart{title, sweep.by_budget ? "Budget" : "Seeds", unit};
    for (const auto& curve : reply.curves()) {
      Series& series = chart.series.emplace_back(Series{NameOf(curve.contender())});
      for (int i = 0; i < curve.points_size(); ++i) {
        double sum = of(curve.points(i));
        for (const auto& run : curve.further_runs()) sum += of(run.points(i));
        series.points.emplace_back(sweep.values[i], sum / (1 + curve.further_runs_size()));
      }
    }
    html += Draw(chart);
  };
  using Point = v1::MethodResult;
  add("Total reach", "%",
      [](const Point& point) { return 100 * point.reach().total().fraction(); });
  const v1::Reach& first = reply.curves(0).points(0).reach();
  const auto& groups = first.groups();
  if (groups.size() > 1) {
    add("Worst " + GroupNoun(first), "%",
        [](const Point& point) { return 100 * point.reach().worst_group().fraction(); });
    add("Gap, best " + GroupNoun(first) + " minus worst", "Points",
        [](const Point& point) { return 100 * point.reach().gap().fraction(); });
  }
  for (int g = 0; g < groups.size(); ++g) {
    add("Reach of " + NameOf(groups[g]), "%",
        [g](const Point& point) { return 100 * point.reach().groups(g).fraction(); });
  }
  if (!sweep.by_budget)
    add("Time to train and select", "Seconds", [](const Point& point) { return point.seconds(); });
  return Grid(html);
}

std::string ScoreFigures(const v1::EvaluateEmbeddingResponse& reply) {
  std::string html;
  for (const ScoreTable& table : ScoreTables(reply)) {
    if (table.varied.empty()) continue;
    Chart chart{.title = table.title,
                .x_label = table.varied,
                .y_label = table.measure,
                .x_names = table.columns};
    for (const ScoreRow& row : table.rows) {
      Series& series = chart.series.emplace_back(Series{row.name});
      for (const double value : row.values) series.points.emplace_back(series.points.size(), value);
    }
    html += Draw(chart);
  }
  return Grid(html);
}

std::string CalibrationFigure(const v1::Backtest& backtest) {
  Chart chart{"Calibration on items held out",
              "Predicted chance of adopting, %",
              "Adopted, %",
              {{"the learned model"}, {"a perfect prediction"}}};
  for (const v1::Backtest::Bin& bin : backtest.calibration()) {
    chart.series[0].points.emplace_back(100 * bin.predicted(), 100 * bin.actual());
    chart.series[1].points.emplace_back(100 * bin.predicted(), 100 * bin.predicted());
  }
  return Grid(Draw(chart));
}

std::string TakeSwayFigures(v1::LearnInfluenceResponse& reply) {
  constexpr size_t kMostGroups = 40;
  std::string html;
  for (const SwayTable& table : SwayTables(reply)) {
    if (table.names.size() > kMostGroups) continue;
    html += DrawHeatmap(absl::StrCat("Who sways whom, by ", table.attribute, ": ", kSwayCaption),
                        table.names, table.people);
    for (v1::GroupInfluence& group : *reply.mutable_groups()) {
      if (group.attribute() == table.attribute) group.clear_sways();
    }
  }
  return html;
}

std::string TrainingFigures(const TrainingRecord& training, const Discretion& discretion) {
  NamedSeries losses;
  NamedSeries distances;
  for (const v1::Progress& report : training.run.history()) {
    for (const auto& term : report.training().losses()) {
      // The critics' own phase has no loss of the autoencoder's, and the norms come unweighted.
      if (term.value() != 0 &&
          (term.name() == "reconstruction" || term.name() == "edge_attributes")) {
        losses[term.name()].emplace_back(report.done(), term.value());
      }
    }
    for (const auto& term : report.training().critic_distances())
      distances[term.name()].emplace_back(report.done(), term.value());
  }
  const auto scatter = [&](const std::string& title, const internal::Projection& projection) {
    NamedSeries by_group;
    for (int i = 0; i < projection.nodes_size(); ++i) {
      const auto& [name, people] = training.groups[i];
      if (people > 0 && !discretion.Hides(people))
        by_group[name].emplace_back(projection.x(i), projection.y(i));
    }
    // A point of its own could single out a person, such as a well-known hub, and show their group.
    for (auto& [name, points] : by_group) {
      const size_t size = discretion.shows_small_groups
                              ? std::min<size_t>(kFewestShown, points.size())
                              : kFewestShown;
      points = Microaggregate(points, size);
    }
    std::erase_if(by_group, [](const auto& group) { return group.second.empty(); });
    return Draw(ChartOf({title}, by_group));
  };
  const bool adversarial = !distances.empty();
  return "<p>In the embedding's charts, each dot is the mean of several people of one group.</p>" +
         Grid(absl::StrCat(
             scatter("Before adversarial training", training.run.before()),
             scatter(adversarial ? "After adversarial training" : "The embedding",
                     training.run.after()),
             Draw(ChartOf({"Training loss", "Step", "Loss"}, losses)),
             Draw(ChartOf({"How far apart the critics find the groups", "Step", "Distance"},
                          distances))));
}

}  // namespace fairseed
