fairseed_library(evaluation
  SOURCES classification.cc edge_attributes.cc leakage.cc learners.cc link_prediction.cc
          link_scorers.cc projection.cc ties.cc
  PUBLIC fairseed::graph
  PRIVATE Eigen3::Eigen TBB::tbb)
