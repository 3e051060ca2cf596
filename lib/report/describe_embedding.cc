#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "lib/report/describe.h"
#include "lib/report/number_format.h"
#include "lib/report/phrases.h"
#include "lib/report/score_tables.h"
#include "lib/report/text.h"

namespace fairseed {
namespace {

std::string Score(double value) { return Decimal(value, 3); }

// A curve's points run down the page, as they are more than its rows.
TextTable TextOf(const ScoreTable& table) {
  const bool turned = !table.varied.empty();
  const size_t rows = table.rows.size() + 1;
  const size_t columns = table.columns.size() + 1;
  TextTable text{{turned ? columns : rows, std::vector<std::string>(turned ? rows : columns)}};
  const auto cell = [&](size_t row, size_t column) -> std::string& {
    return turned ? text.rows[column][row] : text.rows[row][column];
  };
  cell(0, 0) = turned ? table.varied : "By";
  for (size_t c = 1; c < columns; ++c) cell(0, c) = table.columns[c - 1];
  for (size_t r = 1; r < rows; ++r) {
    const ScoreRow& row = table.rows[r - 1];
    cell(r, 0) = row.name;
    for (size_t c = 1; c < columns; ++c) {
      cell(r, c) = Score(row.values[c - 1]);
      if (!row.deviations.empty())
        absl::StrAppendFormat(&cell(r, c), " ±%.3f", row.deviations[c - 1]);
    }
  }
  return text;
}

}  // namespace

Document Describe(const v1::TrainEmbeddingResponse& reply) {
  const v1::Embedding& embedding = reply.embedding();
  Document document = {Paragraph{
      absl::StrCat(DescribeGraph(reply.graph()), " Each person has a vector of ",
                   embedding.dimensions(), " dimensions, trained on ", embedding.device(), ".")}};
  TextTable losses{{{"At the end", "Value"}}};
  for (const auto& term : embedding.last().losses()) {
    if (term.value() != 0)
      losses.rows.push_back({"Loss, " + term.name(), absl::StrFormat("%.4g", term.value())});
  }
  for (const auto& term : embedding.last().critic_distances()) {
    losses.rows.push_back(
        {"Critic's distance, " + term.name(), absl::StrFormat("%.4g", term.value())});
  }
  if (losses.rows.size() > 1) document.emplace_back(std::move(losses));
  document.emplace_back(Paragraph{"Settings: " + embedding.recipe()});
  if (!reply.graph().temporary()) document.emplace_back(Paragraph{"Stored as " + embedding.name()});
  AddNotes(reply.warnings(), document);
  return document;
}

Document Describe(const v1::EvaluateEmbeddingResponse& reply) {
  Document document = {Paragraph{DescribeGraph(reply.graph())}};
  if (const int runs = reply.request().repeats(); runs > 1) {
    document.emplace_back(
        Paragraph{absl::StrCat("Each score is the mean of ", runs,
                               " runs, with the standard deviation (±) between them.")});
  } else if (!reply.scores().classification().empty()) {
    document.emplace_back(
        Paragraph{"An F1 is the mean of 5 splits, with their standard deviation (±)."});
  }
  for (const ScoreTable& table : ScoreTables(reply))
    document.insert(document.end(), {Heading{table.title}, TextOf(table)});
  if (reply.embedding().uploaded() && !reply.graph().temporary())
    document.emplace_back(
        Paragraph{"The uploaded vectors are stored as " + reply.embedding().name()});
  AddNotes(reply.warnings(), document);
  return document;
}

Document Describe(const v1::PredictLinksResponse& reply) {
  TextTable table{{{"Likeliest missing links of", "To", "Score"}}};
  for (const auto& link : reply.links())
    table.rows.push_back({link.source(), link.target(), Score(link.score())});
  return {table};
}

}  // namespace fairseed
