fairseed_library(selection
  SOURCES baselines.cc candidates.cc certificate.cc cluster_selection.cc coverage.cc diversity.cc
          goal.cc greedy.cc growth.cc kmeans.cc optimizer.cc narrowed.cc relaxation.cc rules.cc
          sample_pool.cc search.cc sentinel.cc soft_score.cc
  PUBLIC fairseed::diffusion
  PRIVATE Eigen3::Eigen TBB::tbb)
