#include "lib/influence/stored_probabilities.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "lib/base/binary_format.h"
#include "lib/base/status_macros.h"

namespace fairseed {
namespace {

constexpr BinaryFormat kProbabilitiesFormat{
    .name = "table of probabilities", .magic = "FSPROBS.", .version = 1};

}  // namespace

std::string EncodeProbabilities(std::span<const float> by_arc, Rounding rounding) {
  const bool exact = rounding == Rounding::kExact;
  std::vector<uint16_t> rounded(exact ? 0 : by_arc.size());
  for (size_t arc = 0; arc < rounded.size(); ++arc)
    rounded[arc] = (std::bit_cast<uint32_t>(by_arc[arc]) + 0x8000) >> 16;
  BinaryWriter writer(kProbabilitiesFormat, (exact ? 4 : 2) * by_arc.size() + 64);
  writer.WriteArray(by_arc.first(exact ? by_arc.size() : 0));
  writer.WriteArray(rounded);
  return std::move(writer).Finish();
}

absl::StatusOr<std::vector<float>> DecodeProbabilities(std::string_view bytes, const Graph& graph) {
  FS_ASSIGN_OR_RETURN(BinaryReader reader, BinaryReader::Open(kProbabilitiesFormat, bytes));
  auto values = reader.ReadArray<std::vector<float>>();
  const auto rounded = reader.ReadArray<std::vector<uint16_t>>();
  values.reserve(rounded.size());
  for (const uint32_t half : rounded) values.push_back(std::bit_cast<float>(half << 16));
  FS_RETURN_IF_ERROR(
      reader.Finish(values.size() == graph.num_arcs() &&
                    std::ranges::all_of(values, [](float p) { return p >= 0 && p <= 1; })));
  return values;
}

}  // namespace fairseed
