fairseed_library(graph
  SOURCES builder.cc codec.cc generators.cc graph.cc groups.cc interner.cc node_vectors.cc people.cc
  PUBLIC fairseed::base absl::hash)
