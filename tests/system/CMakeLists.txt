find_program(GRPCURL grpcurl REQUIRED)
fairseed_test(system SOURCES cli_test.cc cluster_test.cc examples_test.cc process.cc
  LIBRARIES fairseed::proto)
target_compile_definitions(system_test PRIVATE
  FAIRSEED_BIN="${PROJECT_BINARY_DIR}/bin/" FAIRSEED_ROOT="${PROJECT_SOURCE_DIR}/"
  FAIRSEED_GRPCURL="${GRPCURL}")
add_dependencies(system_test programs)
