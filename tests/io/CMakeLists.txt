find_package(Arrow CONFIG REQUIRED)
find_package(Parquet CONFIG REQUIRED)

fairseed_test(io
  SOURCES formats_test.cc fuzz_test.cc import_test.cc misreads_test.cc values_test.cc
          ${FAIRSEED_ROOT}/fuzz/import_fuzzer.cc
  LIBRARIES fairseed::io Parquet::parquet_shared)
target_compile_definitions(io_test PRIVATE FAIRSEED_FUZZ_CORPUS="${FAIRSEED_ROOT}/fuzz/corpus")
