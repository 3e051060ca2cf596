#include "lib/io/edge_table.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/numbers.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "lib/io/unicode.h"

namespace fairseed {
namespace {

bool IsCount(std::string_view name) { return name == kSharesColumn || name == kExposuresColumn; }

// Columns that number the rows, and so say nothing about an edge.
bool IsRowNumber(std::string_view name) {
  const std::string key = NameKey(name);
  return key.empty() || IsUnnamed(name) || key == "id" || key == "index" || key == "edgeid";
}

}  // namespace

EdgeReader::EdgeReader(const ImportOptions& options, IdReader& ids, GraphBuilder& builder)
    : options_(options), ids_(ids), builder_(builder), blanks_({"na"}) {
  for (const std::string& value : options.blank_values) blanks_.insert(FoldCase(Trim(value)));
}

absl::Status EdgeReader::ChooseColumns(const Table& table) {
  FS_ASSIGN_OR_RETURN(ends_, ChooseEnds(table, options_));
  if (!table.has_header && table.columns.size() > 2 && options_.source_column.empty()) {
    shape_.emplace();
  }
  std::optional<size_t> named;
  if (!options_.probability_column.empty()) {
    FS_ASSIGN_OR_RETURN(named, RequireColumn(table, options_.probability_column));
    if (named == ends_.source || named == ends_.target) {
      return absl::InvalidArgumentError("the probability column is one of the edge's ends");
    }
  }
  type_ = FindColumn(table.columns, {{"type"}});
  for (size_t index = 0; index < table.columns.size(); ++index) {
    std::string name = FoldCase(table.columns[index]);
    if (index == named) {
      name = kProbabilityColumn;
    } else if (index == ends_.source || index == ends_.target ||
               IsRowNumber(table.columns[index]) || (named && name == kProbabilityColumn)) {
      continue;
    }
    FS_RETURN_IF_ERROR(CheckNameIsUnique(table, index));
    has_probabilities_ |= name == kProbabilityColumn;
    numbers_.push_back({.index = index, .column = {.name = std::move(name)}});
  }
  return absl::OkStatus();
}

absl::Status EdgeReader::CheckTypes(const Table& table, const Rows& rows) const {
  if (options_.direction || !type_) return absl::OkStatus();
  for (size_t row = 0; row < rows.size(); ++row) {
    if (absl::EqualsIgnoreCase(rows.columns[*type_][row], "directed")) {
      return AskForDirection(absl::StrCat(table.Place(rows.numbers[row]), " is marked directed"));
    }
  }
  return absl::OkStatus();
}

absl::Status EdgeReader::ReadNumbers(const Table& table, const Rows& rows,
                                     NumberColumn& column) const {
  auto& [name, values] = column.column;
  const bool is_probability = name == kProbabilityColumn;
  const bool is_count = IsCount(name);
  for (size_t row = 0; row < rows.size() && !column.is_text; ++row) {
    const std::string_view text = rows.columns[column.index][row];
    const auto refuse = [&](std::string_view problem) {
      return table.ErrorAt(rows.numbers[row],
                           absl::StrCat("the value ", Quoted(text), " in column ",
                                        Quoted(table.columns[column.index]), " ", problem));
    };
    const std::optional<double> value = ParseNumber(text);
    if (!value && (text.empty() || blanks_.contains(FoldCase(text)))) {
      values.push_back(NAN);
    } else if (!value || std::abs(*value) > FLT_MAX) {
      if (is_probability || is_count) return refuse("is not a number");
      column.is_text = true;
      values = {};
    } else if (is_probability && (*value < 0 || *value > 1)) {
      return refuse("is a probability outside 0..1");
    } else if (is_count && *value < 0) {
      return refuse("is negative");
    } else if (is_count && IsAmbiguousNumber(text, table.decimal_comma)) {
      return refuse("may be thousands or a decimal; save it without a thousands separator");
    } else {
      values.push_back(static_cast<float>(*value) + 0.0F);  // The sum turns -0 into 0.
    }
  }
  return absl::OkStatus();
}

absl::Status EdgeReader::Read(const Table& part, const Control& control) {
  if (parts_.empty()) FS_RETURN_IF_ERROR(ChooseColumns(part));
  parts_.emplace_back(builder_.num_rows(), Table{.name = part.name, .unit = part.unit});
  return part.read([&](const Rows& rows) {
    FS_RETURN_IF_ERROR(control.Check());
    FS_ASSIGN_OR_RETURN(const std::vector<NodeId> sources, ids_.Read(part, rows, ends_.source));
    FS_ASSIGN_OR_RETURN(const std::vector<NodeId> targets, ids_.Read(part, rows, ends_.target));
    FS_RETURN_IF_ERROR(CheckTypes(part, rows));
    for (NumberColumn& column : numbers_) FS_RETURN_IF_ERROR(ReadNumbers(part, rows, column));
    if (has_probabilities_) lines_.insert(lines_.end(), rows.numbers.begin(), rows.numbers.end());
    if (shape_) shape_->Add(rows, sources, targets);
    for (size_t row = 0; row < rows.size(); ++row) builder_.AddEdge(sources[row], targets[row]);
    return absl::OkStatus();
  });
}

absl::Status EdgeReader::Finish(ImportSummary& summary) {
  if (shape_) FS_RETURN_IF_ERROR(shape_->Check(parts_[0].second.name, builder_));
  summary.edge_rows = builder_.num_rows();
  for (NumberColumn& number : numbers_) {
    const bool was_named =
        !options_.probability_column.empty() && number.column.name == kProbabilityColumn;
    if (number.is_text) {
      summary.text_edge_columns.push_back(number.column.name);
    } else if (was_named ||
               !std::ranges::all_of(number.column.values, [](float x) { return std::isnan(x); })) {
      builder_.AddEdgeColumn(std::move(number.column));
    }
  }
  return absl::OkStatus();
}

std::string EdgeReader::Place(size_t row) const {
  const auto after = std::ranges::upper_bound(parts_, row, {}, &std::pair<size_t, Table>::first);
  return std::prev(after)->second.Place(lines_[row]);
}

}  // namespace fairseed
