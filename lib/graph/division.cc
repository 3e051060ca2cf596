#include "lib/graph/division.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"

namespace fairseed {

Division::Division(std::vector<const Attribute*> parts, std::span<const Guesses> guesses)
    : parts_(std::move(parts)) {
  for (const Attribute* part : parts_) {
    const auto found = std::ranges::find(guesses, part->name, &Guesses::attribute);
    guesses_.push_back(found == guesses.end() ? nullptr : &*found);
  }
  if (parts_.size() == 1) return;
  combined_ = *parts_[0];
  for (const Attribute* other : std::span(parts_).subspan(1)) {
    auto& pairs = combinations_.emplace_back();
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
      for (const auto& [value, chance] : own) {
        if (const auto next = pairs.find({so_far, value}); next != pairs.end())
          chances.emplace_back(next->second, weight * chance);
      }
    }
  }
  return chances;
}

}  // namespace fairseed
