// When the edge of each row was there. A row may say so itself, in columns such as `created_at` and
// `ended_at`; and the table may be a history, in which a row such as "unfollow" ends earlier ones.
#ifndef FAIRSEED_LIB_IO_EDGE_TIMES_H_
#define FAIRSEED_LIB_IO_EDGE_TIMES_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/graph/builder.h"
#include "lib/graph/interner.h"
#include "lib/io/edge_columns.h"
#include "lib/io/edge_time_column.h"
#include "lib/io/import.h"
#include "lib/io/table.h"

namespace fairseed {

class EdgeTimes {
 public:
  // `options` must outlive this. Only learning from a log uses the times of making.
  EdgeTimes(const ImportOptions& options, bool has_log);

  // `taken` are the columns other than the ends whose meaning is known.
  absl::Status ChooseColumns(const Table& table, EndColumns ends, std::span<const size_t> taken);

  // The rows that are edges, with their people.
  void AddEdges(const Table& part, const Rows& rows, std::span<const NodeId> sources,
                std::span<const NodeId> targets);
  // The rows that end the edge of their pair.
  void AddEndings(const Table& part, const Rows& rows);

  // A period for each row of AddEdges, or none at all if the table has no times. `name` is the
  // table's, and `people` are those whom AddEdges was given.
  absl::StatusOr<std::vector<EdgePeriod>> Finish(std::string_view name, const Interner& people,
                                                 std::vector<std::string>& notes);

  // After Finish. The rows of AddEndings whose pair has an edge to end.
  size_t endings() const { return num_endings_; }

  // After Finish, in an append: the rows of AddEndings that are about people of the base graph or
  // of `people`, as edges that last no time.
  absl::StatusOr<Graph::Parts> LoneEndings(const IdTable& people) const;

  std::optional<DateOrder> date_order() const { return made_.date_order(); }  // After Finish.

  // Whether a column may hold times; after Finish, whether one does.
  bool any() const { return made_.found() || ended_.found(); }
  bool Takes(size_t column) const { return made_.Takes(column) || ended_.Takes(column); }
  bool IsNamed(size_t column) const {
    return (made_.named() && made_.Takes(column)) || (ended_.named() && ended_.Takes(column));
  }

 private:
  using Pair = std::pair<NodeId, NodeId>;
  struct Ending {
    Pair pair;
    int64_t time;  // It ends the rows that were made by then.
    size_t row;

    auto operator<=>(const Ending&) const = default;
  };

  void AddRow(NodeId source, NodeId target, bool ends);
  Pair PairOf(NodeId source, NodeId target) const;
  // Those that have a row to end, still without their times.
  std::vector<Ending> FindEndings(const Interner& people) const;

  const ImportOptions& options_;
  bool has_log_;
  bool history_;
  bool ordered_;  // Whether "a, b" and "b, a" are two edges.
  EndColumns ends_;
  EdgeTimeColumn made_;
  EdgeTimeColumn ended_;
  // By row of either kind, in a history. The people of an ending are numbered by `enders_`, as they
  // need not be in the graph.
  std::vector<Pair> pairs_;
  std::vector<bool> is_ending_;
  Interner enders_;
  size_t num_endings_ = 0;
  std::vector<Ending> all_endings_;  // In an append, by the numbers of `enders_`.
};

// Forgets when the edges were made, with a note, if those are the times at which a table was
// loaded: all are the same, or all follow the log's last event.
void DropLoadTimes(Graph::Parts& parts, std::vector<std::string>& notes);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_IO_EDGE_TIMES_H_
