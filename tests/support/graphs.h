// Small graphs for tests. Node i has the id "i".
#ifndef FAIRSEED_TESTS_SUPPORT_GRAPHS_H_
#define FAIRSEED_TESTS_SUPPORT_GRAPHS_H_

#include <string>
#include <vector>

#include "lib/base/random.h"
#include "lib/graph/graph.h"

namespace fairseed {

struct TestEdge {
  NodeId source;
  NodeId target;
  float probability = -1;  // The graph has a probability column if the first edge has one.
};

struct TestGraph {
  size_t nodes = 0;
  bool directed = false;
  std::vector<TestEdge> edges;  // Loops and repeats are dropped.
  // Attributes "a", "b", ...: for each node a value 0, 1, ..., or Attribute::kBlank.
  std::vector<std::vector<int32_t>> attributes;

  Graph Build() const;
};

// `count` edges between uniformly random ends.
std::vector<TestEdge> RandomEdges(size_t nodes, size_t count, Random& random);

}  // namespace fairseed

#endif  // FAIRSEED_TESTS_SUPPORT_GRAPHS_H_
