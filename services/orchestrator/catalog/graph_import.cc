#include "services/orchestrator/catalog/graph_import.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <set>
#include <utility>

#include "absl/strings/str_format.h"
#include "google/protobuf/util/time_util.h"
#include "lib/access/import_locations.h"
#include "lib/base/errors.h"
#include "lib/base/reason.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "lib/campaign/convert.h"
#include "lib/io/import.h"
#include "lib/io/limits.h"
#include "lib/storage/location.h"
#include "services/common/resources.h"
#include "services/orchestrator/catalog/upload_buffer.h"

namespace fairseed {
namespace {

RowFilter RowFilterOf(const v1::ImportOptions::Rows& from) {
  RowFilter to{.all = from.all()};
  for (const auto& match : from.matching())
    to.matching.push_back({match.column(), ToVector(match.values())});
  return to;
}

// A referral has its own direction, so only an edge table needs one.
absl::Status RequireDirection(v1::Direction direction) {
  if (direction != v1::DIRECTION_UNSPECIFIED && v1::Direction_IsValid(direction))
    return absl::OkStatus();
  return InvalidArgument(
      "the direction is required: DIRECTION_UNDIRECTED, DIRECTION_INFLUENCES (the source "
      "influences the target) or DIRECTION_FOLLOWS (the source follows the target)");
}

ImportOptions ImportSettings(const v1::ImportOptions& from) {
  ImportOptions to{.source_column = from.source_column(),
                   .target_column = from.target_column(),
                   .probability_column = from.probability_column(),
                   .id_column = from.id_column(),
                   .edge_time_column = from.edge_time_column(),
                   .edge_end_column = from.edge_end_column(),
                   .skip_edge_lines = from.skip_edge_lines(),
                   .skip_node_lines = from.skip_node_lines(),
                   .keep = FromProto(from.keep()),
                   .keep_edges = RowFilterOf(from.keep_edges()),
                   .encoding = from.encoding(),
                   .log = {.item_column = from.item_column(),
                           .person_column = from.person_column(),
                           .time_column = from.time_column(),
                           .skip_lines = from.skip_event_lines(),
                           .keep = RowFilterOf(from.keep_events()),
                           .referrer_column = from.referrer_column(),
                           .category_column = from.category_column()}};
  if (from.date_order() == v1::DATE_ORDER_DAY_FIRST) to.log.date_order = DateOrder::kDayFirst;
  if (from.date_order() == v1::DATE_ORDER_MONTH_FIRST) to.log.date_order = DateOrder::kMonthFirst;
  for (const auto& ranges : from.ranges())
    to.ranges.push_back({ranges.attribute(), ToVector(ranges.cuts())});
  if (from.has_edges_header()) to.edges_header = from.edges_header();
  if (from.has_nodes_header()) to.nodes_header = from.nodes_header();
  if (!from.blank_values().empty()) to.blank_values = ToVector(from.blank_values());
  if (from.direction() == v1::DIRECTION_UNDIRECTED) to.direction = Direction::kUndirected;
  if (from.direction() == v1::DIRECTION_INFLUENCES) to.direction = Direction::kInfluences;
  if (from.direction() == v1::DIRECTION_FOLLOWS) to.direction = Direction::kFollows;
  return to;
}

v1::ImportSummary SummaryOf(const ImportSummary& from) {
  v1::ImportSummary to;
  to.set_edge_rows(from.edge_rows);
  to.set_other_kinds(from.other_kinds);
  to.set_self_loops(from.edges.self_loops);
  to.set_repeated_edges(from.edges.repeats);
  to.set_listed_both_ways(from.edges.both_ways);
  const auto fill = [](v1::ImportSummary::Unmatched* unmatched, const UnmatchedIds& ids) {
    unmatched->set_count(ids.count);
    unmatched->mutable_examples()->Add(ids.examples.begin(), ids.examples.end());
  };
  fill(to.mutable_only_in_nodes(), from.only_in_nodes);
  fill(to.mutable_only_in_edges(), from.only_in_edges);
  for (const std::string& name : from.text_edge_columns) to.add_text_edge_columns(name);
  to.set_filtered_out(from.filtered_out);
  to.set_erased_people(from.erased);
  for (const std::string& note : from.notes) to.add_notes(note);
  return to;
}

void CountEvents(const EventLog& log, v1::Log& to) {
  using google::protobuf::util::TimeUtil;
  to.set_event_count(log.size());
  to.set_item_count(log.num_items());
  const auto [start, end] = std::ranges::minmax(log.times);
  *to.mutable_start_time() = TimeUtil::MicrosecondsToTimestamp(start);
  *to.mutable_end_time() = TimeUtil::MicrosecondsToTimestamp(end);
  to.set_referrals(log.referrers.size() - std::ranges::count(log.referrers, EventLog::kNoOne));
  to.set_outsiders_brought_in(std::reduce(log.outsiders.begin(), log.outsiders.end()));
  to.mutable_categories()->Assign(log.categories.begin(), log.categories.end());
}

void CountPeople(const Graph& graph, v1::Graph& description) {
  description.set_node_count(graph.num_nodes());
  description.set_edge_count(graph.num_edges());
  const size_t arcs_per_edge = graph.directed() ? 1 : 2;
  v1::ImportSummary& summary = *description.mutable_import_summary();
  summary.set_ended_edges(graph.history().ended.size() / arcs_per_edge);
  summary.set_edges_from_referrals(std::ranges::count(graph.history().referred, 1) / arcs_per_edge);
  description.clear_attributes();
  for (const auto& [name, values, codes] : graph.attributes()) {
    v1::Graph::Attribute& attribute = *description.add_attributes();
    attribute.set_name(name);
    attribute.set_value_count(values.size());
    attribute.set_blank_count(std::ranges::count(codes, Attribute::kBlank));
  }
}

v1::Log DescribeLog(const EventLog& log, const LogSummary& summary) {
  v1::Log to;
  CountEvents(log, to);
  to.set_rows(summary.rows);
  to.set_other_kinds(summary.other_kinds);
  to.set_incomplete(summary.incomplete);
  to.set_outside_graph(summary.outside);
  to.set_repeats(summary.repeats);
  to.set_out_of_order(summary.out_of_order);
  to.set_ties(summary.ties);
  to.set_referrer_unknown(summary.lost_referrers.unknown);
  to.set_referrer_never_adopted(summary.lost_referrers.never_adopted);
  to.set_referrer_adopted_later(summary.lost_referrers.adopted_later);
  return to;
}

NewGraph WithDescription(ImportedGraph imported, v1::Direction direction) {
  const Graph& graph = imported.graph;
  v1::Graph description;
  const bool has_edge_table = imported.summary.edge_rows > 0;
  if (!has_edge_table ||
      (direction == v1::DIRECTION_ASSUME_UNDIRECTED && imported.stated_direction)) {
    direction = graph.directed() ? v1::DIRECTION_INFLUENCES : v1::DIRECTION_UNDIRECTED;
  }
  description.set_direction(direction);
  *description.mutable_import_summary() = SummaryOf(imported.summary);
  CountPeople(graph, description);
  for (const EdgeColumn& column : graph.edge_columns()) description.add_edge_columns(column.name);
  if (!graph.log().empty())
    *description.mutable_log() = DescribeLog(graph.log(), imported.summary.log);
  if (!graph.backtest_log().empty())
    *description.mutable_backtest_log() =
        DescribeLog(graph.backtest_log(), imported.summary.backtest_log);
  return {std::move(imported.graph), std::move(description)};
}

std::optional<Table> EdgeTable(const v1::InlineGraph& graph) {
  if (graph.edges().empty()) return std::nullopt;
  std::vector<std::string> cells;
  for (const v1::InlineGraph::Edge& edge : graph.edges()) {
    cells.insert(cells.end(),
                 {edge.source(), edge.target(),
                  edge.has_probability() ? absl::StrFormat("%.15g", edge.probability()) : "",
                  edge.created_at(), edge.ended_at()});
  }
  return MemoryTable("inline_graph.edges",
                     {"source", "target", "probability", "created_at", "ended_at"},
                     std::move(cells));
}

constexpr size_t kMaxCells = 10'000'000;  // Of an inline node table: 640 MB at kBytesPerCell.

std::set<std::string> AttributeNames(const v1::InlineGraph& graph) {
  std::set<std::string> names;
  for (const v1::InlineGraph::Node& node : graph.nodes()) {
    for (const auto& [name, value] : node.attributes()) names.insert(name);
  }
  return names;
}

absl::StatusOr<std::optional<Table>> NodeTable(const v1::InlineGraph& graph) {
  if (graph.nodes().empty()) return std::nullopt;
  const std::set<std::string> names = AttributeNames(graph);
  if (names.size() >= kMaxColumns || names.size() * graph.nodes().size() > kMaxCells) {
    return InvalidArgument("an inline graph may have ", kMaxColumns - 1, " attributes and ",
                           kMaxCells, " values of them; upload this one");
  }
  std::vector<std::string> cells;
  for (const v1::InlineGraph::Node& node : graph.nodes()) {
    cells.push_back(node.id());
    for (const std::string& name : names) {
      const auto value = node.attributes().find(name);
      cells.push_back(value == node.attributes().end() ? "" : value->second);
    }
  }
  std::vector<std::string> columns = {"id"};
  columns.insert(columns.end(), names.begin(), names.end());
  return MemoryTable("inline_graph.nodes", std::move(columns), std::move(cells));
}

std::optional<Table> EventTable(const v1::InlineGraph& graph) {
  if (graph.events().empty()) return std::nullopt;
  std::vector<std::string> cells;
  for (const v1::InlineGraph::Event& event : graph.events())
    cells.insert(cells.end(),
                 {event.item(), event.id(), event.time(), event.referrer(), event.category()});
  return MemoryTable("inline_graph.events", {"item", "id", "time", "referrer", "category"},
                     std::move(cells));
}

// A graph's tables, by the names of their fields in an upload and in ImportGraphRequest.
constexpr std::array<std::string_view, 4> kTables = {"edges", "nodes", "events", "backtest_events"};

// The options that apply. An append takes those that are not given from the last upload.
absl::StatusOr<v1::ImportOptions> OptionsFor(v1::ImportOptions given, const Destination& to) {
  if (given.id_type().size() > 64) return InvalidArgument("id_type may have up to 64 bytes");
  if (to.base == nullptr) return given;
  v1::ImportOptions options = to.base_description.import_options();
  for (v1::ImportOptions* one : {&options, &given}) {
    if (one->direction() == v1::DIRECTION_ASSUME_UNDIRECTED) one->clear_direction();
  }
  if (!to.base->directed()) options.set_direction(v1::DIRECTION_UNDIRECTED);
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  v1::ImportOptions::GetReflection()->ListFields(given, &fields);
  for (const auto* field : fields) v1::ImportOptions::GetReflection()->ClearField(&options, field);
  options.MergeFrom(given);
  if ((options.direction() != v1::DIRECTION_UNDIRECTED) == to.base->directed()) return options;
  return InvalidArgument("the graph is ", to.base->directed() ? "" : "un",
                         "directed, and an append cannot change that; leave out ",
                         OptionName("direction"), ", or upload the graph whole");
}

absl::StatusOr<NewGraph> ImportBuffered(UploadBuffer& buffer, const v1::ImportOptions& options,
                                        const std::stop_token& stop, const Destination& to) {
  ImportOptions settings = ImportSettings(options);
  settings.is_erased = to.is_erased;
  settings.base = to.base.get();
  settings.on_unpacked = std::bind_front(&UploadBuffer::Reserve, &buffer);
  // The new version takes as much as the old, and an unpacked byte is counted several times.
  if (to.base) FS_RETURN_IF_ERROR(buffer.Reserve(to.base->MemoryBytes() / 2));
  FS_ASSIGN_OR_RETURN(ImportedGraph imported,
                      ImportFiles(buffer.Take(0), buffer.Take(1), settings, {stop},
                                  {buffer.Take(2), buffer.Take(3)}));
  const std::optional<DateOrder> order = imported.summary.date_order;
  NewGraph graph = WithDescription(std::move(imported), options.direction());
  v1::Graph& description = graph.description;
  *description.mutable_import_options() = to.base ? to.base_description.import_options() : options;
  // A later day's dates may not show it.
  if (order && description.import_options().date_order() == v1::DATE_ORDER_UNSPECIFIED) {
    description.mutable_import_options()->set_date_order(
        order == DateOrder::kDayFirst ? v1::DATE_ORDER_DAY_FIRST : v1::DATE_ORDER_MONTH_FIRST);
  }
  if (to.base == nullptr) return graph;
  description.set_direction(to.base_description.direction());
  if (description.has_backtest_log()) {
    *description.mutable_backtest_log() = to.base_description.backtest_log();
    CountEvents(graph.graph.backtest_log(), *description.mutable_backtest_log());
  }
  return graph;
}

}  // namespace

absl::StatusOr<NewGraph> ImportUpload(
    const v1::ImportOptions& given,
    const std::function<absl::StatusOr<bool>(v1::UploadGraphRequest*)>& read, Gate& memory,
    const std::stop_token& stop, const Destination& to) {
  FS_ASSIGN_OR_RETURN(const v1::ImportOptions options, OptionsFor(given, to));
  UploadBuffer buffer(memory, kTables);
  for (v1::UploadGraphRequest message;;) {
    FS_ASSIGN_OR_RETURN(const bool more, read(&message));
    if (!more) break;
    const size_t table = message.content_case() - v1::UploadGraphRequest::kEdges;
    if (table >= kTables.size())
      return InvalidArgument("after its header, an upload has only edges, nodes and events");
    if (message.has_edges()) FS_RETURN_IF_ERROR(RequireDirection(options.direction()));
    const auto& piece = *std::array{&message.edges(), &message.nodes(), &message.events(),
                                    &message.backtest_events()}[table];
    FS_RETURN_IF_ERROR(
        buffer.Add(table, std::string_view(piece.file()).substr(0, 1024), piece.data()));
  }
  return ImportBuffered(buffer, options, stop, to);
}

absl::StatusOr<NewGraph> ImportStored(const v1::ImportGraphRequest& request,
                                      const std::vector<std::string>& allowed, Gate& memory,
                                      const std::stop_token& stop, const Destination& to) {
  FS_ASSIGN_OR_RETURN(const v1::ImportOptions options, OptionsFor(request.options(), to));
  if (!request.edges().empty()) FS_RETURN_IF_ERROR(RequireDirection(options.direction()));
  UploadBuffer buffer(memory, kTables);
  const std::array locations = {request.edges(), request.nodes(), request.events(),
                                request.backtest_events()};
  for (size_t table = 0; table < kTables.size(); ++table) {
    FS_ASSIGN_OR_RETURN(const auto files, AllowedFiles(locations[table], allowed));
    for (const std::string& file : files) {
      const std::string name = Printable(file);
      absl::Status added = buffer.Add(table, name, "");
      const auto add = [&](std::string_view data) {
        if (added.ok()) added = buffer.Add(table, name, data);
        return added.ok();
      };
      FS_RETURN_IF_ERROR(ReadInPieces(file, add, stop));
      FS_RETURN_IF_ERROR(added);
    }
  }
  return ImportBuffered(buffer, options, stop, to);
}

absl::StatusOr<NewGraph> ImportInline(const v1::InlineGraph& graph, Gate& memory) {
  constexpr size_t kBytesPerCell = 64;  // A string (32) and a view of it (16), with slack.
  const size_t row_cells = 5 * (size_t{0} + graph.edges_size() + graph.events_size());
  const size_t node_cells = (AttributeNames(graph).size() + 1) * graph.nodes_size();
  const size_t bytes =
      kBytesPerCell * (row_cells + std::min(node_cells, kMaxCells)) + 4 * graph.ByteSizeLong();
  FS_RETURN_IF_ERROR(CheckFits(bytes, memory.capacity()));
  const Gate::Ticket ticket = memory.Take(bytes);
  if (!ticket) return kOverloaded("the server's memory is in use; try again later");
  v1::ImportOptions options;
  options.set_direction(graph.direction());
  options.set_edge_time_column("created_at");
  options.set_edge_end_column("ended_at");
  options.set_referrer_column("referrer");
  options.set_category_column("category");
  if (!graph.edges().empty()) FS_RETURN_IF_ERROR(RequireDirection(graph.direction()));
  FS_ASSIGN_OR_RETURN(const std::optional<Table> nodes, NodeTable(graph));
  FS_ASSIGN_OR_RETURN(
      ImportedGraph imported,
      ImportTables(EdgeTable(graph), nodes, ImportSettings(options), {}, EventTable(graph)));
  return WithDescription(std::move(imported), graph.direction());
}

NewGraph WithDescriptionOfPart(Graph graph, v1::Graph whole) {
  CountPeople(graph, whole);
  graph.log().empty() ? whole.clear_log() : CountEvents(graph.log(), *whole.mutable_log());
  graph.backtest_log().empty() ? whole.clear_backtest_log()
                               : CountEvents(graph.backtest_log(), *whole.mutable_backtest_log());
  return {std::move(graph), std::move(whole)};
}

}  // namespace fairseed
