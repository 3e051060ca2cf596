#include "lib/io/node_table.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "lib/base/numbers.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "lib/io/unicode.h"

namespace fairseed {
namespace {

constexpr auto kIdNames =
    std::to_array<std::string_view>({"id", "nodeid", "node", "userid", "personid", "vertex"});

UnmatchedIds Summarize(std::vector<std::string_view> ids) {
  const auto shown = ids.begin() + std::min<ptrdiff_t>(std::ssize(ids), 3);
  std::ranges::partial_sort(ids, shown, CanonicalLess);
  return {.count = std::ssize(ids), .examples = {ids.begin(), shown}};
}

}  // namespace

Labels::Labels(std::span<const std::string> blank_values) : codes_({{"", Attribute::kBlank}}) {
  for (const std::string& value : blank_values) codes_[FoldCase(Trim(value))] = Attribute::kBlank;
}

int32_t Labels::Code(std::string_view spelling) {
  const auto [use, is_new] = spellings_.try_emplace(spelling);
  if (is_new) {
    const auto [label, is_new_label] = codes_.emplace(FoldCase(spelling), first_spellings_.size());
    if (is_new_label) first_spellings_.emplace_back(spelling);
    use->second = {.code = label->second, .count = 0};
  }
  ++use->second.count;
  return use->second.code;
}

Attribute Labels::Finish(std::string name, std::vector<int32_t> codes) const {
  std::vector<std::pair<std::string_view, int32_t>> labels;
  for (const auto& [folded, code] : codes_) {
    if (code != Attribute::kBlank) labels.emplace_back(folded, code);
  }
  std::ranges::sort(labels, CanonicalLess, [](const auto& label) { return label.first; });
  std::vector<int32_t> rank(labels.size());
  for (size_t i = 0; i < labels.size(); ++i) rank[labels[i].second] = i;
  for (int32_t& code : codes) code = code == Attribute::kBlank ? code : rank[code];

  std::vector<std::string> values(labels.size());
  std::vector<int64_t> counts(labels.size());
  for (const auto& [spelling, use] : spellings_) {
    if (use.code == Attribute::kBlank) continue;
    const int32_t i = rank[use.code];
    if (use.count > counts[i] || (use.count == counts[i] && spelling < values[i])) {
      values[i] = spelling;
      counts[i] = use.count;
    }
  }
  return {.name = std::move(name), .values = std::move(values), .codes = std::move(codes)};
}

HeaderHints NodeReader::Hints() const {
  const auto is_header = [this](std::span<const std::string> names) {
    const std::string key = NameKey(options_.id_column);
    return FindColumn(names, kIdNames) ||
           (!key.empty() && !ParseNumber(key) && FindColumn(names, {{key}}));
  };
  return {.is_header = is_header,
          .is_known_id = [this](std::string_view id) { return builder_.Find(id).has_value(); },
          .has_header = options_.nodes_header,
          .when_unsure = true};
}

absl::Status NodeReader::ChooseColumns(const Table& table) {
  name_ = table.name;
  if (options_.id_column.empty()) {
    id_ = FindColumn(table.columns, kIdNames).value_or(0);
  } else {
    FS_ASSIGN_OR_RETURN(id_, RequireColumn(table, options_.id_column));
  }
  for (size_t index = 0; index < table.columns.size(); ++index) {
    FS_RETURN_IF_ERROR(CheckNameIsUnique(table, index));
    if (index == id_ || table.columns[index].empty()) continue;
    columns_.push_back({index, table.columns[index], Labels(options_.blank_values), {}});
  }
  return absl::OkStatus();
}

absl::Status NodeReader::Read(const Table& part, const Control& control) {
  if (!id_) FS_RETURN_IF_ERROR(ChooseColumns(part));
  return part.read([&](const Rows& rows) {
    FS_RETURN_IF_ERROR(control.Check());
    FS_RETURN_IF_ERROR(CheckIds(part, rows, *id_));
    const std::vector<NodeId> people = builder_.InternAll(rows.columns[*id_]);
    listed_.resize(builder_.ids().size());
    for (const NodeId person : people) listed_[person] = true;
    for (auto& [index, name, labels, codes] : columns_) {
      codes.resize(listed_.size(), Attribute::kBlank);
      for (size_t row = 0; row < rows.size(); ++row) {
        const int32_t code = labels.Code(rows.columns[index][row]);
        if (code == Attribute::kBlank) continue;
        const int32_t earlier = std::exchange(codes[people[row]], code);
        if (earlier == Attribute::kBlank || earlier == code) continue;
        return part.ErrorAt(
            rows.numbers[row],
            absl::StrCat("two labels for one person: ", Quoted(rows.columns[*id_][row]), " has ",
                         Quoted(name), " ", Quoted(labels.Spelling(code)), " here and ",
                         Quoted(labels.Spelling(earlier)), " above"));
      }
    }
    return absl::OkStatus();
  });
}

absl::Status NodeReader::Finish(ImportSummary& summary) {
  if (listed_.empty()) return absl::InvalidArgumentError(absl::StrCat(name_, " lists no people"));
  const IdTable& ids = builder_.ids();
  std::vector<std::string_view> only_in_edges;
  std::vector<std::string_view> only_in_nodes;
  for (NodeId person = 0; person < ids.size(); ++person) {
    if (!listed_[person]) only_in_edges.push_back(ids[person]);
    if (person >= in_edges_) only_in_nodes.push_back(ids[person]);
  }
  summary.only_in_edges = Summarize(std::move(only_in_edges));
  summary.only_in_nodes = Summarize(std::move(only_in_nodes));

  // A table for a small part of the graph, or for a much larger population, is in order.
  const int64_t matched = in_edges_ - summary.only_in_edges.count;
  if (matched * 10 < std::min(summary.only_in_edges.count, summary.only_in_nodes.count)) {
    return absl::InvalidArgumentError(
        absl::StrCat(name_, " matches only ", matched, " of the ", in_edges_,
                     " ids in the edges: it has ", QuotedList(summary.only_in_nodes.examples),
                     " where they have ", QuotedList(summary.only_in_edges.examples),
                     "; if its ids are in another column, use --id-column"));
  }
  for (Column& column : columns_) {
    builder_.AddAttribute(column.labels.Finish(column.name, std::move(column.codes)));
  }
  return absl::OkStatus();
}

}  // namespace fairseed
