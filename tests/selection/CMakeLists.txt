fairseed_test(selection SOURCES cluster_selection_test.cc coverage_test.cc optimizer_test.cc
  LIBRARIES fairseed::oracles fairseed::selection TBB::tbb)
