find_package(prometheus-cpp CONFIG REQUIRED)
find_package(CURL REQUIRED)

fairseed_library(rpc
  SOURCES call.cc client.cc log.cc metrics.cc server.cc signals.cc status.cc tls.cc token.cc
  PUBLIC fairseed::base gRPC::grpc++
  PRIVATE absl::log_globals absl::log_initialize absl::log_sink_registry CURL::libcurl fairseed::proto
          gRPC::grpc++_reflection OpenSSL::Crypto prometheus-cpp::pull prometheus-cpp::push
          utf8_range::utf8_validity)
fairseed_glue(fairseed_rpc)
