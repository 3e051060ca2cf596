add_executable(embedding_bench
  calls.cc embedding_bench.cc large_steps.cc presets.cc public_graphs.cc quality.cc scale.cc)
target_compile_options(embedding_bench PRIVATE -O1)
target_link_libraries(embedding_bench PRIVATE fairseed::embedding fairseed::test_support fairseed_torch)
# LibTorch's macros and operators stay out of the other files.
set_source_files_properties(calls.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
