#include "lib/io/csv_layout.h"

#include <algorithm>
#include <map>
#include <memory>
#include <ranges>
#include <tuple>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/errors.h"
#include "lib/base/numbers.h"
#include "lib/base/text.h"
#include "lib/io/line_shapes.h"

namespace fairseed {
namespace {

constexpr size_t kSampleRows = 100;  // Titles and comments seldom fill half of so many.

struct Line {
  RecordScanner before;
  RecordScanner after;
  Record record;  // Its text is gone; `text` is a copy.
  std::string text;
  std::vector<std::string> fields;

  std::string_view operator[](size_t i) const {
    return i < fields.size() ? std::string_view(fields[i]) : "";
  }
};

// Whether `word` occurs with no letter or digit beside it, as a whole field does.
bool HasWord(std::string_view text, std::string_view word) {
  for (size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || !absl::ascii_isalnum(text[at - 1])) &&
        (end == text.size() || !absl::ascii_isalnum(text[end])))
      return true;
  }
  return false;
}

// The first records of the text as one delimiter cuts them, and what they show.
class Sample {
 public:
  Sample(std::string_view text, char delimiter, const HeaderHints& hints)
      : text_(text), delimiter_(delimiter), hints_(hints) {
    Read();
    std::map<size_t, int> widths;
    for (const Line& row : rows_ | std::views::drop(rows_.size() / 2)) {
      ++widths[row.record.written];
      margin_ = std::min<size_t>(
          margin_, std::ranges::find_if_not(row.fields, &std::string::empty) - row.fields.begin());
    }
    if (rows_.empty()) return;
    width_ = std::ranges::max_element(widths, {}, [](auto w) { return w.second; })->first;
    NameRowNames();
    named_header_ = FindNamedHeader();
  }

  bool Splits() const { return width_ > 1; }
  bool HasNamedHeader() const { return named_header_ != nullptr; }

  // Higher for a likelier delimiter.
  auto Rank() const {
    const auto split =
        std::ranges::count_if(rows_, [](auto& row) { return row.fields.size() > 1; });
    const bool named = named_header_ != nullptr;
    return std::tuple(named && named_header_->fields.size() > 1, named && delimiter_ == ',',
                      width_ > 1 && HasNumericIds(), width_ > 1 && delimiter_ != ' ',
                      width_ > 1 ? split : 0);
  }

  absl::StatusOr<CsvLayout> Layout(std::string_view name) const {
    if (rows_.empty()) {
      return InvalidArgument(error_.empty() ? absl::StrCat(name, " is empty")
                                            : absl::StrCat(name, " ", error_));
    }
    if (named_header_ != nullptr) return WithHeader(*named_header_);
    auto first = std::ranges::find_if(rows_, [&](const Line& row) { return !IsTitle(row); });
    if (first == rows_.end()) first = rows_.begin();
    if (hints_.has_header == false) return WithoutHeader(*first);
    if (hints_.named_header_only) {
      return HasNumericIds() && !IsData(*first) ? WithHeader(*first) : WithoutHeader(*first);
    }
    const bool has_header =
        hints_.has_header || IsPandasHeader(*first) || HasUnnamedIndex(*first) ||
        (!IsData(*first) && hints_.when_unsure.value_or(IsTextOverNumbers(*first)));
    if (!has_header && !IsData(*first) && !hints_.when_unsure &&
        width_ - margin_ >= hints_.id_columns) {
      return InvalidArgument(name, " line ", first->record.line, ": cannot tell whether ",
                             QuotedList(first->fields), " is a header or an edge; say so with ",
                             OptionName("edges_header"), " yes or no, or pass over a title with ",
                             OptionName("skip_edge_lines"), " ", first->record.line,
                             delimiter_ == ' ' && width_ > 2 ? kSpacesAdvice : "");
    }
    // A title as wide as the table may stand above the header.
    const auto next = first + 1;
    if (has_header && hints_.skip_lines == 0 && rows_.end() - next > 1 && !IsData(*next)) {
      if (IsTextOverNumbers(*next) &&
          (HasNumericIds() || !IsTextOverNumbers(*first) || hints_.id_columns > 1)) {
        first = next;
      } else if (IsAllText(*next) && IsData(next[1])) {
        return TitleOrHeader(name, *first, *next);
      }
    }
    CsvLayout layout = has_header ? WithHeader(*first) : WithoutHeader(*first);
    if (!hints_.has_header && !HasIds(*first)) layout.guessed_line = first->record.line;
    return layout;
  }

