#include "lib/graph/codec.h"

#include <type_traits>
#include <utility>

#include "lib/base/binary_format.h"
#include "lib/base/status_macros.h"
#include "lib/graph/invariants.h"

namespace fairseed {
namespace {

constexpr BinaryFormat kFormat{.name = "graph", .magic = "FSGRAPH.", .version = 5};
constexpr BinaryFormat kPatchFormat{.name = "graph's patch", .magic = "FSPATCH.", .version = 1};

// It is stored as it lies in memory.
static_assert(sizeof(ArcHistory::Ended) == 24 &&
              std::has_unique_object_representations_v<ArcHistory::Ended>);

uint32_t LowestVersion(const Graph& graph) {
  if (!graph.parts().waiting.empty()) return 5;
  if (!graph.log().items.empty()) return 4;
  for (const EventLog* log : {&graph.log(), &graph.backtest_log()}) {
    if (!log->referrers.empty() || !log->outsiders.empty() || !log->categories.empty()) return 3;
  }
  return graph.history() != ArcHistory() ? 3 : graph.log().empty() ? 1 : 2;
}

void WriteTexts(const std::vector<std::string>& texts, BinaryWriter& writer) {
  writer.Write<uint32_t>(texts.size());
  for (const std::string& text : texts) writer.WriteArray(text);
}

void ReadTexts(BinaryReader& reader, std::vector<std::string>& texts) {
  for (auto left = reader.Read<uint32_t>(); left > 0 && reader.ok(); --left)
    texts.push_back(reader.ReadArray<std::string>());
}

void WriteLabels(const std::vector<std::string>& values, const std::vector<int32_t>& codes,
                 BinaryWriter& writer) {
  WriteTexts(values, writer);
  writer.WriteArray(codes);
}

void ReadLabels(BinaryReader& reader, std::vector<std::string>& values,
                std::vector<int32_t>& codes) {
  ReadTexts(reader, values);
  codes = reader.ReadArray<std::vector<int32_t>>();
}

}  // namespace

std::string EncodeGraph(const Graph& graph) {
  BinaryFormat format = kFormat;
  format.version = LowestVersion(graph);
  BinaryWriter writer(format, graph.MemoryBytes() + 65536);
  writer.Write<uint8_t>(graph.directed());
  writer.WriteArray(graph.ids().text);
  writer.WriteArray(graph.ids().offsets);
  writer.WriteArray(graph.out().offsets);
  writer.WriteArray(graph.out().neighbors);
  writer.Write<uint32_t>(graph.attributes().size());
  for (const Attribute& attribute : graph.attributes()) {
    writer.WriteArray(attribute.name);
    WriteLabels(attribute.values, attribute.codes, writer);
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
  if (format.version >= 3) {
    for (const EventLog* log : {&graph.log(), &graph.backtest_log()}) {
      writer.WriteArray(log->referrers);
      writer.WriteArray(log->outsiders);
      WriteLabels(log->categories, log->category_of, writer);
    }
    writer.WriteArray(graph.history().made);
    writer.WriteArray(graph.history().referred);
    writer.WriteArray(graph.history().ended);
  }
  for (const EventLog* log : {&graph.log(), &graph.backtest_log()}) {
    if (format.version < 4) break;
    WriteTexts(log->items, writer);
    writer.WriteArray(log->claimed);
    writer.WriteArray(log->outsider_marks);
  }
  if (format.version >= 5) writer.Write<uint32_t>(graph.parts().waiting.size());
  for (const auto& [name, item] : graph.parts().waiting) {
    writer.WriteArray(name);
    writer.WriteArray(item.category);
    writer.WriteArray(item.rows);
  }
  return std::move(writer).Finish();
}

absl::StatusOr<Graph::Parts> DecodeGraphParts(std::string_view bytes) {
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
    ReadLabels(reader, attribute.values, attribute.codes);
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
  if (reader.version() >= 3) {
    for (EventLog* log : {&parts.log, &parts.backtest_log}) {
      log->referrers = reader.ReadArray<std::vector<NodeId>>();
      log->outsiders = reader.ReadArray<std::vector<uint32_t>>();
      ReadLabels(reader, log->categories, log->category_of);
    }
    parts.history.made = reader.ReadArray<std::vector<int64_t>>();
    parts.history.referred = reader.ReadArray<std::vector<uint8_t>>();
    parts.history.ended = reader.ReadArray<std::vector<ArcHistory::Ended>>();
  }
  for (EventLog* log : {&parts.log, &parts.backtest_log}) {
    if (reader.version() < 4) break;
    ReadTexts(reader, log->items);
    log->claimed = reader.ReadArray<std::vector<NodeId>>();
    log->outsider_marks = reader.ReadArray<std::vector<uint64_t>>();
  }
  for (auto left = reader.version() < 5 ? 0 : reader.Read<uint32_t>(); left > 0 && reader.ok();
       --left) {
    WaitingItem& item = parts.waiting[reader.ReadArray<std::string>()];
    item = {reader.ReadArray<std::string>(), reader.ReadArray<std::vector<WaitingRow>>()};
  }
  FS_RETURN_IF_ERROR(reader.Finish(IndexesFit(parts)));
  return parts;
}

absl::StatusOr<Graph> DecodeGraph(std::string_view bytes) {
  FS_ASSIGN_OR_RETURN(Graph::Parts parts, DecodeGraphParts(bytes));
  // Without either, no index leads to another.
  const bool linked = !parts.log.referrers.empty() || parts.history != ArcHistory();
  if (linked && !HistoryHolds(parts)) return absl::DataLossError("the graph is damaged");
  return Graph(std::move(parts));
}

std::string EncodePatch(Patch patch) {
  BinaryWriter writer(kPatchFormat);
  writer.WriteArray(patch.base);
  writer.Write(patch.base_bytes);
  writer.WriteArray(EncodeGraph(Graph(std::move(patch.changes))));
  return std::move(writer).Finish();
}

bool IsEncodedPatch(std::string_view bytes) { return bytes.starts_with(kPatchFormat.magic); }

absl::StatusOr<Patch> DecodePatch(std::string_view bytes) {
  FS_ASSIGN_OR_RETURN(BinaryReader reader, BinaryReader::Open(kPatchFormat, bytes));
  Patch patch{reader.ReadArray<std::string>(), reader.Read<uint64_t>()};
  const auto changes = reader.ReadArray<std::string>();
  FS_RETURN_IF_ERROR(reader.Finish(true));
  FS_ASSIGN_OR_RETURN(patch.changes, DecodeGraphParts(changes));
  return patch;
}

}  // namespace fairseed
