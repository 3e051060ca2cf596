fairseed_library(inference
  SOURCES calibration.cc infer.cc signals.cc
  PUBLIC fairseed::graph
  PRIVATE fairseed::embedding_shallow)
