# fairseed::proto: the generated code of every contract.
set(protos
  fairseed/v1/access.proto
  fairseed/v1/campaign.proto
  fairseed/v1/embedding.proto
  fairseed/v1/embedding_calls.proto
  fairseed/v1/fairseed_service.proto
  fairseed/v1/graph.proto
  fairseed/v1/job.proto
  fairseed/v1/learning.proto
  fairseed/v1/marks.proto
  fairseed/v1/objective.proto
  fairseed/v1/reach.proto
  fairseed/v1/review.proto
  fairseed/internal/selector_service.proto
  fairseed/internal/simulator_service.proto
  fairseed/internal/step.proto
  fairseed/internal/trainer_service.proto
  google/rpc/error_details.proto
  google/rpc/status.proto
  grpc/health/v1/health.proto)
set(services ${protos})
list(FILTER services INCLUDE REGEX "_service.proto$")
list(TRANSFORM protos REPLACE ".proto$" ".pb.cc" OUTPUT_VARIABLE message_sources)
list(TRANSFORM services REPLACE ".proto$" ".grpc.pb.cc" OUTPUT_VARIABLE stub_sources)
set(sources ${message_sources} ${stub_sources})
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_BINARY_DIR}/)
list(TRANSFORM sources REPLACE ".cc$" ".h" OUTPUT_VARIABLE headers)

add_custom_command(OUTPUT ${sources} ${headers}
  COMMAND protobuf::protoc -I. --cpp_out=${CMAKE_CURRENT_BINARY_DIR} ${protos}
  COMMAND protobuf::protoc -I. --grpc_out=${CMAKE_CURRENT_BINARY_DIR}
          --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin> ${services}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS ${protos}
  COMMENT "Generating code from the contracts")

fairseed_library(proto SOURCES ${sources} ${headers} PUBLIC protobuf::libprotobuf gRPC::grpc++)
target_include_directories(fairseed_proto SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(fairseed_proto PRIVATE -w)
fairseed_glue(fairseed_proto)
# The messages' files all define the same private names.
list(FILTER sources EXCLUDE REGEX "grpc.pb.cc$")
set_source_files_properties(${sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
