fairseed_test(storage SOURCES storage_test.cc LIBRARIES fairseed::storage SQLiteCpp)
