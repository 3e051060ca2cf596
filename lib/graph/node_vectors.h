// An embedding: one vector for each person.
#ifndef FAIRSEED_LIB_GRAPH_NODE_VECTORS_H_
#define FAIRSEED_LIB_GRAPH_NODE_VECTORS_H_

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/graph/graph.h"

namespace fairseed {

struct NodeVectors {
  size_t dimensions = 1;
  std::vector<float> values;  // Row by row, in the order of NodeId.

  size_t num_nodes() const { return values.size() / dimensions; }
  std::span<const float> operator[](NodeId node) const {
    return {values.data() + node * dimensions, dimensions};
  }
};

// The stored form, version 1: dimensions (u64), then the values (array of f32).
std::string EncodeNodeVectors(const NodeVectors& vectors);
absl::StatusOr<NodeVectors> DecodeNodeVectors(std::string_view bytes);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_GRAPH_NODE_VECTORS_H_
