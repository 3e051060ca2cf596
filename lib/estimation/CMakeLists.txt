fairseed_library(estimation
  SOURCES campaigns.cc estimate.cc guessed_reach.cc intervals.cc newcomers.cc reach.cc uncertainty.cc
  PUBLIC fairseed::sampling)
