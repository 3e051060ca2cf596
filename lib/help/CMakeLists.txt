fairseed_library(help SOURCES help.cc PUBLIC fairseed::base PRIVATE CLI11::CLI11)
