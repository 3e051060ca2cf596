#include "lib/graph/division.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "lib/base/random.h"

namespace fairseed {

Division::Division(std::vector<const Attribute*> parts, bool infers,
                   std::span<const Guesses> guesses)
    : parts_(std::move(parts)) {
  for (const Attribute* part : parts_) {
    const auto found = std::ranges::find(guesses, part->name, &Guesses::attribute);
    guesses_.push_back(!infers || found == guesses.end() ? nullptr : &*found);
  }
  if (parts_.size() == 1) return;
  combined_ = *parts_[0];
  for (const Attribute* other : std::span(parts_).subspan(1)) {
    auto& pairs = combinations_.emplace_back();
    for (size_t i = 0; infers && i < combined_.values.size() * other->values.size(); ++i)
      pairs[{i / other->values.size(), i % other->values.size()}];
    for (NodeId node = 0; node < other->codes.size(); ++node) {
      int32_t& code = combined_.codes[node];
      if (other->codes[node] == Attribute::kBlank) code = Attribute::kBlank;
      if (code != Attribute::kBlank) pairs[{code, other->codes[node]}];
    }
    std::vector<std::string> values;
    for (auto& [pair, code] : pairs) {
      code = static_cast<int32_t>(values.size());
      values.push_back(
          absl::StrCat(combined_.values[pair.first], " & ", other->values[pair.second]));
    }
    for (NodeId node = 0; node < other->codes.size(); ++node) {
      int32_t& code = combined_.codes[node];
      if (code != Attribute::kBlank) code = pairs[{code, other->codes[node]}];
    }
    combined_.values = std::move(values);
    absl::StrAppend(&combined_.name, " & ", other->name);
  }
}

absl::Status Division::CheckCombinations(std::span<const Attribute* const> parts) {
  constexpr double kMost = 4096;
  double count = 1;
  for (const Attribute* part : parts) count *= part->values.size();
  if (parts.size() == 1 || count <= kMost) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("the group columns have ", count,
                                                 " combinations of values; at most ", kMost,
                                                 " can be inferred"));
}

bool Division::Share(NodeId node, uint32_t weight,
                     absl::FunctionRef<void(int32_t, uint32_t)> add) const {
  if (attribute().codes[node] != Attribute::kBlank) return false;
  for (size_t part = 0; part < parts_.size(); ++part) {
    if (parts_[part]->codes[node] == Attribute::kBlank && guesses_[part] == nullptr) return false;
  }
  const Chances chances = ChancesOf(node);
  std::vector<double> weights(chances.size());
  std::ranges::transform(chances, weights.begin(), &Chances::value_type::second);
  DivideAtRandom(weight, weights, Random(node).Unit(),
                 [&](size_t i, uint32_t part) { add(chances[i].first, part); });
  return true;
}

double Division::PeopleForEachLabel() const {
  if (std::ranges::all_of(guesses_, std::logical_not())) return 1;
  const std::vector<int32_t>& codes = attribute().codes;
  const size_t blanks = std::ranges::count(codes, Attribute::kBlank);
  return 1.0 * codes.size() / std::max<size_t>(codes.size() - blanks, 1);
}

Division::Chances Division::ChancesOfPart(size_t part, NodeId node) const {
  if (const int32_t code = parts_[part]->codes[node]; code != Attribute::kBlank) return {{code, 1}};
  Chances chances;
  if (const Guesses* guesses = guesses_[part]) {
    for (uint32_t i = guesses->offsets[node]; i < guesses->offsets[node + 1]; ++i)
      chances.emplace_back(guesses->values[i], guesses->numerators[i]);
  }
  return chances;
}

Division::Chances Division::ChancesOf(NodeId node) const {
  Chances chances = ChancesOfPart(0, node);
  for (size_t part = 1; part < parts_.size(); ++part) {
    const auto& pairs = combinations_[part - 1];
    const Chances own = ChancesOfPart(part, node);
    for (const auto& [so_far, weight] : std::exchange(chances, {})) {
      for (const auto& [value, chance] : own)
        chances.emplace_back(pairs.at({so_far, value}), weight * chance);
    }
  }
  return chances;
}

}  // namespace fairseed
