// The stored form of a graph. Equal graphs give equal bytes. In the envelope of binary_format.h,
// version 1 holds:
//
//   directed (u8) | id text | id offsets (u64[]) | arc offsets (u32[]) | neighbors (u32[])
//   attribute count (u32), each: name | value count (u32) | values | codes (i32[])
//   edge column count (u32), each: name | values (f32[])
//
// Version 2 adds the log and the backtest's log, each: offsets (u32[]) | people (u32[]) | times
// (i64[]). Version 3 adds, after those:
//
//   for each log: referrers (u32[]) | outsiders (u32[]) | category count (u32) | categories |
//                 the items' categories (i32[])
//   made (i64[]) | referred (u8[]) | ended arcs (each: source, target (u32), made, ended (i64))
//
// Version 4 adds, for each log: item count (u32) | items | claimed (u32[]) | outsider marks
// (u64[]).
//
// Version 5 adds the waiting rows: item count (u32) | for each: name | category | rows (each: time
// (i64), person, referrer (u64)).
//
// A graph is written in the lowest version that can hold it, and so keeps its digest.
#ifndef FAIRSEED_LIB_GRAPH_CODEC_H_
#define FAIRSEED_LIB_GRAPH_CODEC_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "lib/graph/graph.h"

namespace fairseed {

std::string EncodeGraph(const Graph& graph);

// DATA_LOSS if `bytes` are damaged, FAILED_PRECONDITION if their version is newer.
absl::StatusOr<Graph> DecodeGraph(std::string_view bytes);
// The same, without a check that the log and the arcs agree.
absl::StatusOr<Graph::Parts> DecodeGraphParts(std::string_view bytes);

// A version that is stored as its changes (overlay.h) to one that is stored whole. Version 1 holds
// the fields in order, with the changes as the bytes of a graph.
struct Patch {
  std::string base;  // That one's digest.
  uint64_t base_bytes = 0;
  Graph::Parts changes;
};

std::string EncodePatch(Patch patch);
bool IsEncodedPatch(std::string_view bytes);
absl::StatusOr<Patch> DecodePatch(std::string_view bytes);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_GRAPH_CODEC_H_
