fairseed_test(storage SOURCES artifacts_test.cc tables_test.cc
  LIBRARIES fairseed::job_store fairseed::test_servers)
