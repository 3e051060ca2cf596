fairseed_test(evaluation
  SOURCES links_test.cc probes_test.cc
  LIBRARIES fairseed::evaluation Eigen3::Eigen)
