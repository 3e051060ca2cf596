#include "cli/graph_files.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "cli/progress_display.h"
#include "cli/shared_flags.h"
#include "lib/base/errors.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "lib/io/limits.h"
#include "lib/storage/location.h"
#include "lib/storage/table_files.h"

namespace fairseed {

void GraphFiles::Declare(Flags& flags) {
  flags.Heading("Graph");
  flags.Text("--edges", "FILE", edges,
             "The edge table: text, JSON lines, Parquet, GraphML, Matrix Market, or a folder of "
             "parts; local or s3://");
  flags.Text("--nodes", "FILE", nodes, "The node table: an id and attributes in each row");
  flags.Field("--direction", import, "direction",
              "What the row \"a, b\" means: a influences b, a follows b, or both ways");
  flags.Field("--source-column", import, "source_column", "If it has no common name");
  flags.Field("--target-column", import, "target_column", "If it has no common name");
  flags.Field("--probability-column", import, "probability_column",
              "The edge table's probabilities (default: the column \"probability\")");
  flags.Field("--id-column", import, "id_column", "The node table's ids");
  flags.Field("--edges-header", import, "edges_header", "Whether the edge table has a header");
  flags.Field("--nodes-header", import, "nodes_header", "Whether the node table has a header");
  flags.Field("--encoding", import, "encoding", "Such as windows-1252 (default: UTF-8)");
  flags.Field("--blank-values", import, "blank_values",
              "Values that mean blank (default: NULL,N/A,#N/A,NaN,unknown,\\N)");
  flags.Field("--skip-edge-lines", import, "skip_edge_lines",
              "Pass over this many lines at the top");
  flags.Field("--skip-node-lines", import, "skip_node_lines",
              "Pass over this many lines at the top");
  const auto ranges = [this](const std::string& text) {
    v1::ImportOptions::Ranges& added = *import.add_ranges();
    std::string cuts;
    if (!SplitPair(text, *added.mutable_attribute(), cuts)) return false;
    for (const std::string_view cut : absl::StrSplit(cuts, absl::ByAnyChar(":,"))) {
      if (!absl::SimpleAtod(cut, added.mutable_cuts()->Add())) return false;
    }
    return true;
  };
  flags.Custom("--ranges", "COLUMN=CUT:CUT", Flags::Values::kRepeated, ranges,
               "Cut a numeric attribute into ranges; each cut begins one");
  DeclareFilter(
      flags, "--keep", [this] { return import.mutable_keep(); },
      "Keep only these people in the graph");
  flags.Heading("Log");
  flags.Text("--events", "FILE", events,
             "Who took up what, and when: item, id and time in each row. Probabilities are learned "
             "from it");
  flags.Text("--backtest-events", "FILE", backtest_events,
             "A log of other items to test on (default: a fifth of the items)");
  flags.Field("--item-column", import, "item_column", "If it has no common name");
  flags.Field("--person-column", import, "person_column", "If it has no common name");
  flags.Field("--time-column", import, "time_column", "If it has no common name");
  flags.Field("--date-order", import, "date_order",
              "For dates such as 03/04/2025, if none shows it");
  flags.Field("--skip-event-lines", import, "skip_event_lines",
              "Pass over this many lines at the top");
}

v1::ImportOptions GraphFiles::Options() const {
  v1::ImportOptions options = import;
  if (options.direction() == v1::DIRECTION_UNSPECIFIED)
    options.set_direction(v1::DIRECTION_ASSUME_UNDIRECTED);
  return options;
}

absl::StatusOr<v1::Graph> GraphFiles::Upload(const Connection& connection,
                                             const v1::UploadGraphRequest::Header& header,
                                             bool& may_be_stored) const {
  std::vector<std::vector<std::string>> files;
  for (const std::string& table : Tables()) {
    FS_ASSIGN_OR_RETURN(files.emplace_back(), TableFiles(table));
  }
  v1::UploadGraphRequest message;
  *message.mutable_header() = header;
  *message.mutable_header()->mutable_options() = Options();
  ClientCall call = connection.Begin();
  v1::Graph graph;
  ProgressDisplay display;
  const auto writer = connection.stub().UploadGraph(call.context(), &graph);
  bool open = writer->Write(message);

  const auto send = [&](const std::string& path, v1::UploadGraphRequest::Piece* piece) {
    FS_ASSIGN_OR_RETURN(const Entry file, Inspect(path));
    const size_t size = file.kind == Entry::Kind::kFile ? file.bytes : 0;
    if (size > kMaxImportBytes) {
      return InvalidArgument(Printable(path), " is larger than the limit of ",
                             kMaxImportBytes >> 30, " GiB");
    }
    piece->clear_data();
    piece->set_file(Printable(path));
    open = open && writer->Write(message);  // So that an empty file arrives too.
    int64_t sent = 0;
    return ReadInPieces(
        path,
        [&](std::string_view data) {
          display.Show("reading " + piece->file(), sent += std::ssize(data), size);
          piece->set_data(data);
          return open = open && writer->Write(message);
        },
        connection.stop());
  };
  absl::Status status;
  using Upload = v1::UploadGraphRequest;
  for (size_t table = 0;
       const auto piece : {&Upload::mutable_edges, &Upload::mutable_nodes, &Upload::mutable_events,
                           &Upload::mutable_backtest_events}) {
    for (const std::string& file : files[table++]) {
      if (status.ok()) status = send(file, (message.*piece)());
    }
  }
  if (status.ok()) {
    may_be_stored = open;
    display.Show("importing", 0, 0);
    writer->WritesDone();
  } else {
    call.context()->TryCancel();
  }
  status.Update(FromGrpc(writer->Finish(), Connection::kPeer));
  FS_RETURN_IF_ERROR(connection.stop().stop_requested() ? absl::CancelledError("interrupted")
                                                        : status);
  return graph;
}

}  // namespace fairseed
