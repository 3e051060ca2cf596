#include "lib/report/score_tables.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "lib/report/text.h"

namespace fairseed {
namespace {

using AllScores = v1::EmbeddingScores;
// A row's columns with their values; none if the task did not run.
using Cells = std::vector<std::pair<std::string, double>>;
using CellsOf = std::function<Cells(const AllScores&)>;

struct Layout {
  ScoreTable table;
  CellsOf own;
  std::vector<std::pair<std::string, CellsOf>> controls;
  CellsOf within_run;  // The deviation of `own` in one run, if that is known.
};

void AddLinkLayouts(const AllScores::Links& any, std::vector<Layout>& layouts) {
  using Links = AllScores::Links;
  const std::string of = absl::StrCat(", of ", Thousands(any.hidden_edges()), " hidden edges");
  for (const bool by_k : {false, true}) {
    const auto ranked = [by_k](const AllScores::Ranking& (Links::*ranking)() const) {
      return [=](const AllScores& scores) {
        const Links& links = scores.links();
        Cells cells;
        if (scores.has_links() && !by_k)
          cells.emplace_back("MAP", (links.*ranking)().mean_average_precision());
        for (int i = 0; by_k && i < links.k_size(); ++i)
          cells.emplace_back(absl::StrCat(links.k(i)), (links.*ranking)().precision_at_k(i));
        return cells;
      };
    };
    layouts.push_back(
        {by_k ? ScoreTable{"Link prediction: precision@k", "precision_at_k", "Precision", "k"}
              : ScoreTable{absl::StrCat("Link prediction", of, ", for ", Thousands(any.queries()),
                                        " people"),
                           "links"},
         ranked(&Links::embedding),
         {{"Adamic-Adar", ranked(&Links::adamic_adar)},
          {"Random vectors", ranked(&Links::random_vectors)}}});
  }
}

void AddClassificationLayouts(std::vector<Layout>& layouts) {
  using Row = AllScores::Classification;
  for (const bool micro : {true, false}) {
    const auto by_share = [micro](const AllScores::F1& (Row::*of)() const) {
      return [=](const AllScores& scores) {
        Cells cells;
        for (const Row& row : scores.classification())
          cells.emplace_back(absl::StrCat(100 * row.training_share(), "%"),
                             micro ? (row.*of)().micro() : (row.*of)().macro());
        return cells;
      };
    };
    const std::string measure = micro ? "Micro F1" : "Macro F1";
    layouts.push_back(
        {{"Classification: " + measure, micro ? "micro_f1" : "macro_f1", measure, "Labels seen"},
         by_share(&Row::embedding),
         {{"Random vectors", by_share(&Row::random_vectors)}},
         by_share(&Row::deviation)});
  }
}

void AddLeakageLayout(const std::string& attribute, std::vector<Layout>& layouts) {
  const auto probed = [attribute](const AllScores::Probes& (AllScores::Leakage::*of)() const) {
    return [=](const AllScores& scores) -> Cells {
      const auto row =
          std::ranges::find(scores.leakage(), attribute, [](auto& one) { return one.attribute(); });
      if (row == scores.leakage().end()) return {};
      const AllScores::Probes& probes = (*row.*of)();
      return {{"Linear", probes.linear()},
              {"Network", probes.network()},
              {"Neighbors", probes.neighbors()}};
    };
  };
  layouts.push_back(
      {{"Leakage of " + attribute + " as AUC; 0.5 is chance, and far below it is structure too",
        "leakage of " + attribute},
       probed(&AllScores::Leakage::embedding),
       {{"Random vectors", probed(&AllScores::Leakage::random_vectors)}}});
}

void AddEdgeLayout(const AllScores::EdgeAttributes& any, std::vector<Layout>& layouts) {
  using Errors = AllScores::EdgeAttributes;
  const auto error = [](double (Errors::*of)() const) {
    return [=](const AllScores& scores) {
      return scores.has_edge_attributes() ? Cells{{"RMSE", (scores.edge_attributes().*of)()}}
                                          : Cells{};
    };
  };
  layouts.push_back(
      {{"Attributes of " + Thousands(any.hidden_edges()) + " blanked edges", "edge_attributes"},
       error(&Errors::embedding),
       {{"The ends' mean", error(&Errors::endpoint_mean)},
        {"The column's mean", error(&Errors::column_mean)}}});
}

void AddSettingLayouts(std::vector<Layout>& layouts) {
  const auto by = [](const auto& settings) {
    Cells cells;
    for (const AllScores::Setting& setting : settings)
      cells.emplace_back(absl::StrCat(setting.value()), setting.mean_average_precision());
    return cells;
  };
  layouts.push_back({{"Link prediction: MAP by the weight of edge attributes", "map_by_edge_weight",
                      "MAP", "Edge weight"},
                     [by](const AllScores& scores) { return by(scores.by_edge_weight()); }});
  layouts.push_back(
      {{"Link prediction: MAP by dimensions", "map_by_dimensions", "MAP", "Dimensions"},
       [by](const AllScores& scores) { return by(scores.by_dimensions()); }});
}

std::vector<double> ValuesOf(const Cells& cells) {
  std::vector<double> values(cells.size());
  std::ranges::transform(cells, values.begin(), &Cells::value_type::second);
  return values;
}

}  // namespace

std::vector<ScoreTable> ScoreTables(const v1::EvaluateEmbeddingResponse& reply,
                                    std::optional<int> run) {
  auto results = reply.results();
  if (results.empty()) {  // As release 0.1.0 stored it.
    results.Add()->set_name("The embedding");
    *results[0].add_runs() = *results[0].mutable_mean() = reply.scores();
  }
  AllScores any;
  for (const auto& result : results) any.MergeFrom(result.mean());
  std::vector<Layout> layouts;
  AddLinkLayouts(any.links(), layouts);
  AddClassificationLayouts(layouts);
  for (const auto& leakage : results[0].mean().leakage())
    AddLeakageLayout(leakage.attribute(), layouts);
  AddEdgeLayout(any.edge_attributes(), layouts);
  AddSettingLayouts(layouts);

  std::vector<ScoreTable> tables;
  for (auto& [table, own, controls, within_run] : layouts) {
    std::vector<ScoreRow> control_rows;
    for (const auto& result : results) {
      const AllScores& scores = run ? result.runs(*run) : result.mean();
      const auto row = [&](const std::string& name, const CellsOf& cells) {
        return ScoreRow{name, ValuesOf(cells(scores)),
                        run ? std::vector<double>() : ValuesOf(cells(result.deviation()))};
      };
      if (own(scores).empty()) continue;
      table.rows.push_back(row(result.name(), own));
      if (within_run && !result.has_deviation())
        table.rows.back().deviations = ValuesOf(within_run(scores));
      if (table.rows.size() > 1) continue;
      for (const auto& [column, value] : own(scores)) table.columns.push_back(column);
      for (const auto& [name, cells] : controls) control_rows.push_back(row(name, cells));
    }
    table.rows.insert(table.rows.end(), control_rows.begin(), control_rows.end());
    if (!table.rows.empty()) tables.push_back(std::move(table));
  }
  return tables;
}

}  // namespace fairseed
