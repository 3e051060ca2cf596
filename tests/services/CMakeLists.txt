fairseed_test(services SOURCES calls_test.cc fixture.cc graphs_test.cc jobs_test.cc workers_test.cc
  LIBRARIES fairseed::embedded)
