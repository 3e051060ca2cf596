// An embedding in two dimensions, to look at.
#ifndef FAIRSEED_LIB_EVALUATION_PROJECTION_H_
#define FAIRSEED_LIB_EVALUATION_PROJECTION_H_

#include <cstddef>
#include <vector>

#include "lib/graph/node_vectors.h"

namespace fairseed {

struct ProjectedNode {
  NodeId node;
  float x;
  float y;
};

// Up to `count` nodes, evenly spaced in canonical order, on their first two principal components.
std::vector<ProjectedNode> Project(const NodeVectors& vectors, size_t count);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_EVALUATION_PROJECTION_H_
