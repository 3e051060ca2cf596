fairseed_library(graph
  SOURCES builder.cc codec.cc generators.cc graph.cc groups.cc node_vectors.cc people.cc
  PUBLIC fairseed::base absl::flat_hash_map)
