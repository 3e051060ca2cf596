#include "lib/graph/node_vectors.h"

#include <utility>

#include "lib/base/binary_format.h"
#include "lib/base/status_macros.h"

namespace fairseed {
namespace {

constexpr BinaryFormat kVectorsFormat{.name = "embedding", .magic = "FSVECTOR", .version = 1};

}  // namespace

std::string EncodeNodeVectors(const NodeVectors& vectors) {
  BinaryWriter writer(kVectorsFormat, vectors.values.size() * sizeof(float) + 64);
  writer.Write<uint64_t>(vectors.dimensions);
  writer.WriteArray(vectors.values);
  return std::move(writer).Finish();
}

absl::StatusOr<NodeVectors> DecodeNodeVectors(std::string_view bytes) {
  FS_ASSIGN_OR_RETURN(BinaryReader reader, BinaryReader::Open(kVectorsFormat, bytes));
  NodeVectors vectors{.dimensions = reader.Read<uint64_t>(),
                      .values = reader.ReadArray<std::vector<float>>()};
  FS_RETURN_IF_ERROR(
      reader.Finish(vectors.dimensions > 0 && vectors.values.size() % vectors.dimensions == 0));
  return vectors;
}

}  // namespace fairseed
