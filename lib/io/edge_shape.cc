#include "lib/io/edge_shape.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "lib/base/numbers.h"

namespace fairseed {
namespace {

constexpr size_t kSampleValues = 1000;
constexpr size_t kRowsOfAnIndex = 10;  // Fewer may count up by chance.

}  // namespace

void EdgeShape::Add(const Rows& rows, std::span<const NodeId> sources,
                    std::span<const NodeId> targets) {
  width_ = rows.columns.size();
  for (size_t row = 0; row < rows.size(); ++row, ++rows_) {
    if (!ends_overlap_) {
      roles_.resize(std::max<size_t>({roles_.size(), sources[row] + 1, targets[row] + 1}));
      ends_overlap_ = (roles_[sources[row]] |= 1) == 3 || (roles_[targets[row]] |= 2) == 3;
    }
    if (first_counts_rows_) {
      uint32_t first = 0;
      first_counts_rows_ = absl::SimpleAtoi(rows.columns[0][row], &first) &&
                           (rows_ == 0 || first == previous_first_ + 1);
      previous_first_ = first;
    }
    ragged_ |= rows.columns.back()[row].empty();
    if (third_.size() < kSampleValues && !rows.columns[2][row].empty()) {
      third_.emplace_back(rows.columns[2][row]);
      numeric_targets_ &= IsDigits(rows.columns[1][row]);
    }
  }
}

std::string_view EdgeShape::Doubt(const GraphBuilder& builder) const {
  if (third_.empty()) return "";
  const bool numbers = std::ranges::any_of(third_, [](auto& text) { return !!ParseNumber(text); });
  const bool like_ids = numeric_targets_ ? std::ranges::all_of(third_, IsDigits) : !numbers;
  if (numbers && !ragged_ && rows_ == width_ && builder.people().ids().size() <= width_ &&
      (width_ > 3 || builder.people().ids().size() < 3)) {
    return "it is square, as an adjacency matrix is";
  }
  if (!like_ids) return "";
  if (ragged_) return "its rows differ in length, as those of an adjacency list do";
  if (!ends_overlap_) return "no one is in both of its first two columns";
  if (first_counts_rows_ && rows_ >= kRowsOfAnIndex) return "its first column counts the rows";
  const auto people =
      std::ranges::count_if(third_, [&](auto& id) { return !!builder.people().Find(id); });
  return !numbers && 2 * people > std::ssize(third_) ? "its third column names people too" : "";
}

absl::Status EdgeShape::Check(std::string_view name, const GraphBuilder& builder) const {
  const std::string_view doubt = Doubt(builder);
  if (doubt.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      name, " has ", width_, " columns and no header, and ", doubt,
      "; save it with one edge a row or, if it has that, name the ends by their numbers, as in "
      "--source-column 1 --target-column 2"));
}

}  // namespace fairseed
