fairseed_library(test_support
  SOURCES files.cc graphs.cc
  PUBLIC fairseed::graph)

if(TARGET fairseed::diffusion)
  fairseed_library(oracles SOURCES oracles.cc PUBLIC fairseed::diffusion)
endif()
