#include "lib/graph/guesses.h"

#include <ranges>
#include <utility>

#include "lib/base/binary_format.h"
#include "lib/base/status_macros.h"

namespace fairseed {
namespace {

constexpr BinaryFormat kGuessesFormat{.name = "inferred groups", .magic = "FSGUESES", .version = 1};

bool AreOf(const Guesses& guesses, const Graph& graph) {
  const Attribute* attribute = graph.FindAttribute(guesses.attribute);
  return attribute != nullptr && guesses.denominator > 0 &&
         guesses.offsets.size() == graph.num_nodes() + 1 &&
         std::ranges::is_sorted(guesses.offsets) &&
         guesses.offsets.back() == guesses.values.size() &&
         guesses.numerators.size() == guesses.values.size() &&
         std::ranges::all_of(guesses.values,
                             [&](size_t value) { return value < attribute->values.size(); }) &&
         std::ranges::all_of(std::views::iota(size_t{0}, graph.num_nodes()), [&](size_t node) {
           return (attribute->codes[node] == Attribute::kBlank) ==
                  (guesses.offsets[node] < guesses.offsets[node + 1]);
         });
}

}  // namespace

std::string EncodeGuesses(std::span<const Guesses> all) {
  BinaryWriter writer(kGuessesFormat);
  writer.Write<uint32_t>(all.size());
  for (const Guesses& guesses : all) {
    writer.WriteArray(guesses.attribute);
    writer.Write(guesses.denominator);
    writer.WriteArray(guesses.offsets);
    writer.WriteArray(guesses.values);
    writer.WriteArray(guesses.numerators);
  }
  return std::move(writer).Finish();
}

bool IsEncodedGuesses(std::string_view bytes) { return bytes.starts_with(kGuessesFormat.magic); }

absl::StatusOr<std::vector<Guesses>> DecodeGuesses(std::string_view bytes, const Graph& graph) {
  FS_ASSIGN_OR_RETURN(BinaryReader reader, BinaryReader::Open(kGuessesFormat, bytes));
  std::vector<Guesses> all;
  for (auto left = reader.Read<uint32_t>(); left > 0 && reader.ok(); --left) {
    all.push_back({reader.ReadArray<std::string>(), reader.Read<uint8_t>(),
                   reader.ReadArray<std::vector<uint32_t>>(),
                   reader.ReadArray<std::vector<uint8_t>>(),
                   reader.ReadArray<std::vector<uint8_t>>()});
  }
  FS_RETURN_IF_ERROR(reader.Finish(
      std::ranges::all_of(all, [&](const Guesses& one) { return AreOf(one, graph); })));
  return all;
}

}  // namespace fairseed
