#include "cli/result_files.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "lib/io/export.h"
#include "lib/report/phrases.h"
#include "lib/report/score_tables.h"
#include "lib/report/sweep.h"

namespace fairseed {

std::string SeedsCsv(const v1::FindFairSeedsResponse& reply) {
  std::string csv = "id,cost,followers,people_added\n";
  for (const v1::Seed& seed : reply.seeds()) {
    absl::StrAppend(
        &csv, CsvField(seed.id()), ",",
        seed.has_cost() ? absl::StrFormat("%.15g", seed.cost()) : "", ",", seed.followers(), ",",
        seed.has_contribution()
            ? absl::StrFormat("%.2f", seed.contribution() * reply.reach().audience_size())
            : "",
        "\n");
  }
  return csv;
}

std::string RunsCsv(const v1::CompareMethodsResponse& reply) {
  const Sweep sweep(reply.request());
  const auto for_groups = [](const v1::Reach& reach, const auto& add) {
    for (const auto* groups : {&reach.groups(), &reach.other_groups()}) {
      for (const v1::GroupReach& group : *groups) add(group);
    }
  };
  std::string csv = absl::StrCat("method,", sweep.by_budget ? "budget" : "k",
                                 ",random_seed,total,worst_group,gap,seconds");
  for_groups(reply.curves(0).points(0).reach(), [&](const v1::GroupReach& group) {
    absl::StrAppend(&csv, ",", CsvField(NameOf(group)));
  });
  for (const auto& curve : reply.curves()) {
    for (int run = 0; run <= curve.further_runs_size(); ++run) {
      const auto& points = run == 0 ? curve.points() : curve.further_runs(run - 1).points();
      for (int i = 0; i < points.size(); ++i) {
        const v1::Reach& reach = points[i].reach();
        absl::StrAppend(
            &csv, "\n", CsvField(NameOf(curve.contender())), ",",
            absl::StrFormat("%.15g", sweep.values[i]), ",",
            reply.request().campaign().random_seed() + run, ",", reach.total().fraction(), ",",
            reach.groups().empty()
                ? ","
                : absl::StrCat(reach.worst_group().fraction(), ",", reach.gap().fraction()),
            ",", points[i].seconds());
        for_groups(reach, [&](const v1::GroupReach& group) {
          absl::StrAppend(&csv, ",", group.fraction());
        });
      }
    }
  }
  return csv + "\n";
}

std::string RunsCsv(const v1::EvaluateEmbeddingResponse& reply) {
  std::string csv = "embedding,random_seed,table,column,score\n";
  for (int run = 0; run < std::max(reply.request().repeats(), 1); ++run) {
    for (const ScoreTable& table : ScoreTables(reply, run)) {
      for (const ScoreRow& row : table.rows) {
        for (size_t i = 0; i < row.values.size(); ++i) {
          absl::StrAppend(&csv, CsvField(row.name), ",", reply.request().random_seed() + run, ",",
                          CsvField(table.key), ",", CsvField(table.columns[i]), ",", row.values[i],
                          "\n");
        }
      }
    }
  }
  return csv;
}

}  // namespace fairseed
