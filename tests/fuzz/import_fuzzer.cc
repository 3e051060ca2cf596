// Gives arbitrary bytes to the readers of users' files. An input is a byte of options, an edge
// file, a form feed and a node file. A vertical tab cuts a file into parts. The edge file is
// also read as a list of seeds, as an outcome, as a log with and without edges, as an append, and
// as vectors, whose ids the node file then lists.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/log/check.h"
#include "absl/strings/str_split.h"
#include "lib/graph/codec.h"
#include "lib/io/import.h"
#include "lib/io/seed_table.h"
#include "lib/io/vector_file.h"

namespace fairseed {
namespace {

ImportOptions OptionsFrom(uint8_t bits) {
  ImportOptions options;
  if (bits & 1) options.direction = Direction::kFollows;
  if (bits & 2) options.edges_header = options.nodes_header = (bits & 4) != 0;
  if (bits & 8) options.skip_edge_lines = options.skip_node_lines = 1;
  if (bits & 16) options.ranges = {{"age", {20, 30}}};
  if (bits & 32) options.keep = {{"g", {"x", ""}}};
  if (bits & 64) options.keep_edges = options.log.keep = {.matching = {{"action", {"follow"}}}};
  if (bits & 128) options.probability_column = "3";
  return options;
}

std::vector<InputFile> Parts(std::string_view bytes, const std::string& name) {
  std::vector<InputFile> parts;
  for (const std::string_view part : absl::StrSplit(bytes, '\v', absl::SkipEmpty())) {
    parts.push_back({name, std::string(part)});
  }
  return parts;
}

// A refusal blames the input, and cannot steer a terminal.
void CheckRefusal(const absl::Status& status) {
  CHECK(status.ok() || absl::IsInvalidArgument(status)) << status;
  CHECK(status.message().find_first_of("\x1b\r\n") == std::string_view::npos) << status;
}

// As events, edges and nodes in turn. What an append gives can be stored, and can take it again.
void AppendTo(const Graph& base, std::string_view rows, ImportOptions options) {
  for (int table = 0; table < 3; ++table) {
    const auto append = [&](const Graph& to) {
      options.base = &to;
      const auto files = [&](int one) { return Parts(one == table ? rows : "", "part"); };
      return ImportFiles(files(1), files(2), options, {}, {files(0)});
    };
    const auto once = append(base);
    CheckRefusal(once.status());
    if (!once.ok()) continue;
    CHECK_OK(DecodeGraph(EncodeGraph(once->graph)).status());
    CheckRefusal(append(once->graph).status());
  }
}

void Run(uint8_t bits, std::string_view bytes) {
  const std::pair<std::string_view, std::string_view> files =
      absl::StrSplit(bytes, absl::MaxSplits('\f', 1));
  CheckRefusal(ReadSeedIds({"seeds", std::string(files.first)}, "").status());
  CheckRefusal(
      ReadAdoptions({"outcome", std::string(files.first)}, OptionsFrom(bits), false).status());
  std::optional<InputFile> ids;
  if (!files.second.empty()) ids = {"ids", std::string(files.second)};
  const auto vectors = ReadVectors({"vectors", std::string(files.first)}, ids, {});
  CheckRefusal(vectors.status());
  if (vectors.ok()) CHECK_EQ(vectors->ids.size(), vectors->vectors.num_nodes());
  for (const char* edges : {"source,target\na,b\nb,1\n", ""}) {
    const auto logged = ImportFiles(Parts(edges, "edges"), {}, {.log = OptionsFrom(bits).log}, {},
                                    {Parts(files.first, "part")});
    CheckRefusal(logged.status());
    if (logged.ok()) CHECK_OK(DecodeGraph(EncodeGraph(logged->graph)).status());
  }
  static const Graph kBase =
      ImportFiles(
          Parts("source,target,created_at\na,b,2025-01-01\nb,1,\n", "edges"), {}, {}, {},
          {Parts("item,id,time,referrer\ni,a,2025-01-02,\ni,b,2025-01-03,a\ni,c,2025-01-04,b\n",
                 "log")})
          ->graph;
  AppendTo(kBase, files.first, {.keep_edges = OptionsFrom(bits).keep_edges});
  // The name chooses the reader of these formats.
  for (const char* name : {"part", "part.adjlist", "part.sif"}) {
    const auto imported =
        ImportFiles(Parts(files.first, name), Parts(files.second, "part"), OptionsFrom(bits));
    CheckRefusal(imported.status());
    if (imported.ok()) CHECK_OK(DecodeGraph(EncodeGraph(imported->graph)).status());
  }
}

}  // namespace
}  // namespace fairseed

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size > 0) fairseed::Run(data[0], {reinterpret_cast<const char*>(data) + 1, size - 1});
  return 0;
}
