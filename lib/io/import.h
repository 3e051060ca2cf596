// Users' tables of edges, people and events to a graph. docs/input-files.md gives the rules.
#ifndef FAIRSEED_LIB_IO_IMPORT_H_
#define FAIRSEED_LIB_IO_IMPORT_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/control.h"
#include "lib/graph/builder.h"
#include "lib/graph/graph.h"
#include "lib/graph/people.h"
#include "lib/io/table.h"
#include "lib/io/times.h"

namespace fairseed {

// Replaces a numeric attribute by the ranges between `cuts`; each cut begins a range.
struct Ranges {
  std::string attribute;
  std::vector<double> cuts;
};

// Which rows of a table count. With neither member set, one with rows of several kinds is refused.
struct RowFilter {
  struct Match {
    std::string column;
    std::vector<std::string> values;  // In any letter case. "" stands for blank.
  };

  std::vector<Match> matching;  // Only the rows that match all of these.
  bool all = false;
};

// For a log and a backtest's log alike.
struct LogOptions {
  // As the columns of ImportOptions.
  std::string item_column;
  std::string person_column;
  std::string time_column;
  std::optional<DateOrder> date_order;  // If not set, the dates must show it.
  int skip_lines = 0;
  RowFilter keep;
  std::string referrer_column;
  std::string category_column;
};

struct ImportOptions {
  // If not set, the graph is undirected, and a file that shows signs of direction is refused.
  // Without an edge table the graph is directed, unless this says kUndirected.
  std::optional<Direction> direction;
  // Columns by name, or by number where there is no header. Empty: by their common names.
  std::string source_column;
  std::string target_column;
  std::string probability_column;
  std::string id_column;
  std::string edge_time_column;
  std::string edge_end_column;
  std::optional<bool> edges_header;
  std::optional<bool> nodes_header;
  int skip_edge_lines = 0;  // Passed over at the top of each text file.
  int skip_node_lines = 0;
  std::vector<Ranges> ranges;
  // Only the people who match all of these, after `ranges`, stay in the graph.
  std::vector<PeopleFilter> keep;
  RowFilter keep_edges;
  std::string encoding;  // Of files without a byte-order mark. Empty: UTF-8.
  std::vector<std::string> blank_values{kBlankValues.begin(), kBlankValues.end()};
  OnUnpacked on_unpacked;
  LogOptions log;
  // Those of a log's people outside the graph who must not count as its outsiders. May be empty.
  std::function<bool(std::string_view id)> is_erased;
  // If not null, the tables are appended to this graph. Any of them may then be missing or empty,
  // and need not look like a whole one.
  const Graph* base = nullptr;
};

// People whom only one of the two tables names.
struct UnmatchedIds {
  int64_t count = 0;
  std::vector<std::string> examples;  // The first few, in canonical order.
};

// Rows whose referrer counts as none.
struct LostReferrers {
  int64_t unknown = 0;        // Neither in the graph nor in the log.
  int64_t never_adopted = 0;  // Without a row of that item.
  int64_t adopted_later = 0;  // Or in a cycle, which may be of one.
};

// What was done with a log's rows.
struct LogSummary {
  int64_t rows = 0;
  int64_t incomplete = 0;    // With a blank item, person or time; dropped.
  int64_t outside = 0;       // Of people who are not in the graph; dropped.
  int64_t repeats = 0;       // Of an item and a person; only the earliest stays.
  int64_t out_of_order = 0;  // Earlier than their item's row before; sorted.
  int64_t other_kinds = 0;   // Rows that the filter does not match; dropped.
  int64_t ties = 0;          // At the same time as their item's event before.
  LostReferrers lost_referrers;
  std::optional<DateOrder> date_order;  // As TimeColumn::order.
};

struct ImportSummary {
  int64_t edge_rows = 0;
  int64_t other_kinds = 0;  // Rows that `keep_edges` does not match; dropped.
  EdgeCounts edges;
  UnmatchedIds only_in_nodes;
  UnmatchedIds only_in_edges;                  // None if there is no node table.
  std::vector<std::string> text_edge_columns;  // Left out, as they hold more than numbers.
  int64_t erased = 0;                          // People whom an append left out for that.
  int64_t filtered_out = 0;                    // People whom `keep` removed.
  std::vector<std::string> notes;              // What else a reader should know, in sentences.
  std::optional<DateOrder> date_order;  // If the log or the edges show one, and do not disagree.
  LogSummary log;
  LogSummary backtest_log;
};

struct ImportedGraph {
  Graph graph;
  ImportSummary summary;
  // If the file itself says, as GraphML does. It applies unless ImportOptions gives a direction.
  std::optional<Direction> stated_direction;
};

struct LogFiles {
  std::vector<InputFile> events;
  std::vector<InputFile> backtest_events;  // Other items. Only beside `events`.
};

// Each table may come in several files, or in none; without `edges` there must be a log with
// referrers. `edges` may be one GraphML file.
absl::StatusOr<ImportedGraph> ImportFiles(std::vector<InputFile> edges,
                                          std::vector<InputFile> nodes,
                                          const ImportOptions& options, const Control& control = {},
                                          LogFiles logs = {});

absl::StatusOr<ImportedGraph> ImportTables(const std::optional<Table>& edges,
                                           const std::optional<Table>& nodes,
                                           const ImportOptions& options,
                                           const Control& control = {},
                                           const std::optional<Table>& events = {});

}  // namespace fairseed

#endif  // FAIRSEED_LIB_IO_IMPORT_H_
