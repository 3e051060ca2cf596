fairseed_test(io SOURCES import_test.cc values_test.cc LIBRARIES fairseed::io)