 private:
  absl::Status TitleOrHeader(std::string_view name, const Line& first, const Line& next) const {
    const bool edges = hints_.of_edges();
    return InvalidArgument(
        name, ": cannot tell whether the header is line ", first.record.line, " or line ",
        next.record.line, ", ", QuotedList(next.fields), "; pass over a title with ",
        edges ? OptionName("skip_edge_lines") : OptionName("skip_node_lines"), " ",
        first.record.line, ", or use ",
        edges ? absl::StrCat(OptionName("source_column"), " and ", OptionName("target_column"),
                             " with the header's names")
              : OptionName("id_column") + " with the header's name for the ids");
  }

  // R's write.table quotes each row's name, and leaves that column out of the header.
  void NameRowNames() {
    Line& top = rows_[0];
    if (width_ < 3 || top.record.written + 1 != width_ || !top.text.ends_with('"') ||
        !std::ranges::all_of(rows_, [](auto& row) { return row.text.starts_with('"'); })) {
      return;
    }
    top.fields.emplace(top.fields.begin());
    ++top.record.written;
  }

  void Read() {
    RecordScanner scanner(text_, delimiter_);
    Record record;
    while (rows_.size() < kSampleRows) {
      Line line{.before = scanner, .after = scanner};
      const absl::StatusOr<bool> more = scanner.Next(record);
      if (!more.ok()) error_ = absl::StrCat("line ", record.line, ": ", more.status().message());
      if (!more.value_or(false)) break;
      if (record.comment && !rows_.empty()) continue;
      const absl::StatusOr<Block> block =
          ParseRecords(absl::StrCat(record.text, "\n"), delimiter_, record.fields, {record.line});
      if (!block.ok()) break;  // Reading the table reports it.
      for (const auto& column : block->rows.columns) line.fields.emplace_back(column[0]);
      line.after = scanner;
      line.record = record;
      line.text = record.text;
      if (record.comment) {
        last_comment_ = std::move(line);
      } else {
        rows_.push_back(std::move(line));
      }
    }
  }

  // A header known by its names. It may be the last comment above the table.
  const Line* FindNamedHeader() const {
    if (hints_.has_header == false) return nullptr;
    for (const Line& row : rows_) {
      if (IsKnownId(row[margin_])) break;
      if (hints_.is_header(row.fields)) return &row;
      if (IsData(row) && !IsTitleShaped(row)) break;
    }
    const bool in_comment = last_comment_ && last_comment_->fields.size() == width_ &&
                            hints_.is_header(last_comment_->fields);
    return in_comment ? &*last_comment_ : nullptr;
  }

  bool IsKnownId(std::string_view id) const { return hints_.is_known_id && hints_.is_known_id(id); }

  auto Ids(const Line& row) const {
    return std::views::iota(margin_, margin_ + hints_.id_columns) |
           std::views::transform([&row](size_t column) { return row[column]; });
  }

  bool HasNumericIds() const {
    return std::ranges::all_of(rows_ | std::views::drop(rows_.size() / 2),
                               [&](const Line& row) {
                                 return row.record.marked ||
                                        std::ranges::all_of(Ids(row), IsDigits);
                               }) &&
           !std::ranges::all_of(rows_, [](const Line& row) { return row.record.marked; });
  }

  // Whether `id` stands in an id column of some other row of the whole text.
  bool Recurs(std::string_view id, const Line& row) const {
    RecordScanner scanner(text_, delimiter_);
    for (Record record; scanner.Next(record).value_or(false);) {
      if (record.comment || record.text == row.text || !HasWord(record.text, id)) continue;
      const absl::StatusOr<Block> block =
          ParseRecords(absl::StrCat(record.text, "\n"), delimiter_, record.fields, {record.line});
      for (size_t c = margin_;
           block.ok() && c < std::min(margin_ + hints_.id_columns, record.fields); ++c) {
        if (block->rows.columns[c][0] == id) return true;
      }
    }
    return false;
  }

  bool HasIds(const Line& row) const {
    return std::ranges::all_of(Ids(row), IsDigits) || IsKnownId(row[margin_]);
  }

  static bool IsAllText(const Line& row) {
    return std::ranges::none_of(row.fields, [](auto& field) { return !!ParseNumber(field); });
  }

