fairseed_library(test_support
  SOURCES files.cc graphs.cc
  PUBLIC fairseed::graph)
