fairseed_test(selection
  SOURCES brute_force_test.cc certificate_test.cc cluster_selection_test.cc coverage_test.cc optimizer_test.cc
          low_reach_test.cc sentinel_test.cc
  LIBRARIES fairseed::campaign fairseed::oracles fairseed::selection TBB::tbb)
