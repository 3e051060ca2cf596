// The stored form of an EmbeddingModel, version 1: its fields in order. A list of layers or of
// attributes is its length (u32), then each one's fields.
#include <utility>

#include "lib/base/binary_format.h"
#include "lib/base/status_macros.h"
#include "lib/embedding/model.h"

namespace fairseed {
namespace {

constexpr BinaryFormat kFormat{.name = "embedding model", .magic = "FSEMODEL", .version = 1};

using Floats = std::vector<float>;

void WriteLayers(const std::vector<DenseLayer>& layers, BinaryWriter& writer) {
  writer.Write<uint32_t>(layers.size());
  for (const DenseLayer& layer : layers) {
    writer.WriteArray(layer.weights);
    writer.WriteArray(layer.biases);
  }
}

std::vector<DenseLayer> ReadLayers(BinaryReader& reader) {
  std::vector<DenseLayer> layers;
  for (auto left = reader.Read<uint32_t>(); left > 0 && reader.ok(); --left) {
    layers.push_back({reader.ReadArray<Floats>(), reader.ReadArray<Floats>()});
  }
  return layers;
}

bool Connects(const std::vector<DenseLayer>& layers, size_t inputs, size_t outputs) {
  for (const DenseLayer& layer : layers) {
    if (layer.biases.empty() || layer.weights.size() != inputs * layer.biases.size()) return false;
    inputs = layer.biases.size();
  }
  return layers.empty() || inputs == outputs;
}

bool IsConsistent(const EmbeddingModel& model) {
  const size_t dimensions = model.vectors.dimensions;
  return dimensions > 0 && model.vectors.values.size() % dimensions == 0 &&
         model.center.size() == dimensions && model.scale.size() == dimensions &&
         Connects(model.row_decoder, dimensions, model.vectors.num_nodes()) &&
         Connects(model.edge_decoder, 2 * dimensions, model.edge_attributes.size());
}

}  // namespace

std::string EncodeEmbeddingModel(const EmbeddingModel& model) {
  size_t floats = model.vectors.values.size();
  for (const DenseLayer& layer : model.row_decoder) {
    floats += layer.weights.size() + layer.biases.size();
  }
  BinaryWriter writer(kFormat, floats * sizeof(float) + (1 << 16));
  writer.Write<uint8_t>(model.directed);
  writer.Write<uint64_t>(model.vectors.dimensions);
  writer.WriteArray(model.vectors.values);
  writer.WriteArray(model.center);
  writer.WriteArray(model.scale);
  WriteLayers(model.row_decoder, writer);
  WriteLayers(model.edge_decoder, writer);
  writer.Write<uint32_t>(model.edge_attributes.size());
  for (const AttributeRange& attribute : model.edge_attributes) {
    writer.WriteArray(attribute.name);
    writer.Write(attribute.least);
    writer.Write(attribute.most);
  }
  return std::move(writer).Finish();
}

absl::StatusOr<EmbeddingModel> DecodeEmbeddingModel(std::string_view bytes) {
  FS_ASSIGN_OR_RETURN(BinaryReader reader, BinaryReader::Open(kFormat, bytes));
  EmbeddingModel model{
      .directed = reader.Read<uint8_t>() != 0,
      .vectors = {.dimensions = reader.Read<uint64_t>(), .values = reader.ReadArray<Floats>()},
      .center = reader.ReadArray<Floats>(),
      .scale = reader.ReadArray<Floats>(),
      .row_decoder = ReadLayers(reader),
      .edge_decoder = ReadLayers(reader)};
  for (auto left = reader.Read<uint32_t>(); left > 0 && reader.ok(); --left) {
    model.edge_attributes.push_back(
        {reader.ReadArray<std::string>(), reader.Read<float>(), reader.Read<float>()});
  }
  FS_RETURN_IF_ERROR(reader.Finish(IsConsistent(model)));
  return model;
}

}  // namespace fairseed
