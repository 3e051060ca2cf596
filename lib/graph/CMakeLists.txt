fairseed_library(graph
  SOURCES graph.cc groups.cc node_vectors.cc
  PUBLIC fairseed::base)
