#include "lib/graph/codec.h"

#include <algorithm>
#include <utility>

#include "lib/base/binary_format.h"
#include "lib/base/status_macros.h"

namespace fairseed {
namespace {

constexpr BinaryFormat kFormat{.name = "graph", .magic = "FSGRAPH.", .version = 2};

template <typename Offset>
bool Spans(const std::vector<Offset>& offsets, size_t size) {
  return !offsets.empty() && offsets.front() == 0 && offsets.back() == size &&
         std::ranges::is_sorted(offsets);
}

// Whether every index in `parts` is in range.
bool IsConsistent(const Graph::Parts& parts) {
  const auto& [offsets, neighbors] = parts.out;
  if (!Spans(parts.ids.offsets, parts.ids.text.size()) || !Spans(offsets, neighbors.size())) {
    return false;
  }
  const size_t nodes = parts.ids.size();
  const auto fits = [&](const Attribute& attribute) {
    return attribute.codes.size() == nodes && std::ranges::all_of(attribute.codes, [&](int code) {
             return code >= Attribute::kBlank && code < std::ssize(attribute.values);
           });
  };
  const auto is_node = [&](NodeId node) { return node < nodes; };
  const auto is_log = [&](const EventLog& log) {
    return Spans(log.offsets, log.size()) && log.times.size() == log.size() &&
           std::ranges::all_of(log.people, is_node);
  };
  return parts.out.num_nodes() == nodes && std::ranges::all_of(neighbors, is_node) &&
         is_log(parts.log) && is_log(parts.backtest_log) &&
         std::ranges::all_of(parts.attributes, fits) &&
         std::ranges::all_of(parts.edge_columns, [&](const EdgeColumn& column) {
           return column.values.size() == parts.out.neighbors.size();
         });
}

}  // namespace

std::string EncodeGraph(const Graph& graph) {
  BinaryFormat format = kFormat;
  if (graph.log().empty()) format.version = 1;
  BinaryWriter writer(format, graph.MemoryBytes() + 65536);
  writer.Write<uint8_t>(graph.directed());
  writer.WriteArray(graph.ids().text);
  writer.WriteArray(graph.ids().offsets);
  writer.WriteArray(graph.out().offsets);
  writer.WriteArray(graph.out().neighbors);
  writer.Write<uint32_t>(graph.attributes().size());
  for (const Attribute& attribute : graph.attributes()) {
    writer.WriteArray(attribute.name);
    writer.Write<uint32_t>(attribute.values.size());
    for (const std::string& value : attribute.values) writer.WriteArray(value);
    writer.WriteArray(attribute.codes);
  }
  writer.Write<uint32_t>(graph.edge_columns().size());
  for (const EdgeColumn& column : graph.edge_columns()) {
    writer.WriteArray(column.name);
    writer.WriteArray(column.values);
  }
  for (const EventLog* log : {&graph.log(), &graph.backtest_log()}) {
    if (format.version < 2) break;
    writer.WriteArray(log->offsets);
    writer.WriteArray(log->people);
    writer.WriteArray(log->times);
  }
  return std::move(writer).Finish();
}

absl::StatusOr<Graph> DecodeGraph(std::string_view bytes) {
  FS_ASSIGN_OR_RETURN(BinaryReader reader, BinaryReader::Open(kFormat, bytes));
  Graph::Parts parts;
  parts.directed = reader.Read<uint8_t>() != 0;
  parts.ids.text = reader.ReadArray<std::string>();
  parts.ids.offsets = reader.ReadArray<std::vector<uint64_t>>();
  parts.out.offsets = reader.ReadArray<std::vector<ArcId>>();
  parts.out.neighbors = reader.ReadArray<std::vector<NodeId>>();
  for (auto left = reader.Read<uint32_t>(); left > 0 && reader.ok(); --left) {
    Attribute& attribute = parts.attributes.emplace_back();
    attribute.name = reader.ReadArray<std::string>();
    for (auto values = reader.Read<uint32_t>(); values > 0 && reader.ok(); --values) {
      attribute.values.push_back(reader.ReadArray<std::string>());
    }
    attribute.codes = reader.ReadArray<std::vector<int32_t>>();
  }
  for (auto left = reader.Read<uint32_t>(); left > 0 && reader.ok(); --left) {
    parts.edge_columns.push_back({.name = reader.ReadArray<std::string>(),
                                  .values = reader.ReadArray<std::vector<float>>()});
  }
  for (EventLog* log : {&parts.log, &parts.backtest_log}) {
    if (reader.version() < 2) break;
    log->offsets = reader.ReadArray<std::vector<uint32_t>>();
    log->people = reader.ReadArray<std::vector<NodeId>>();
    log->times = reader.ReadArray<std::vector<int64_t>>();
  }
  FS_RETURN_IF_ERROR(reader.Finish(IsConsistent(parts)));
  return Graph(std::move(parts));
}

}  // namespace fairseed
