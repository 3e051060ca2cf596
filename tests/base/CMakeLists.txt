fairseed_test(base SOURCES base_test.cc LIBRARIES fairseed::base)
