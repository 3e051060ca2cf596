fairseed_test(inference SOURCES infer_test.cc shares_test.cc
  LIBRARIES fairseed::embedding fairseed::inference TBB::tbb)