  bool IsData(const Line& row) const {
    if (std::ranges::any_of(Ids(row), &std::string_view::empty)) return false;
    if (HasIds(row)) return true;
    // A header's names stand nowhere else; an edge's people and a person's labels mostly do.
    for (size_t column = margin_; column < row.fields.size(); ++column) {
      if (column < margin_ + hints_.id_columns) {
        if (hints_.id_columns > 1 && !HasNumericIds() && Recurs(row[column], row)) return true;
      } else if (!row[column].empty() && std::ranges::any_of(rows_, [&](const Line& other) {
                   return other[column] == row[column] && other.text != row.text;
                 })) {
        return true;
      }
    }
    return false;
  }

  // Columns without names are written as "0,1", which among ids that are not numbers is no edge.
  bool IsPandasHeader(const Line& row) const {
    return row[margin_] == "0" && row[margin_ + 1] == "1" && rows_.size() > 1 &&
           std::ranges::none_of(rows_, [&](const Line& other) {
             return &other != &row && std::ranges::any_of(Ids(other), IsDigits);
           });
  }

  // pandas writes ",0,1,2" above an index and columns without names. No edge lacks its first end.
  bool HasUnnamedIndex(const Line& row) const {
    return hints_.of_edges() && margin_ == 0 && width_ > 2 && row.fields.size() == width_ &&
           row[0].empty();
  }

  bool IsTitleShaped(const Line& row) const {
    const auto filled = std::ranges::count_if(row.fields, [](auto& f) { return !f.empty(); });
    return row.record.written != width_ || (filled == 1 && width_ > margin_ + 1);
  }

  bool IsTitle(const Line& row) const {
    const bool unnamed_index = row.fields.size() == width_ && margin_ == 0 && row[0].empty();
    return IsTitleShaped(row) && !unnamed_index && !IsData(row);
  }

  bool IsTextOverNumbers(const Line& row) const {
    const auto lower = rows_ | std::views::drop(rows_.size() / 2);
    return rows_.size() > 1 && std::ranges::none_of(Ids(row), IsDigits) &&
           std::ranges::any_of(std::views::iota(margin_, width_), [&](size_t c) {
             return !row[c].empty() && !ParseNumber(row[c]) &&
                    std::ranges::all_of(lower, [&](auto& r) { return !!ParseNumber(r[c]); });
           });
  }

  CsvLayout WithHeader(const Line& row) const {
    const size_t margin = std::min<size_t>(
        margin_, std::ranges::find_if_not(row.fields, &std::string::empty) - row.fields.begin());
    CsvLayout layout{row.after, row.fields, row.text, row.record.written, margin, HasNumericIds()};
    layout.ids_first =
        delimiter_ == ' ' ||
        !hints_.is_header(std::span(row.fields).subspan(std::min(margin + 1, row.fields.size())));
    return layout;
  }

  CsvLayout WithoutHeader(const Line& first) const {
    size_t width = width_;
    for (const Line& row : std::span(&first, rows_.data() + rows_.size())) {
      if (!row.record.marked && delimiter_ != ' ') width = std::max(width, row.fields.size());
    }
    return {first.before, {}, {}, width, std::min(margin_, width - 1), HasNumericIds()};
  }

  std::string_view text_;
  char delimiter_;
  const HeaderHints& hints_;
  std::vector<Line> rows_;
  std::optional<Line> last_comment_;
  std::string error_;  // What ended the sample early.
  size_t width_ = 0;   // The commonest.
  size_t margin_ = SIZE_MAX;
  const Line* named_header_ = nullptr;
};

}  // namespace

absl::StatusOr<CsvLayout> FindLayout(std::string_view text, std::string_view name,
                                     const HeaderHints& hints) {
  // A tie goes to the sign that is rarer inside values: "a;b;0,5" is cut at its semicolons. In a
  // bare list of ids, spaces belong to the ids.
  auto best = std::make_unique<Sample>(text, ',', hints);
  for (const char delimiter : {'|', ';', '\t'}) {
    auto sample = std::make_unique<Sample>(text, delimiter, hints);
    if (sample->Splits() && sample->Rank() >= best->Rank()) best = std::move(sample);
  }
  if (auto spaced = std::make_unique<Sample>(text, ' ', hints);
      spaced->Rank() > best->Rank() && (hints.when_unsure != false || spaced->HasNamedHeader())) {
    best = std::move(spaced);
  }
  if (hints.delimiter != 0 && !best->HasNamedHeader()) {
    if (auto usual = std::make_unique<Sample>(text, hints.delimiter, hints); usual->Splits())
      best = std::move(usual);
  }
  return best->Layout(name);
}

}  // namespace fairseed
