fairseed_library(influence
  SOURCES probabilities.cc stored_probabilities.cc topics.cc
  PUBLIC fairseed::graph)
