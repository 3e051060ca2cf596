fairseed_test(system
  SOURCES cli_test.cc cluster_test.cc examples_test.cc fault_test.cc help_test.cc
          killed_erasure_test.cc option_names_test.cc security_test.cc services_test.cc stored_test.cc
          ${PROJECT_SOURCE_DIR}/cli/option_names.cc
  LIBRARIES fairseed::test_servers)
add_dependencies(system_test programs)
