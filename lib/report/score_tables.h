// The scores of EvaluateEmbedding, laid out once for the text, the report's charts and the CSV
// file. They include Figures 5 to 8 of the ELAINE paper.
#ifndef FAIRSEED_LIB_REPORT_SCORE_TABLES_H_
#define FAIRSEED_LIB_REPORT_SCORE_TABLES_H_

#include <optional>
#include <string>
#include <vector>

#include "fairseed/v1/embedding_calls.pb.h"

namespace fairseed {

struct ScoreRow {
  std::string name;  // Of an embedding, or of a control.
  std::vector<double> values;
  std::vector<double> deviations;  // Empty if they are not known.
};

struct ScoreTable {
  std::string title;
  std::string key;      // A short name for programs.
  std::string measure;  // What the values are, if the columns do not say.
  std::string varied;   // What differs between the columns, if they make a curve.
  std::vector<std::string> columns;
  std::vector<ScoreRow> rows;
};

// Of one run, or else the means over all runs.
std::vector<ScoreTable> ScoreTables(const v1::EvaluateEmbeddingResponse& reply,
                                    std::optional<int> run = std::nullopt);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_REPORT_SCORE_TABLES_H_
