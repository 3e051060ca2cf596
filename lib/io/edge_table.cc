#include "lib/io/edge_table.h"

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <ranges>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/numbers.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "lib/io/unicode.h"

namespace fairseed {
namespace {

using Names = std::pair<std::string_view, std::string_view>;

constexpr auto kEndNames = std::to_array<Names>({{"source", "target"},
                                                 {"from", "to"},
                                                 {"src", "dst"},
                                                 {"src", "dest"},
                                                 {"source", "destination"},
                                                 {"node1", "node2"},
                                                 {"id1", "id2"},
                                                 {"user1", "user2"}});

// Names that state a direction: the one who influences, then the one influenced.
constexpr auto kDirectedNames = std::to_array<Names>({{"followee", "follower"},
                                                      {"followed", "follower"},
                                                      {"following", "follower"},
                                                      {"influencer", "follower"},
                                                      {"user", "follower"}});

// Finds "source" as "Source", "source_id" or "SourceNodeId".
std::optional<size_t> FindEnd(std::span<const std::string> columns, std::string_view name) {
  const std::array keys = {absl::StrCat(name, "id"), absl::StrCat(name, "node"),
                           absl::StrCat(name, "nodeid"), absl::StrCat(name, "userid")};
  return FindColumn(columns,
                    std::to_array<std::string_view>({name, keys[0], keys[1], keys[2], keys[3]}));
}

std::optional<std::pair<size_t, size_t>> FindEnds(std::span<const std::string> columns,
                                                  std::span<const Names> known) {
  for (const auto& [first, second] : known) {
    const auto a = FindEnd(columns, first);
    const auto b = a ? FindEnd(columns, second) : std::nullopt;
    if (b) return std::pair(*a, *b);
  }
  return std::nullopt;
}

bool IsCount(std::string_view name) { return name == kSharesColumn || name == kExposuresColumn; }
bool SetsProbabilities(std::string_view name) {
  return name == kProbabilityColumn || IsCount(name);
}

// Columns that number the rows, and so say nothing about an edge.
bool IsRowNumber(std::string_view name) {
  const std::string key = NameKey(name);
  return key.empty() || key == "id" || key == "index" || key == "unnamed0" || key == "edgeid";
}

absl::Status AskForDirection(std::string_view sign) {
  return absl::InvalidArgumentError(absl::StrCat(sign, "; ", kAskForDirection));
}

}  // namespace

EdgeReader::EdgeReader(const ImportOptions& options, GraphBuilder& builder)
    : options_(options), builder_(builder), blanks_({"na"}) {
  for (const std::string& value : options.blank_values) blanks_.insert(FoldCase(Trim(value)));
}

HeaderHints EdgeReader::Hints() const {
  const auto is_header = [this](std::span<const std::string> names) {
    const std::string key = NameKey(options_.source_column);
    return FindEnds(names, kEndNames) || FindEnds(names, kDirectedNames) ||
           (!key.empty() && !ParseNumber(key) && FindColumn(names, {{key}}));
  };
  return {.id_columns = 2, .is_header = is_header, .has_header = options_.edges_header};
}

absl::Status EdgeReader::ChooseEnds(const Table& table) {
  const auto directed = FindEnds(table.columns, kDirectedNames);
  if (options_.source_column.empty() != options_.target_column.empty()) {
    return absl::InvalidArgumentError("name both the source column and the target column");
  }
  if (!options_.source_column.empty()) {
    FS_ASSIGN_OR_RETURN(source_, RequireColumn(table, options_.source_column));
    FS_ASSIGN_OR_RETURN(target_, RequireColumn(table, options_.target_column));
    if (source_ == target_) return absl::InvalidArgumentError("the source column is the target");
  } else if (const auto ends = FindEnds(table.columns, kEndNames)) {
    std::tie(source_, target_) = *ends;
  } else if (directed) {
    std::tie(source_, target_) = std::minmax(directed->first, directed->second);
  } else if (table.columns.size() < 2) {
    return absl::InvalidArgumentError(
        absl::StrCat(table.name,
                     " has one column; an edge table needs a source and a target, separated by a "
                     "comma, a semicolon, a tab or spaces"));
  } else if (table.has_header &&
             !std::ranges::all_of(table.columns | std::views::drop(2), [](const auto& name) {
               const std::string key = NameKey(name);
               return key.empty() || key == kWeightColumn || SetsProbabilities(key);
             })) {
    return absl::InvalidArgumentError(
        absl::StrCat("cannot tell which columns of ", table.name, " hold an edge's ends: ",
                     QuotedList(table.columns), "; use --source-column and --target-column"));
  }
  FS_RETURN_IF_ERROR(CheckNameIsUnique(table, source_));
  FS_RETURN_IF_ERROR(CheckNameIsUnique(table, target_));

  const auto follower = FindEnd(table.columns, "follower");
  if (follower != source_ && follower != target_) return absl::OkStatus();
  const std::string sign =
      absl::StrCat(table.name, " has the column ", Quoted(table.columns[*follower]));
  if (!options_.direction) return AskForDirection(sign);
  const bool follows = follower == source_;
  if (*options_.direction == (follows ? Direction::kInfluences : Direction::kFollows)) {
    return absl::InvalidArgumentError(
        absl::StrCat(sign, " as its ", follows ? "source" : "target", ", so its direction is ",
                     follows ? "follows" : "influences", " (or undirected)"));
  }
  return absl::OkStatus();
}

absl::Status EdgeReader::ChooseColumns(const Table& table) {
  FS_RETURN_IF_ERROR(ChooseEnds(table));
  std::optional<size_t> named;
  if (!options_.probability_column.empty()) {
    FS_ASSIGN_OR_RETURN(named, RequireColumn(table, options_.probability_column));
    if (named == source_ || named == target_) {
      return absl::InvalidArgumentError("the probability column is one of the edge's ends");
    }
  }
  type_ = FindColumn(table.columns, {{"type"}});
  for (size_t index = 0; index < table.columns.size(); ++index) {
    std::string name = FoldCase(table.columns[index]);
    if (index == named) {
      name = kProbabilityColumn;
    } else if (index == source_ || index == target_ || IsRowNumber(name) ||
               (named && name == kProbabilityColumn)) {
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
    FS_RETURN_IF_ERROR(CheckIds(part, rows, source_));
    FS_RETURN_IF_ERROR(CheckIds(part, rows, target_));
    FS_RETURN_IF_ERROR(CheckTypes(part, rows));
    for (NumberColumn& column : numbers_) FS_RETURN_IF_ERROR(ReadNumbers(part, rows, column));
    if (has_probabilities_) lines_.insert(lines_.end(), rows.numbers.begin(), rows.numbers.end());
    const std::vector<NodeId> sources = builder_.InternAll(rows.columns[source_]);
    const std::vector<NodeId> targets = builder_.InternAll(rows.columns[target_]);
    for (size_t row = 0; row < rows.size(); ++row) builder_.AddEdge(sources[row], targets[row]);
    return absl::OkStatus();
  });
}

void EdgeReader::Finish(ImportSummary& summary) {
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
}

std::string EdgeReader::Place(size_t row) const {
  const auto after = std::ranges::upper_bound(parts_, row, {}, &std::pair<size_t, Table>::first);
  return std::prev(after)->second.Place(lines_[row]);
}

}  // namespace fairseed
