fairseed_test(fairness SOURCES fairness_test.cc LIBRARIES fairseed::fairness fairseed::oracles)
