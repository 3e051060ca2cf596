fairseed_library(rpc
  SOURCES call.cc client.cc server.cc signals.cc
  PUBLIC fairseed::base gRPC::grpc++ absl::log
  PRIVATE fairseed::proto gRPC::grpc++_reflection)
fairseed_glue(fairseed_rpc)
