fairseed_library(selection
  SOURCES baselines.cc candidates.cc cluster_selection.cc coverage.cc kmeans.cc maximin.cc
          optimizer.cc sample_pool.cc
  PUBLIC fairseed::diffusion
  PRIVATE Eigen3::Eigen TBB::tbb)
