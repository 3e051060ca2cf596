fairseed_test(graph SOURCES groups_test.cc LIBRARIES fairseed::graph)
