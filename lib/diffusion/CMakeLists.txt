fairseed_library(diffusion
  SOURCES kernels.cc network.cc probabilities.cc tally.cc topics.cc walker.cc
  PUBLIC fairseed::graph absl::int128
  PRIVATE hwy::hwy TBB::tbb)
