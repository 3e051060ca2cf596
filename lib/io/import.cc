#include "lib/io/import.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "lib/base/errors.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "lib/graph/history.h"
#include "lib/graph/overlay.h"
#include "lib/io/append.h"
#include "lib/io/edge_table.h"
#include "lib/io/event_table.h"
#include "lib/io/file_reader.h"
#include "lib/io/filter.h"
#include "lib/io/graphml.h"
#include "lib/io/log_people.h"
#include "lib/io/node_columns.h"
#include "lib/io/node_table.h"
#include "lib/io/table_parts.h"
#include "lib/io/unicode.h"
#include "lib/io/waiting.h"

namespace fairseed {
namespace {

struct LogSource {
  std::string name;
  std::function<absl::Status(const ReadPart&)> parts;  // Empty if there is no such table.
};

struct Sources {
  std::string name;                                    // Of the edge table.
  std::function<absl::Status(const ReadPart&)> edges;  // May be empty.
  std::optional<Table> declared_nodes;
  std::function<absl::Status(const GraphBuilder&, const ReadPart&)> nodes;  // May be empty.
  LogSource events;
  LogSource backtest_events;
};

absl::Status ReadLog(const LogSource& source, bool is_backtest, const Control& control,
                     EventReader& reader) {
  FS_RETURN_IF_ERROR(
      source.parts([&](const Table& part) { return reader.Read(Composed(part), control); }));
  // The backtest's log may be too short to have every kind of row that the other has.
  return reader.kinds().Finish(source.name, /*every_value=*/!is_backtest);
}

// `events` has read the log.
absl::Status AddLogs(EventReader events, const Sources& sources, const ImportOptions& options,
                     const Control& control, Graph::Parts& parts, ImportSummary& summary) {
  if (const LogSource& source = sources.backtest_events; source.parts) {
    EventReader others(options, /*is_backtest=*/true);
    FS_RETURN_IF_ERROR(ReadLog(source, /*is_backtest=*/true, control, others));
    for (size_t item = 0; item < others.items().ids().size(); ++item) {
      if (!events.items().Find(others.items().ids()[item])) continue;
      return InvalidArgument("the item ", Quoted(others.items().ids()[item]), " is in both ",
                             sources.events.name, " and ", source.name,
                             "; a backtest needs items that were not learned from");
    }
    WaitingRows dropped;  // Nothing is appended to a backtest's log.
    FS_ASSIGN_OR_RETURN(parts.backtest_log,
                        std::move(others).Finish(parts.ids, {}, dropped, source.name,
                                                 summary.backtest_log, summary.notes));
  }
  FS_ASSIGN_OR_RETURN(parts.log,
                      std::move(events).Finish(parts.ids, {}, parts.waiting, sources.events.name,
                                               summary.log, summary.notes));
  return absl::OkStatus();
}

// Of the people whom only the node table has `added`, those who get no edge from a referral; and
// where the log stands in for the edge table, those who are not in it.
UnmatchedIds StillUnmatched(const IdTable& added, const Graph& graph, bool has_edge_table) {
  std::vector<bool> in_log(graph.num_nodes());
  for (const NodeId person : graph.log().people) in_log[person] = true;
  std::vector<std::string_view> ids;
  for (NodeId i = 0; i < added.size(); ++i) {
    const NodeId node = *graph.ids().Find(added[i]);
    const bool has_edge = graph.out().degree(node) + graph.in().degree(node) > 0;
    if (!(has_edge_table ? has_edge : in_log[node])) ids.push_back(added[i]);
  }
  return SummarizeIds(std::move(ids));
}

// The logs are matched to everyone first, so that those who are removed here are no outsiders.
absl::Status ApplyKeep(const ImportOptions& options, Graph& graph, ImportSummary& summary) {
  if (options.keep.empty()) return absl::OkStatus();
  FS_ASSIGN_OR_RETURN(Graph part, KeepMatching(graph, options.keep));
  if (part.log().empty() != graph.log().empty() ||
      part.backtest_log().empty() != graph.backtest_log().empty()) {
    return InvalidArgument(
        part.log().empty() != graph.log().empty() ? "the log" : "the backtest's log",
        " has no event of the people whom ", OptionName("keep"), " leaves");
  }
  summary.filtered_out = graph.num_nodes() - part.num_nodes();
  summary.log.outside += graph.log().size() - part.log().size();
  summary.backtest_log.outside += graph.backtest_log().size() - part.backtest_log().size();
  graph = std::move(part);
  return absl::OkStatus();
}

// Adds the people whom the edge file counts and neither table names.
absl::Status AddNumberedPeople(NumberedPeople numbered, std::string_view name, Interner& people,
                               ImportSummary& summary) {
  if (numbered.count == 0) return absl::OkStatus();
  const bool from_one = numbered.from_one || people.Find(absl::StrCat(numbered.count));
  if (from_one && people.Find("0")) {
    return InvalidArgument(name, " declares ", numbered.count, " people, numbered from 1 to ",
                           numbered.count,
                           ", and there is also the id 0; number the people alike in both tables");
  }
  const size_t named = people.ids().size();
  for (int64_t i = 0; i < numbered.count; ++i) people.Intern(absl::StrCat(i + from_one));
  if (const size_t added = people.ids().size() - named; added > 0) {
    summary.notes.push_back(absl::StrCat("The edge file declares ", numbered.count, " people; ",
                                         added,
                                         " of them no row names, and they count in the total."));
  }
  return absl::OkStatus();
}

absl::Status CheckDirection(const Graph::Parts& parts, const EdgeReader& edges,
                            std::string_view name, const ImportOptions& options,
                            int64_t both_ways) {
  const size_t num_edges = parts.out.neighbors.size() / (parts.directed ? 1 : 2);
  if (std::cmp_greater_equal(both_ways, num_edges)) return absl::OkStatus();
  if (!edges.sign_of_direction().empty()) return AskForDirection(edges.sign_of_direction());
  if (options.direction || both_ways == 0) return absl::OkStatus();
  return AskForDirection(absl::StrCat(name, " looks directed: it lists ", both_ways, " of its ",
                                      num_edges, " pairs both ways and the rest one way"));
}

absl::Status CheckHasEdges(const Graph& graph, const Sources& sources) {
  if (graph.num_arcs() > 0) return absl::OkStatus();
  if (!graph.history().ended.empty())
    return InvalidArgument(sources.name, " has no edge that has not ended");
  if (sources.edges) return absl::OkStatus();
  return InvalidArgument("there is no edge table, and ", sources.events.name,
                         " has no referral between two of the people to take its place; a "
                         "referrer needs a row of the same item that is no later, and if their "
                         "column has an unusual name, give it with ",
                         OptionName("referrer_column"));
}

absl::StatusOr<ImportedGraph> Import(const Sources& sources, const ImportOptions& options,
                                     const Control& control) {
  const bool has_edges = sources.edges != nullptr;
  const bool has_log = sources.events.parts != nullptr;
  const Graph* base = options.base;
  if (base != nullptr) {
    if (!has_edges && !has_log && !sources.nodes)
      return InvalidArgument("there is nothing to append: give events, edges or nodes");
    if (sources.backtest_events.parts) return InvalidArgument("an append takes no backtest log");
    if (has_log) FS_RETURN_IF_ERROR(CheckTakesEvents(*base));
  } else if (!has_edges && !has_log) {
    return InvalidArgument("there is no edge table, nor a log with referrers to take its place");
  }
  GraphBuilder builder(
      options.direction.value_or(has_edges ? Direction::kUndirected : Direction::kInfluences));
  IdReader ids(options.blank_values, builder);
  ImportSummary summary;
  EdgeReader edges(options, ids, builder, has_log || (base != nullptr && !base->log().empty()));
  if (has_edges) {
    FS_RETURN_IF_ERROR(
        sources.edges([&](const Table& part) { return edges.Read(Composed(part), control); }));
    FS_RETURN_IF_ERROR(edges.Finish(sources.name, summary));
  }
  NodeReader nodes(options, ids, builder, edges.id_space());
  if (sources.declared_nodes) {
    FS_RETURN_IF_ERROR(nodes.ReadDeclared(Composed(*sources.declared_nodes), control));
  }
  if (sources.nodes) {
    FS_RETURN_IF_ERROR(sources.nodes(
        builder, [&](const Table& part) { return nodes.Read(Composed(part), control); }));
  }
  FS_RETURN_IF_ERROR(nodes.Finish(summary));
  const IdTable only_in_nodes = has_log ? nodes.Added() : IdTable();
  FS_RETURN_IF_ERROR(AddNumberedPeople(edges.numbered(), sources.name, builder.people(), summary));
  EventReader events(options, /*is_backtest=*/false);
  const bool log_gives_people =
      !has_edges && !sources.nodes && (base == nullptr || IsOfLogAlone(*base));
  if (log_gives_people) {
    FS_RETURN_IF_ERROR(ReadLog(sources.events, /*is_backtest=*/false, control, events));
    for (NodeId i = 0; i < events.people().size(); ++i)
      builder.people().Intern(PlainLogId(events.people()[i]));
  }
  std::ranges::move(ids.Notes(), std::back_inserter(summary.notes));
  const auto place = [&](size_t row) { return edges.Place(row); };
  FS_ASSIGN_OR_RETURN(Graph::Parts parts, std::move(builder).BuildParts(place, &summary.edges));
  if (base == nullptr) {
    FS_RETURN_IF_ERROR(
        CheckDirection(parts, edges, sources.name, options, summary.edges.both_ways));
  } else {
    FS_ASSIGN_OR_RETURN(parts, AppendTables(parts, edges.times(), options, summary));
  }

  if (has_log && !log_gives_people)
    FS_RETURN_IF_ERROR(ReadLog(sources.events, /*is_backtest=*/false, control, events));
  if (base != nullptr) {
    if (has_log)
      FS_RETURN_IF_ERROR(AppendEvents(std::move(events), sources.events.name, parts, summary));
    SettleWaitingRows(parts);
    DropUnfoundedArcs(parts);
    FS_RETURN_IF_ERROR(CheckProbabilitiesStayWhole(*base, parts));
  } else if (has_log) {
    FS_RETURN_IF_ERROR(AddLogs(std::move(events), sources, options, control, parts, summary));
    DropLoadTimes(parts, summary.notes);
  }
  const std::optional<DateOrder> of_edges = edges.times().date_order();
  if (!of_edges || of_edges == summary.log.date_order.value_or(*of_edges))
    summary.date_order = of_edges ? of_edges : summary.log.date_order;
  TidyWaitingRows(parts);
  FS_RETURN_IF_ERROR(AddReferredArcs(parts));
  Graph graph(std::move(parts));
  FS_RETURN_IF_ERROR(CheckHasEdges(graph, sources));
  if (!graph.history().referred.empty() && base == nullptr)
    summary.only_in_nodes = StillUnmatched(only_in_nodes, graph, has_edges);
  FS_RETURN_IF_ERROR(ApplyKeep(options, graph, summary));
  absl::flat_hash_set<std::string> seen;  // Two columns of times often get the same notes.
  std::erase_if(summary.notes, [&](const std::string& note) { return !seen.insert(note).second; });
  return ImportedGraph{std::move(graph), std::move(summary)};
}

absl::StatusOr<ImportedGraph> ImportGraphml(const Graphml& file, Sources sources,
                                            const ImportOptions& given, const Control& control) {
  std::optional<Direction> stated;
  if (file.directed) stated = *file.directed ? Direction::kInfluences : Direction::kUndirected;
  ImportOptions options = given;
  if (!given.direction) options.direction = stated;
  sources.edges = [&](const ReadPart& read) { return read(file.edges); };
  sources.declared_nodes = file.nodes;
  FS_ASSIGN_OR_RETURN(ImportedGraph imported, Import(sources, options, control));
  imported.stated_direction = stated;
  if (file.directed == true && !given.direction) {
    imported.summary.notes.push_back(
        absl::StrCat("The GraphML file is directed, and each source is taken to influence its "
                     "target; if it follows its target, use ",
                     OptionName("direction"), " follows."));
  } else if (file.directed == false && imported.graph.directed()) {
    imported.summary.notes.emplace_back(
        "The GraphML file says that it is undirected, and was read as directed, as asked.");
  }
  return imported;
}

}  // namespace

absl::StatusOr<ImportedGraph> ImportFiles(std::vector<InputFile> edges,
                                          std::vector<InputFile> nodes,
                                          const ImportOptions& options, const Control& control,
                                          LogFiles logs) {
  if (logs.events.empty() && !logs.backtest_events.empty())
    return InvalidArgument("there is a log to backtest on, and none to learn from");
  if (edges.size() + nodes.size() + logs.events.size() + logs.backtest_events.size() >
      kMaxImportFiles)
    return InvalidArgument("too many files; the limit is ", kMaxImportFiles);
  if (options.skip_edge_lines < 0 || options.skip_node_lines < 0 || options.log.skip_lines < 0)
    return InvalidArgument("the number of lines to skip is negative");
  FileReader files(options.encoding, kMaxImportBytes, options.on_unpacked);
  Sources sources{.name = edges.size() == 1 ? Printable(edges[0].name) : "the edge table"};
  if (!nodes.empty()) {
    sources.nodes = [&](const GraphBuilder& builder, const ReadPart& read) {
      const std::string name = nodes.size() == 1 ? Printable(nodes[0].name) : "the node table";
      TableParts parts(files, NodeHints(options, builder), read);
      FS_RETURN_IF_ERROR(parts.AddLast(nodes));
      return parts.empty() && options.base == nullptr ? InvalidArgument(name, " is empty")
                                                      : absl::OkStatus();
    };
  }
  const auto log_source = [&](std::vector<InputFile>& table, const char* name) {
    if (table.empty()) return LogSource();
    return LogSource{table.size() == 1 ? Printable(table[0].name) : name,
                     [&](const ReadPart& read) {
                       return TableParts(files, EventHints(options.log), read).AddLast(table);
                     }};
  };
  sources.events = log_source(logs.events, "the log");
  sources.backtest_events = log_source(logs.backtest_events, "the backtest's log");
  if (edges.empty()) return Import(sources, options, control);
  FS_ASSIGN_OR_RETURN(Content first, files.Unpack(std::move(edges[0])));
  if (first.kind == Content::Kind::kXml && edges.size() == 1) {
    FS_ASSIGN_OR_RETURN(const Graphml file,
                        OpenGraphml(first.name, std::exchange(first.bytes, {})));
    return ImportGraphml(file, std::move(sources), options, control);
  }
  sources.edges = [&](const ReadPart& read) {
    TableParts parts(files, EdgeHints(options), read);
    FS_RETURN_IF_ERROR(parts.Add(std::move(first)));
    return parts.AddLast(std::span(edges).subspan(1));
  };
  return Import(sources, options, control);
}

absl::StatusOr<ImportedGraph> ImportTables(const std::optional<Table>& edges,
                                           const std::optional<Table>& nodes,
                                           const ImportOptions& options, const Control& control,
                                           const std::optional<Table>& events) {
  Sources sources;
  if (edges) sources = {edges->name, [&](const ReadPart& read) { return read(*edges); }};
  if (nodes)
    sources.nodes = [&](const GraphBuilder&, const ReadPart& read) { return read(*nodes); };
  if (events) sources.events = {events->name, [&](const ReadPart& read) { return read(*events); }};
  return Import(sources, options, control);
}

}  // namespace fairseed
