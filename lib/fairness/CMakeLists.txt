fairseed_library(fairness
  SOURCES estimate.cc intervals.cc reach.cc
  PUBLIC fairseed::diffusion
  PRIVATE Eigen3::Eigen)
