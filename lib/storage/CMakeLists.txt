fairseed_library(storage
  SOURCES artifact_store.cc job_store.cc
  PUBLIC fairseed::base absl::time
  PRIVATE OpenSSL::Crypto SQLiteCpp)
